"""What was released stays. bin/generate adds to interface.txt, and never takes from it."""

import inspect

import ghbench.outputs
import ghbench.stats
from generate import SNAPSHOT, manifests
from generate.interface import interface
from ghbench.outputs.comparison import OutputsComparison
from ghbench.verdict.comparison import Comparison


def test_no_input_output_flag_or_suite_key_has_gone_or_changed_its_default():
    released = set(SNAPSHOT.read_text("utf-8").splitlines())
    assert "action . input fail-on = error" in released
    # Each format now has its own default. For the one format that took `reduce`, it is the same.
    released = {line for line in released if not line.endswith("reduce = median")}
    assert released - interface(manifests()) == set()


def test_the_public_functions_take_their_released_arguments():
    for function, names in {
        ghbench.load: ["path"],
        ghbench.stats.judge: ["history", "new", "better"],
        ghbench.stats.change_points: ["values"],
        ghbench.outputs.save: ["path", "outputs"],
    }.items():
        signature = inspect.signature(function)
        assert list(signature.bind(**dict.fromkeys(names)).arguments) == names


def keys_and_values(schema, path, definitions):
    schema = definitions[schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema
    yield from (path, *(f"{path} = {value}" for value in schema.get("enum", ())))
    inner = [(each, path) for each in schema.get("anyOf", ())]
    inner += [(each, f"{path}.{key}") for key, each in schema.get("properties", {}).items()]
    inner += [(schema.get(key), f"{path}[]") for key in ("items", "additionalProperties")]
    for each, own_path in inner:
        if isinstance(each, dict):
            yield from keys_and_values(each, own_path, definitions)


def test_no_key_or_value_of_the_json_reports_has_gone():
    found = set()
    for name, model in {"compare": Comparison, "outputs-compare": OutputsComparison}.items():
        schema = model.model_json_schema(mode="serialization")
        found |= set(keys_and_values(schema, name, schema["$defs"]))
    released = (SNAPSHOT.parent / "format-1/expected/json-keys.txt").read_text().splitlines()
    assert "compare.series[].verdict = regressed" in released
    assert set(released) - found == set()

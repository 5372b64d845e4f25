"""The published JSON Schemas."""

import json
from typing import Any

from pydantic.json_schema import models_json_schema

from ghbench.model.run import Run
from ghbench.suite.schema import Benchmark, Suite

Schema = dict[str, Any]

_DIALECT = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
_PLACEHOLDER = {"type": "string", "pattern": r"\{\{"}
_SCALAR = {"type": ["string", "number", "boolean"]}
_NOTHING = {"type": "null"}


def run_schema() -> str:
    return json.dumps(_DIALECT | Run.model_json_schema(), indent=2) + "\n"


def suite_schema() -> str:
    """For editors. It takes the shorthands, and leaves it to ghbench to say what is missing."""
    _, whole = models_json_schema([(Suite, "validation"), (Benchmark, "validation")])
    models = {name: _as_typed(model) for name, model in whole["$defs"].items()}
    benchmark = {"$ref": "#/$defs/Benchmark"}
    suite: Schema = models.pop("Suite") | {"required": ["benchmarks"]}
    for name, shape in [("defaults", benchmark), ("benchmarks", _mapping_of(benchmark))]:
        suite["properties"][name]["anyOf"] = [shape, _NOTHING]
    keys = models["Benchmark"]["properties"]
    for name in ("results", "server", "container", "outputs"):
        keys[name]["anyOf"].append({"type": "string"})
    keys["outputs"]["anyOf"].append({"type": "array", "items": {"type": "string"}})
    metric = {"anyOf": [{"$ref": "#/$defs/MetricSettings"}, _SCALAR, _NOTHING]}
    keys["metrics"]["anyOf"] = [_mapping_of(metric), {"type": ["array", "string", "null"]}]
    models["MetricSettings"]["properties"]["max-change"]["anyOf"] = [{"pattern": "%"}]
    head = _DIALECT | {"title": "ghbench.yml"}
    return json.dumps(head | suite | {"$defs": models}, indent=1) + "\n"


def _as_typed(model: Schema) -> Schema:
    keys = {
        name: {"description": key["description"], "anyOf": [*_forms(key), _NOTHING]}
        for name, key in model["properties"].items()
    }
    return {"type": "object", "properties": keys, "additionalProperties": False}


def _forms(value: Schema) -> list[Schema]:
    """A scalar is read as text, whatever YAML makes of it, and may hold a placeholder."""
    if "anyOf" in value:
        return [form for each in value["anyOf"] if each != _NOTHING for form in _forms(each)]
    if "$ref" in value:
        return [{"$ref": value["$ref"]}]
    if "enum" in value or "const" in value:
        return [{"enum": value.get("enum") or [value["const"]]}, _PLACEHOLDER]
    if value["type"] in ("integer", "boolean"):
        return [{"type": value["type"]}, _PLACEHOLDER]
    if value["type"] == "array":
        return [{"type": "array", "items": _SCALAR}, {"type": "string"}]
    return [{"type": "object"}] if value["type"] == "object" else [_SCALAR]


def _mapping_of(value: Schema) -> Schema:
    return {"type": "object", "additionalProperties": value}

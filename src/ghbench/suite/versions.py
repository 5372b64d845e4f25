"""One case in two versions of a suite: what each side takes from its own, and how they differ."""

import json
import math
from collections.abc import Iterator, Mapping
from typing import Any

from ghbench.model.edits import Edit, EditKind
from ghbench.model.result import Result
from ghbench.model.units import parse_quantity
from ghbench.suite.cases import Case
from ghbench.suite.metrics import settings_for
from ghbench.suite.placeholders import names_in
from ghbench.suite.schema import MetricSettings, OutputSettings, PythonRecipe

# These say what runs. The others say how it is measured, which must be alike for both sides.
_OWN = {"run", "env", "setup", "server", "container"}
_GATES = {False: 0, None: 1, True: 2}
_SHARED = {"gpus", "nodes", "warmup", "run_for", "turns", "harness", "capacity"}


def as_defined_by(case: Case, theirs: Case) -> Case:
    """The case with another version's commands, to be read and gated as it is itself."""
    ours, other = case.settings, theirs.settings
    if bool(ours.capacity) != bool(other.capacity):  # only one of the clients is given a load
        other = other.model_copy(update={"run": ours.run, "env": ours.env, "results": ours.results})
        theirs = theirs.model_copy(
            update={"values": {n: v for n, v in theirs.values.items() if n != "load"}}
        )
    keys = {key: getattr(other, key) for key in _OWN} | {"profile": other.profile or ours.profile}
    if other.run != ours.run and other.results and ours.results:  # a command knows where it writes
        keys["results"] = ours.results.model_copy(update={"path": other.results.path})
    if other.run != ours.run and other.outputs.files and ours.outputs.files:
        keys["outputs"] = ours.outputs.model_copy(update={"files": other.outputs.files})
    values = {n: v for n, v in theirs.values.items() if not (n == "nodes" and other.nodes)}
    changes = {"settings": ours.model_copy(update=keys), "values": case.values | values}
    return case.model_copy(update=changes)


def case_edits(old: Case, new: Case, is_own: bool, margin: float) -> Iterator[Edit]:
    for keys in (_OWN, _SHARED):
        kind: EditKind = "own-key" if is_own and keys is _OWN else "shared-key"
        yield from _edits(kind, _spelt_out(old, keys), _spelt_out(new, keys), [new.name])
    for name, was, now in _loosened(old, new, margin):
        yield Edit(kind="loosened", name=name, old=was, new=now, cases=[new.name])


def python_edits(
    old: PythonRecipe | None, new: PythonRecipe | None, is_own: bool
) -> Iterator[Edit]:
    was, now = (_flat(each.model_dump() if each else {}, "python.") for each in (old, new))
    return _edits("own-key" if is_own else "shared-key", was, now, [])


def _edits(
    kind: EditKind, old: Mapping[str, str], new: Mapping[str, str], cases: list[str]
) -> Iterator[Edit]:
    for name in sorted({*old, *new}):
        if old.get(name) != new.get(name):
            was, now = old.get(name, ""), new.get(name, "")
            yield Edit(kind=kind, name=name, old=was, new=now, cases=cases)


def _spelt_out(case: Case, keys: set[str]) -> dict[str, str]:
    texts = _flat(case.settings.model_dump(include=keys, by_alias=True, exclude_defaults=True))
    used = {name for text in texts.values() for name in names_in(text)} & case.values.keys()
    return texts | {f"vars.{name}": case.values[name] for name in used - case.params.keys()}


def _flat(keys: Mapping[str, Any], prefix: str = "") -> dict[str, str]:
    texts: dict[str, str] = {}
    for key, value in keys.items():
        if isinstance(value, dict):
            texts |= _flat(value, f"{prefix}{key}.")
        elif value:
            items = value if isinstance(value, list) else [value]
            texts[prefix + key] = "; ".join(map(_text, items))
    return texts


def _text(value: object) -> str:
    return "" if value is None else value if isinstance(value, str) else json.dumps(value)


def _loosened(old: Case, new: Case, margin: float) -> Iterator[tuple[str, str, str]]:
    for key in ("must_match", "must_not_match"):
        for pattern in getattr(old.settings, key):
            if pattern not in getattr(new.settings, key):
                yield key.replace("_", "-"), pattern, ""
    yield from _loosened_outputs(old.settings.outputs, new.settings.outputs)
    for glob in {**old.settings.metrics, **new.settings.metrics}:
        stand_in = Result(benchmark=new.benchmark, metric=glob, values=[])
        was, now = (settings_for(stand_in, each.settings.metrics) for each in (old, new))
        if not was.keep or was.gate is False:
            continue
        before, after = _strictness(was, margin), _strictness(now, margin)
        keys = [key for key in before if after[key] < before[key]]
        for key in keys + ["better"] * (was.better not in (None, now.better)):
            values = getattr(was, key), getattr(now, key)
            is_share = key == "max_change"
            old_text, new_text = (f"{100 * v:g}%" if is_share and v else _text(v) for v in values)
            yield f"metrics.{glob}.{key.replace('_', '-')}", old_text, new_text


def _loosened_outputs(old: OutputSettings, new: OutputSettings) -> Iterator[tuple[str, str, str]]:
    is_looser = {
        "files": not set(old.files) <= set(new.files),
        "atol": (new.atol or 0) > (old.atol or 0),
        "rtol": (new.rtol or 0) > (old.rtol or 0),
        "tolerances": new.tolerances != old.tolerances,
        "gate": _GATES[new.gate] < _GATES[old.gate],
    }
    was, now = (_flat(each.model_dump()) | {"gate": _text(each.gate)} for each in (old, new))
    for key in filter(is_looser.__getitem__, is_looser):
        yield f"outputs.{key}", was.get(key, ""), now.get(key, "")


def _strictness(settings: MetricSettings, margin: float) -> dict[str, float]:
    usual_change = 0 if settings.exact else margin
    return {
        "keep": settings.keep,
        "gate": _GATES[settings.gate],
        "exact": bool(settings.exact),
        "work": bool(settings.work),
        "min": parse_quantity(settings.min)[0] if settings.min else -math.inf,
        "max": -parse_quantity(settings.max)[0] if settings.max else -math.inf,
        "max_change": -(usual_change if settings.max_change is None else settings.max_change),
    }

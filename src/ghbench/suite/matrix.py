"""A matrix to its combinations, by the rules of a workflow's matrix."""

import difflib
import itertools
import math
from typing import Any

from ghbench.errors import suggest
from ghbench.model.params import canonical_value, param_text
from ghbench.suite.checking import Blame
from ghbench.suite.document import Location

Combination = dict[str, str]

MAX_CASES = 10_000


def same_value(one: str, other: str) -> bool:
    return param_text(canonical_value(one)) == param_text(canonical_value(other))


def expand(matrix: Any, blame: Blame) -> list[Combination]:
    """A matrix's combinations, with values as typed. An axis of mappings varies params together."""
    if not isinstance(matrix, dict):
        raise blame((), "expected a mapping of params to lists of values")
    for name, values in matrix.items():
        near = difflib.get_close_matches(name, ["include", "exclude"], cutoff=0.85)
        if near and name not in near and any(isinstance(each, dict) for each in _list(values)):
            raise blame((name,), f"unknown key. Did you mean '{near[0]}'?")
    axes = [
        [_entry({name: value}, (name, n), blame) for n, value in enumerate(_list(values))]
        for name, values in matrix.items()
        if name not in ("include", "exclude")
    ]
    if (size := math.prod(map(len, axes))) > MAX_CASES:
        raise blame((), f"it makes {size:,} cases, and the limit is {MAX_CASES:,}")
    originals = [
        {name: value for part in parts for name, value in part.items()}
        for parts in itertools.product(*axes)
        if axes or not matrix.get("include")
    ]

    names = {name for axis in axes for part in axis for name in part}
    for location, unwanted in _entries(matrix, "exclude", blame):
        if unknown := [name for name in unwanted if name not in names]:
            raise blame(location, f"no param is named '{unknown[0]}'. {suggest(unknown[0], names)}")
        originals = [
            c for c in originals if not (c.keys() >= unwanted.keys() and _fits(c, unwanted))
        ]

    combinations, added = [dict(original) for original in originals], []
    for _, extra in _entries(matrix, "include", blame):
        fitting = [c for c, o in zip(combinations, originals, strict=True) if _fits(o, extra)]
        for combination in fitting:
            combination.update(extra)
        if not fitting:
            added.append(extra)
    if not combinations + added:
        raise blame((), "it makes no case. Look for an empty list, or too wide an `exclude`")
    return combinations + added


def _fits(combination: Combination, entry: Combination) -> bool:
    return all(same_value(combination.get(name, value), value) for name, value in entry.items())


def _list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _entries(matrix: dict[str, Any], key: str, blame: Blame) -> list[tuple[Location, Combination]]:
    entries = enumerate(_list(matrix.get(key) or []))
    return [((key, n), _entry(entry, (key, n), blame)) for n, entry in entries]


def _entry(entry: Any, location: Location, blame: Blame) -> Combination:
    if not isinstance(entry, dict):
        raise blame(location, "expected a mapping of params to values")
    flat: Combination = {}
    for name, value in entry.items():
        if isinstance(value, dict):
            flat |= _entry(value, location, blame)
        elif isinstance(value, str):
            flat[name] = value
        else:
            raise blame(location, f"'{name}' needs a number or text; write \"\" for empty text")
    return flat

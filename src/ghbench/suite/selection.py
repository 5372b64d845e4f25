"""Which of a suite's cases a job runs: selection, --skip and --shard."""

import re
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Protocol, TypeVar

from ghbench.errors import BadInput, suggest
from ghbench.model.params import Params, param_text
from ghbench.suite.cases import Case
from ghbench.suite.matrix import same_value
from ghbench.suite.sharing import by_server, grouped

_EVEN_ENOUGH = 1.02  # times the mean


class Selectable(Protocol):
    @property
    def name(self) -> str: ...

    benchmark: str
    params: Params
    partner: str | None


C = TypeVar("C", bound=Selectable)


def select(cases: list[C], words: Sequence[str], skips: Sequence[str] = ()) -> list[C]:
    """The cases that `words` choose and `skips` leave, with those that they are `relative-to`."""
    chosen = _in_any(cases, words)
    for skip in skips:
        chosen -= _in_any(cases, [skip])
    if not chosen:
        asked = " ".join([*words, *(f"--skip '{skip}'" for skip in skips)])
        raise BadInput(f"no case is left by: {asked}. `ghbench run --list` shows the cases")
    chosen |= {case.partner for case in cases if case.name in chosen and case.partner}
    return [case for case in cases if case.name in chosen]


def _in_any(cases: list[C], phrases: Sequence[str]) -> set[str]:
    """The names of the cases that match one of the selections, which the word `or` joins."""
    selections: list[list[str]] = [[]]
    for phrase in phrases:
        is_literal = _is_one_word(phrase, cases) or any(case.name == phrase for case in cases)
        first, *others = [phrase] if is_literal else re.split(r"(?<!\S)or(?!\S)", phrase)
        selections[-1].append(first)
        selections += [[other] for other in others]
    selections = [[part.strip() for part in own if part.strip()] for own in selections]
    if len(selections) > 1 and not all(selections):
        raise BadInput("`or` needs a selection on each side, as in `llama-* tp=8 or bert-*`")
    return set().union(*(_matching(cases, own) for own in selections))


def _matching(cases: list[C], phrases: Sequence[str]) -> set[str]:
    """The names of the cases that match. Globs are alternatives, and filters must all hold."""
    named: set[str] = set()
    filtered = {case.name for case in cases}
    for phrase in phrases:
        if exact := {case.name for case in cases if phrase in (case.benchmark, case.name)}:
            named |= exact
            continue
        for word in [phrase] if _is_one_word(phrase, cases) else phrase.split():
            if "=" in word:
                filtered &= _filter(cases, *word.split("=", 1))
            else:
                named |= _glob(cases, word)
    return filtered & named if named else filtered


def _is_one_word(phrase: str, cases: list[C]) -> bool:
    """Whether the phrase is one name or one value, which may hold a space."""
    key, is_filter, value = phrase.partition("=")
    if is_filter:
        return any(case.params.get(key) in value.split(",") for case in cases)
    return any(fnmatchcase(case.benchmark, phrase) for case in cases)


def _glob(cases: list[C], glob: str) -> set[str]:
    if found := {case.name for case in cases if fnmatchcase(case.benchmark, glob)}:
        return found
    known = (case.benchmark for case in cases)
    raise BadInput(f"no benchmark matches '{glob}'. {suggest(glob, known)}")


def _filter(cases: list[C], key: str, alternatives: str) -> set[str]:
    values = {case.name: param_text(case.params[key]) for case in cases if key in case.params}
    if not values:
        known = (name for case in cases for name in case.params)
        raise BadInput(f"no case has the param '{key}'. {suggest(key, known)}")
    found: set[str] = set()
    for wanted in [alternatives] if alternatives in values.values() else alternatives.split(","):
        hits = {n for n, v in values.items() if same_value(v, wanted) or fnmatchcase(v, wanted)}
        if not hits:
            raise BadInput(f"no case has {key}={wanted}. {suggest(wanted, values.values())}")
        found |= hits
    return found


def bundles(cases: list[Case]) -> list[list[Case]]:
    """The cases in groups that must run in one job."""
    leaders = {case.name: served[0].name for served in by_server(cases) for case in served}

    def leader(name: str) -> str:
        while leaders[name] != name:
            name = leaders[name]
        return name

    for case in cases:
        if case.partner and case.partner in leaders:
            leaders[leader(case.name)] = leader(case.partner)
    return list(grouped(cases, lambda case: leader(case.name)).values())


def split(cases: list[Case], count: int, costs: Mapping[str, float] = {}) -> list[list[Case]]:
    """The cases of each shard: the dearest bundle first, to the emptiest shard."""
    groups = bundles(cases)
    sizes = [sum(costs.get(case.name, 1) for case in group) for group in groups]
    shards: list[list[int]] = [[] for _ in range(count)]

    def load(shard: list[int]) -> float:
        return sum(sizes[number] for number in shard)

    def evens_out() -> bool:
        """Makes the exchange of two bundles that shortens the longest shard the most."""
        longest = max(shards, key=load)
        gaps = ((other, load(longest) - load(other)) for other in shards)
        exchanges = (
            (
                min(sizes[ours] - sizes[theirs], gap - sizes[ours] + sizes[theirs]),
                ours,
                theirs,
                other,
            )
            for other, gap in gaps
            for ours in longest
            for theirs in other
        )
        gain, ours, theirs, other = max(exchanges)
        if is_worth_it := gain > load(longest) / 200:
            longest[longest.index(ours)], other[other.index(theirs)] = theirs, ours
        return is_worth_it

    for number in sorted(range(len(groups)), key=sizes.__getitem__, reverse=True):
        min(shards, key=load).append(number)
    while costs and max(map(load, shards)) > _EVEN_ENOUGH * sum(sizes) / count and evens_out():
        pass
    order = {case.name: index for index, case in enumerate(cases)}
    dealt = ([case for number in shard for case in groups[number]] for shard in shards)
    return [sorted(shard, key=lambda case: order[case.name]) for shard in dealt]

"""Reads the checks that may still stand. A run is left unread if a later one is just like it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from itertools import groupby

from ghbench.history import order
from ghbench.history.names import RunName
from ghbench.history.reader import Damaged, Reader, StoredRun
from ghbench.model.merging import merge
from ghbench.model.run import Run
from ghbench.standing.facts import Fact
from ghbench.standing.fold import FORGOTTEN_AFTER
from ghbench.standing.reading import facts_of

_MOST_OF_A_COMMIT = 10  # runs that are read in any case, since an earlier one may be judged again


def facts_at(reader: Reader, names: Sequence[RunName], ancestry: list[str]) -> list[Fact]:
    """The facts of one line of commits, oldest first. An old commit may be measured late."""
    if not names:
        return []
    newest = datetime.strptime(max(names).date + "Z", "%Y/%m/%dT%H%M%S%z")
    since, tip = RunName.date_text(newest - FORGOTTEN_AFTER), order.along(ancestry, list(names))[:1]
    recent = sorted(name for name in names if name.date >= since or name in tip)
    runs = {run.name: run for run in order.oldest_first(reader, recent)}
    ordered = order.in_commit_order(list(runs), ancestry)
    wanted = set({_kind(runs[name]): name for name in ordered}.values())
    wanted |= {name for name in ordered[-_MOST_OF_A_COMMIT:] if name.commit == ordered[-1].commit}
    return [
        fact
        for _, of_a_commit in groupby(ordered, lambda name: name.commit)
        for fact in sorted(
            (f for name in of_a_commit if name in wanted for f in _facts(reader, runs[name])),
            key=_age,
        )
    ]


def facts_of_pull_requests(reader: Reader, names: Sequence[RunName]) -> list[Fact]:
    return [fact for run in order.oldest_first(reader, list(names)) for fact in _facts(reader, run)]


def _age(fact: Fact) -> tuple[datetime, int]:
    return fact.check.date, max(fact.check.shards.values(), default=0)


def _kind(run: StoredRun) -> object:
    """A failed case leaves its series out, and so makes another kind."""
    shards = (
        (own.name, own.layout, "" if rows else own.environment) for own, rows in run.newest_attempts
    )
    return *shards, frozenset(kind for kind, _ in run.first_line.checks)


def _facts(reader: Reader, run: StoredRun) -> Iterator[Fact]:
    with suppress(Damaged):
        attempts, checks = reader.parts(run), reader.checks(run)
        newest = merge([(run.name.path, part) for part in attempts], run.header)
        whole = Run.model_validate(dict(newest) | run.first_line.run)
        yield from facts_of(whole, attempts, checks)

"""Gathers the facts that a page is about, and folds them."""

from collections.abc import Sequence
from typing import NamedTuple

from ghbench.history.facts import facts_at
from ghbench.history.history import History
from ghbench.history.names import run_hash
from ghbench.model.merging import same_commit
from ghbench.model.result import SeriesKey
from ghbench.model.run import Run
from ghbench.model.trend import Trend
from ghbench.report.latest import Latest
from ghbench.standing.fold import Standing, fold
from ghbench.standing.reading import facts_of


class States(NamedTuple):
    trunk: Standing
    latest: Latest  # trunk's, unless the site is built for a run that trunk lacks


def find_states(
    history: History, run: Run, trends: Sequence[Trend], trunk_only: bool, ancestry: list[str]
) -> States:
    reader, own = history.reader, run_hash(run)
    counting = history.newest_first(trunk_only) or history.newest_first(trunk_only=False)
    facts = facts_at(reader, counting, ancestry)
    trunk = standing = fold(facts, reader.today)
    stored = [name for name in history.names() if name.run == own]
    if not (facts and any(name in counting for name in stored)):
        if area := f"pr/{run.pr.number}" if run.pr else stored and stored[0].area:
            peers = (
                n for n in history.names() if n.area == area and n.run not in reader.notes.excluded
            )
            sha = (run.commit_sha or "").lower()
            names = [n for n in peers if n.run == own or (sha and same_commit(n.commit, sha))]
            facts = facts_at(reader, names, [])
        if run.checks or not (stored and facts):
            facts = [*facts, *facts_of(run, run.split_into_shards(), run.checks)]
        standing = fold(facts, reader.today)
    return States(trunk, Latest(standing, facts[-1], _before(standing, trends)))


def _before(standing: Standing, trends: Sequence[Trend]) -> dict[SeriesKey, float]:
    """Each series' last value on trunk from before the run that it is shown from."""
    found: dict[SeriesKey, float] = {}
    for trend in trends:
        row = standing.series.get(trend.series.key)
        if row and row.series.scale == trend.series.scale and (date := row.fact.header.run_date):
            dated = zip(trend.runs, trend.values, strict=True)
            if earlier := [value for at, value in dated if at.run_date and at.run_date < date]:
                found[row.series.key] = earlier[-1]
    return found

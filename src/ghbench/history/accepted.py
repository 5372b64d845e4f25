"""Where in each series' baseline an accepted step lies."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache

from ghbench.history.names import RunName
from ghbench.history.notes import AcceptanceNote
from ghbench.history.order import along
from ghbench.model.base import digest
from ghbench.model.merging import same_commit
from ghbench.model.result import SeriesKey
from ghbench.model.run import RunHeader
from ghbench.model.trend import Trend
from ghbench.verdict.baseline import Accepted


def accepted_steps(
    acceptances: Sequence[AcceptanceNote],
    trends: Mapping[SeriesKey, Trend],
    run: RunHeader,
    names: list[RunName],
    ancestry: list[str],
) -> Iterator[tuple[SeriesKey, Accepted]]:
    """Each series' accepted steps. `names` are the baseline's runs, newest first."""
    hashed = cache(digest)  # the series share their runs
    for each in acceptances:
        before, wanted = _runs_before(each, run, names, ancestry), {s.key for s in each.series}
        for key, trend in trends.items() if before else ():
            if not wanted or trend.series.key in wanted:
                place = sum(hashed(header.run_id) in before for header in trend.runs)
                yield key, Accepted(place, each.reason, each.is_named)


def _runs_before(
    accepted: AcceptanceNote, run: RunHeader, names: list[RunName], ancestry: list[str]
) -> set[str]:
    def is_at(commit: str | None, run_hash: str) -> bool:
        if accepted.run_id:
            return run_hash == digest(accepted.run_id)
        return bool(commit) and same_commit(commit or "", accepted.commit)

    if at := [place for place, name in enumerate(names) if is_at(name.commit, name.run)]:
        return {name.run for name in names[at[-1] + 1 :]}
    if is_at(run.commit_sha, digest(run.run_id)):
        return {name.run for name in names}
    later = next((place for place, commit in enumerate(ancestry) if is_at(commit, "")), None)
    if later is None:
        return set()
    return {name.run for name in names} - {name.run for name in along(ancestry[:later], names)}

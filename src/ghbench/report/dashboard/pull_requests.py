"""The dashboard's data on pull requests."""

import math
import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from ghbench.model.timeline import Timeline
from ghbench.report.dashboard.checks import check_card, series_numbers
from ghbench.report.dashboard.runs import run_label
from ghbench.report.dashboard.scripts import ALL_DIGITS, rounded, script
from ghbench.standing.facts import Fact
from ghbench.standing.pull_requests import ProposedCommit
from ghbench.stats.means import metric_means

_MERGE_COMMIT = re.compile(r"Merge [0-9a-f]{40} into [0-9a-f]{40}")


class _Change(NamedTuple):
    series: int
    value: float | None
    change: float | None
    verdict: str | None


def pull_request_files(
    timeline: Timeline, proposals: Mapping[int, list[ProposedCommit]]
) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    listed, drawing = [], _Drawing(timeline)
    for number in sorted(
        proposals, key=lambda n: proposals[n][-1].facts[-1].check.date, reverse=True
    ):
        commits = [drawing.commit(commit) for commit in proposals[number]]
        files |= script(f"prs/{number}", commits)
        checks = proposals[number][-1].standing.checks
        cards = [vars(replace(check_card(check), report=[])) for check in checks]
        latest = {name: commits[-1][name] for name in ("run", "means")} | {"checks": cards}
        listed.append({"number": number, "commits": len(commits), "latest": latest})
    return files | script("prs", listed)


class _Drawing:
    def __init__(self, timeline: Timeline):
        self._timeline, self._numbers = timeline, series_numbers(timeline)
        self._places = {entry.header.commit_sha: n for n, entry in enumerate(timeline.trunk)}
        self._by_date = sorted((entry.date, n) for n, entry in enumerate(timeline.trunk))

    def commit(self, commit: ProposedCommit) -> dict[str, object]:
        last, series = commit.facts[-1], self._timeline.series
        place = self._base_of(last)
        changes, base = list(self._changes(commit, place)), self._timeline.trunk[place : place + 1]
        gated = (each for each in changes if series[each.series].gate)
        means = metric_means((series[each.series].metric, each.change) for each in gated)
        return {
            "run": _label(last),
            "branch": last.header.branch or "",
            "keys": list(dict.fromkeys(fact.header.run_id for fact in commit.facts)),
            "base": run_label(base[0].key, base[0].header) if base else None,
            "checks": [vars(check_card(check)) for check in commit.standing.checks],
            "means": [[mean.metric, rounded(mean.change, 4)] for mean in means],
            "changes": changes,
            "failed": [[each.case.name, each.case.status] for each in commit.standing.failures],
        }

    def _base_of(self, fact: Fact) -> int:
        """The place of the trunk run at its base commit, or else of the last one before it."""
        header = fact.header
        earlier = bisect_right(self._by_date, (header.run_date or fact.check.date, math.inf))
        place = self._by_date[earlier - 1][1] if earlier else -1
        return self._places.get(header.pr.base_sha, place) if header.pr else place

    def _changes(self, commit: ProposedCommit, base: int) -> Iterator[_Change]:
        for key, state in commit.standing.series.items():
            if (number := self._numbers.get(key)) is None:
                continue
            value, said, track = (
                state.result.value if state.result else None,
                state.said,
                self._timeline.tracks[number],
            )
            known = int(track.runs.searchsorted(base, "right"))
            old = float(track.values[known - 1]) if known else 0
            change = said.change if said else value / old - 1 if old and value is not None else None
            verdict = (said and said.state) or None if state.status == "ok" else state.status
            yield _Change(number, rounded(value, ALL_DIGITS), rounded(change, ALL_DIGITS), verdict)


def _label(fact: Fact) -> dict[str, object]:
    header = fact.header
    title = header.pr and header.pr.title
    subject = title or ("" if _MERGE_COMMIT.fullmatch(header.subject) else header.subject)
    return run_label(header.run_id or "", header.model_copy(update={"subject": subject}))

"""The dashboard's data on pull requests."""

from ghbench.model.timeline import Timeline
from ghbench.report.dashboard.checks import check_card
from ghbench.report.dashboard.runs import run_label
from ghbench.report.dashboard.scripts import rounded, script
from ghbench.trunk.pull_requests import ProposedCommit, pull_requests
from ghbench.verdict.comparison import metric_means


def pull_request_files(timeline: Timeline) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    listed = []
    proposals = pull_requests(timeline)
    for number in sorted(proposals, key=lambda n: proposals[n][-1].runs[-1].date, reverse=True):
        commits = proposals[number]
        files |= script(f"prs/{number}", [_in_full(timeline, commit) for commit in commits])
        latest = _summary(timeline, commits[-1])
        listed.append({"number": number, "commits": len(commits), "latest": latest})
    return files | script("prs", listed)


def _summary(timeline: Timeline, commit: ProposedCommit) -> dict[str, object]:
    gated = (each for each in commit.changes if timeline.series[each.series].gate)
    means = metric_means((timeline.series[each.series].metric, each.change) for each in gated)
    return {
        "run": run_label(commit.runs[-1].key, commit.runs[-1].header),
        "checks": [vars(check_card(check)) | {"report": []} for check in commit.checks],
        "means": [[mean.metric, rounded(mean.change, 4)] for mean in means],
    }


def _in_full(timeline: Timeline, commit: ProposedCommit) -> dict[str, object]:
    return _summary(timeline, commit) | {
        "keys": [entry.key for entry in commit.runs],
        "base": commit.base and run_label(commit.base.key, commit.base.header),
        "checks": [vars(check_card(check)) for check in commit.checks],
        "changes": [
            [each.series, rounded(each.value), rounded(each.change, 4), each.verdict]
            for each in commit.changes
        ],
    }

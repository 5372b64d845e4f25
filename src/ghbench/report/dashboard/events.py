"""The dashboard's data on events and pull requests."""

from collections import Counter

from ghbench.compare.comparison import metric_means
from ghbench.compare.events import Event, Step, lead_of, verdict_of
from ghbench.compare.pull_requests import PullRequestRun, pull_requests
from ghbench.model.timeline import Timeline
from ghbench.report.dashboard.runs import run_label
from ghbench.report.dashboard.scripts import rounded, script


def event_data(
    timeline: Timeline, event: Event, most_steps: int | None = None
) -> dict[str, object]:
    before, after = (timeline.trunk[run] for run in (event.before, event.after))
    verdicts = [verdict_of(step, timeline.tracks[step.series]) for step in event.steps]
    return {
        "before": run_label(before.key, before.header),
        "after": run_label(after.key, after.header),
        "run": event.after,
        "provisional": event.is_provisional,
        "paired": any(step.is_paired for step in event.steps),
        "alsoChanged": event.also_changed,
        "culprits": [each.model_dump() for each in event.culprits],
        "accepted": event.accepted,
        "bisect": (lead := lead_of(timeline, event)) and lead.command,
        "counts": Counter(verdicts),
        "steps": list(map(_step_data, event.steps[:most_steps], verdicts)),
    }


def _step_data(step: Step, verdict: str) -> dict[str, object]:
    return {
        "series": step.series,
        "old": rounded(step.old),
        "new": rounded(step.new),
        "change": rounded(step.change, 4),
        "verdict": verdict,
        "accepted": step.accepted,
    }


def pull_request_files(timeline: Timeline) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    listed = []
    proposals = pull_requests(timeline)
    for number in sorted(proposals, key=lambda n: proposals[n][-1].entry.date, reverse=True):
        runs = proposals[number]
        summaries = [_summary(timeline, run) for run in runs]
        listed.append({"number": number, "runs": len(runs), "latest": summaries[-1]})
        detailed = [
            each | {"changes": _changes(run)} for each, run in zip(summaries, runs, strict=True)
        ]
        files |= script(f"prs/{number}", detailed)
    return files | script("prs", listed)


def _summary(timeline: Timeline, run: PullRequestRun) -> dict[str, object]:
    means = metric_means((timeline.series[each.series].metric, each.change) for each in run.changes)
    gated = (each for each in run.changes if timeline.series[each.series].gate)
    return {
        "run": run_label(run.entry.key, run.entry.header),
        "base": run.base and run_label(run.base.key, run.base.header),
        "counts": Counter(each.verdict or "not paired" for each in gated),
        "problems": run.entry.problems,
        "means": [[mean.metric, rounded(mean.change, 4)] for mean in means],
    }


def _changes(run: PullRequestRun) -> list[object]:
    return [[c.series, rounded(c.value), rounded(c.change, 4), c.verdict] for c in run.changes]

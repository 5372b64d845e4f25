"""The dashboard's data on events."""

from collections import Counter
from collections.abc import Mapping, Sequence

from ghbench.model.timeline import Timeline
from ghbench.report.dashboard.runs import run_label
from ghbench.report.dashboard.scripts import rounded
from ghbench.trunk.events import Event, Step, lead_of, verdict_of

_RUNS_AROUND = 60


def event_data(
    timeline: Timeline, names: Sequence[str], event: Event, most_steps: int | None = None
) -> dict[str, object]:
    around = max(0, event.before - _RUNS_AROUND), min(len(names) - 1, event.after + _RUNS_AROUND)
    before, after = (timeline.trunk[run] for run in (event.before, event.after))
    verdicts = [verdict_of(step, timeline.tracks[step.series]) for step in event.steps]
    lead = lead_of(timeline, event)
    remarks = {
        "provisional": event.is_provisional,
        "paired": any(step.is_paired for step in event.steps),
        "alsoChanged": event.also_changed,
        "culprits": [
            each.model_dump(exclude={"interval", "is_proven", "parent"}) | {"series": step.series}
            for step in event.steps
            for each in step.culprits
        ],
        "acceptances": list(event.acceptances.items()),
        "bisect": lead and [lead.series.label, lead.command],
    }
    return _unless_empty(remarks) | {
        "before": run_label(before.key, before.header),
        "after": run_label(after.key, after.header),
        "around": [names[run] for run in around],
        "counts": Counter(verdicts),
        "steps": list(map(_step_data, event.steps[:most_steps], verdicts)),
    }


def _step_data(step: Step, verdict: str) -> dict[str, object]:
    marks = {
        "accepted": step.accepted,
        "culprit": step.culprit_names,
        "provisional": step.is_provisional,
    }
    return {
        "series": step.series,
        "old": rounded(step.old),
        "new": rounded(step.new),
        "change": rounded(step.change, 4),
        "verdict": verdict,
    } | _unless_empty(marks)


def _unless_empty(fields: Mapping[str, object]) -> dict[str, object]:
    return {name: value for name, value in fields.items() if value}

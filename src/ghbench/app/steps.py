"""Lists a history's steps, and accepts one as intended."""

import re
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

from ghbench.app.headers import now
from ghbench.app.job import Job
from ghbench.app.store import Store, is_on_a_laptop, lineage, opened_with_runs
from ghbench.errors import BadInput, abridge
from ghbench.git.trees import local_commit
from ghbench.history import editing
from ghbench.history.history import History
from ghbench.history.notes import AcceptanceNote
from ghbench.model.base import digest
from ghbench.model.params import Params
from ghbench.model.result import Series
from ghbench.report.blocks import Paragraph
from ghbench.suite import selection


@dataclass
class _Selectable:
    name: str
    benchmark: str
    params: Params
    partner: str | None = None


def _chosen(known: list[Series], select: tuple[str, ...], metric: str | None) -> list[Series]:
    """The series that a selection names: by their own names, or by the cases that launch them."""
    if metric and not (known := [each for each in known if fnmatchcase(each.metric, metric)]):
        raise BadInput(f"no stored series has the metric '{metric}'")
    if launched := [each for each in known if each.case in select]:
        select = tuple(word for word in select if word not in {each.case for each in launched})
        return launched + (_chosen(known, select, None) if select else [])
    own = [_Selectable(each.name, each.benchmark, each.params) for each in known]
    names = {each.name for each in selection.select(own, select)}
    return [each for each in known if each.name in names]


def list_events(
    job: Job, store: Store, select: tuple[str, ...], metric: str | None, last: int
) -> None:
    from ghbench.report.events import events_report
    from ghbench.trunk.events import find_events  # numpy is slow to import

    with opened_with_runs(job, store) as history:
        newest = history.latest()
        commits = [
            job.checkout.head if job.checkout else None,
            newest.commit_sha if newest else None,
        ]
        lineages = (lineage(job, commit, job.checkout)() or [] for commit in filter(None, commits))
        timeline = history.timeline(
            max(lineages, key=len, default=[]), not is_on_a_laptop(job, store)
        )
    keys = (
        {each.key for each in _chosen(timeline.series, select, metric)}
        if timeline.series
        else set()
    )
    events = find_events(timeline)
    for event in events:
        event.steps = [step for step in event.steps if timeline.series[step.series].key in keys]
    job.show(events_report(timeline, [event for event in events if event.steps], last))


def accept(
    job: Job,
    store: Store,
    step: str,
    select: tuple[str, ...],
    metric: str | None,
    reason: str,
    undo: bool,
) -> None:
    if not (reason.strip() or undo):
        raise BadInput("say why the step is intended, as in --reason 'fp32 fixes the accuracy'")
    with opened_with_runs(job, store) as history:
        known = {key: series for layout in history.reader.layouts() for key, series in layout}
        series = (
            _chosen([known[key] for key in sorted(known)], select, metric)
            if select or metric
            else []
        )
        note = AcceptanceNote(
            date=now(), series=series, reason=reason, **_place(job, history, step)
        )
        (editing.remove_note if undo else editing.add_note)(history, note)
    where = f"run {note.run_id}" if note.run_id else note.commit[:7]
    whose = abridge(each.label for each in series) or "every series that steps there"
    outcome = "is no longer accepted" if undo else "is accepted. Baselines start there"
    job.show([Paragraph(f"For {whose}, the step at {where} {outcome}.")])


def _place(job: Job, history: History, wanted: str) -> dict[str, Any]:
    names = history.names_for(wanted)
    if names and names[0].run == digest(wanted):
        return {"run_id": wanted}
    stored = {run.header.commit_sha for run in history.reader.runs(names)}
    if len(stored) > 1:
        raise BadInput(f"'{wanted}' is the start of several commits. Give more of it")
    commit = next(iter(stored), None) or (job.checkout and local_commit(wanted, job.checkout))
    if not (commit or re.fullmatch("[0-9a-f]{40}", wanted)):
        raise BadInput(
            f"'{wanted}' is no stored run, and no commit here. See `ghbench history events`"
        )
    return {"commit": commit or wanted}

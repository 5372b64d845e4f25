"""Lists a history's steps, and accepts one as intended."""

import re
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, Any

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

if TYPE_CHECKING:
    from ghbench.model.timeline import Timeline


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


def _timeline(job: Job, store: Store, history: History) -> "Timeline":
    newest = history.latest()
    commits = [job.checkout.head if job.checkout else None, newest.commit_sha if newest else None]
    lineages = (lineage(job, commit, job.checkout)() or [] for commit in filter(None, commits))
    return history.timeline(max(lineages, key=len, default=[]), not is_on_a_laptop(job, store))


def list_events(
    job: Job, store: Store, select: tuple[str, ...], metric: str | None, last: int
) -> None:
    from ghbench.report.events import events_report
    from ghbench.trunk.events import find_events  # numpy is slow to import

    with opened_with_runs(job, store) as history:
        timeline = _timeline(job, store, history)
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
    words = [*select, *([f"--metric={metric}"] if metric else [])]
    with opened_with_runs(job, store) as history:
        note = AcceptanceNote(date=now(), reason=reason, words=words, **_place(job, history, step))
        where = f"run {note.run_id}" if note.run_id else note.commit[:7]
        if undo:
            whose = _labels(_take_back(history, note, select, metric)) or "every series"
            sentences = [f"For {whose}, the step at {where} is no longer accepted."]
        else:
            timeline = _timeline(job, store, history)
            note.series = _chosen(timeline.series, select, metric) if words else timeline.series
            sentences = _accept(history, timeline, note, where)
    job.show(list(map(Paragraph, sentences)))


def _accept(history: History, timeline: "Timeline", note: AcceptanceNote, where: str) -> list[str]:
    from ghbench.trunk.events import find_events
    from ghbench.trunk.step_notes import acceptable

    steps = [step for event in find_events(timeline) for step in event.steps]
    moved, unmeasured = acceptable(timeline, steps, note)
    if not (moved or unmeasured):
        which = "none of these series" if note.words else "no series"
        raise BadInput(
            f"{which} stepped at {where}. `ghbench history events` gives the commit of each step, "
            "and its culprit if one was proven"
        )
    note.series = sorted([*moved, *unmeasured], key=lambda each: each.key)
    editing.add_note(history, note)
    now_accepted = f"For {_labels(moved)}, the step at {where} is accepted. Baselines start there."
    later = f"No run since {where} has {_labels(unmeasured)}. A step there will count as accepted."
    return [now_accepted] * bool(moved) + [later] * bool(unmeasured)


def _take_back(
    history: History, asked: AcceptanceNote, select: tuple[str, ...], metric: str | None
) -> list[Series]:
    """Undoes the acceptances that had these words, or else those of the series that they name."""
    both = zip(history.reader.notes.acceptances, history.reader.acceptances(), strict=True)
    here = [(n, now) for n, now in both if (n.commit, n.run_id) == (asked.commit, asked.run_id)]
    whole = [(note, now) for note, now in here if not asked.words or note.words == asked.words]
    names = [each for pair in here for note in pair for each in note.series]
    if whole or not names:
        editing.remove_notes(history, [note for note, _ in whole])
        return [each for _, now in whole for each in now.series]
    keys = {each.key for each in _chosen(names, select, metric)}
    undone, notes, rests = [], [], []
    for note, today in here:
        pairs = list(zip(note.series, today.series, strict=True))
        kept = [old for old, new in pairs if keys.isdisjoint([old.key, new.key])]
        undone += [new for old, new in pairs if old not in kept]
        notes += [note] * (kept != note.series)
        rests += [note.model_copy(update={"series": kept})] * (0 < len(kept) < len(pairs))
    editing.remove_notes(history, notes, rests)
    return undone


def _labels(series: list[Series]) -> str:
    return abridge(dict.fromkeys(each.label for each in series))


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

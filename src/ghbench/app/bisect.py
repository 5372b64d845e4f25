"""Finds the commit, or the value of a variable, that moved a series."""

import contextlib
from dataclasses import dataclass, replace
from pathlib import Path

from ghbench.app import candidates
from ghbench.app.headers import now
from ghbench.app.job import Job
from ghbench.app.notifying import answer_on_issue
from ghbench.app.other_side import with_replayed_python
from ghbench.app.planning import Execution, Selection, load_suite, make_plan
from ghbench.app.store import Store, opened
from ghbench.app.trials import State, Trials
from ghbench.errors import BadInput, Cancelled, CheckFailed, GhbenchError, MachineError
from ghbench.files import write_atomically
from ghbench.history.editing import add_note
from ghbench.history.notes import CulpritNote
from ghbench.loading import load
from ghbench.machine.shelf import hold
from ghbench.machine.stopping import Stop, Stopped
from ghbench.model.base import digest
from ghbench.model.bisection import Bisection, Candidate, Culprit, OtherStep, Trial
from ghbench.model.environments import differences
from ghbench.model.evidence import Environment
from ghbench.model.run import RUN_FILE, Shard
from ghbench.report.bisection import bisection_report, headline
from ghbench.report.blocks import Block, Paragraph
from ghbench.report.explanation import explanations_section
from ghbench.schedule.bisection import Search, Undecided
from ghbench.schedule.output_bisection import OutputSearch
from ghbench.suite.focus import Focus


@dataclass(frozen=True)
class Searched:
    good: str | None
    bad: str | None
    over: tuple[str, str] | None
    metric: str | None
    margin: float


def bisect(
    job: Job,
    searched: Searched,
    selection: Selection,
    slurm: bool | None,
    max_time: float | None,
    testbed: str | None,
    output: Path,
    show_output: bool,
    store: Store,
    issue: int | None,
    json: Path | None,
) -> None:
    how = Execution(slurm, max_time, None, None, testbed, None, None, output, show_output, None)
    trials = _prepared(job, searched, selection, how)
    name = job.artifact_name("bisection", trials.state.key)
    job.set_outputs(output=trials.output, artifact_name=name)
    trials.resume()
    search = Search(
        len(trials.candidates) - 1, searched.margin, trials.measure, trials.state.trials
    )
    ending: Exception | None = None
    with trials.stop.listening(), trials.trees.keeping():
        try:
            search.measure_ends()
            search = OutputSearch(**vars(search)) if trials.state.focus.output else search
            search.run()
        except (Stopped, Undecided, MachineError) as error:
            ending = error
    if ending:
        trials.save()
    else:
        trials.clear()
    found = _answer(search, trials, ending)
    _use_history(job, store, found, trials)
    if json:
        write_atomically(json, found.model_dump_json(indent=2) + "\n")
    culprits = [name for each in found.culprits if each.is_proven for name in each.candidates]
    job.set_outputs(status=found.status, culprits=" ".join(culprits), headline=headline(found))
    blocks = [*bisection_report(found, trials.candidates), *_explanations(search, trials)]
    job.show(blocks)
    if issue:
        answer_on_issue(job, issue, f"bisection {found.good} {found.bad}", blocks)
    if trials.stop.signal:
        raise Cancelled("cancelled. The same command goes on from here", trials.stop.signal)
    _draw(job, found, search, trials)
    if ending:
        raise ending if isinstance(ending, MachineError) else CheckFailed(headline(found))


def _prepared(job: Job, searched: Searched, selection: Selection, how: Execution) -> Trials:
    good, bad, over = searched.good, searched.bad, searched.over
    if over:  # with no commits to name, every word selects
        selection = replace(selection, select=(*filter(None, (good, bad)), *selection.select))
        suite = load_suite(job, selection)
        listed = candidates.values(job, suite, *over)
    elif good and bad:
        suite = load_suite(job, selection)
        listed = candidates.commits(job, suite, good, bad)
    else:
        raise BadInput("name the good commit and the bad one, or give --over NAME=A,B,C")
    plan, output = make_plan(job, suite, how), how.output.resolve()
    plan = plan.model_copy(update={"sides": [with_replayed_python(job, plan.sides[0])]})
    measured = plan.model_dump(mode="json", include={"cases", "sides", "testbed"})
    measured["harness"] = candidates.harness_digests(suite)
    key = digest([[each.name for each in listed], measured, searched.metric, searched.margin])
    folder = hold(f"bisection-{digest([key, str(output)], 16)}").resolve()
    trees = candidates.Trees(job, suite, plan, over[0] if over else None, folder, output)
    state = State(key=key, focus=Focus(metric=searched.metric), inputs=trees.inputs())
    return Trials(trees, listed, state, Stop(plan.deadline), output / "bisection")


def _answer(search: Search, trials: Trials, ending: Exception | None) -> Bisection:
    listed, ends = trials.candidates, search.ends
    culprits = [_culprit(listed, proof, proof.old, proof.new) for proof in search.culprits]
    if search.open_change:
        culprits.append(_culprit(listed, *search.open_change))
        culprits[-1].is_proven = False
    opposites = {place: listed[other].name for place, other in search.opposites.items()}
    others = [
        OtherStep(**dict(_culprit(listed, s, s.old, s.new)), cancels=opposites.get(s.new))
        for s in search.steps
        if s not in search.culprits
    ]
    again = ". The same command goes on from here" if isinstance(ending, Stopped) else ""
    return Bisection(
        status="undecided" if ending else "found" if culprits else "no_change",
        good=listed[0].name,
        bad=listed[-1].name,
        series=trials.state.series,
        output=trials.state.focus.output,
        change=ends.change if ends else None,
        interval=ends.interval if ends else None,
        culprits=culprits,
        other_steps=others,
        launches=sum(trial.launches for trial in search.trials),
        builds=len(search.built),
        skipped={listed[place].name: why for place, why in sorted(search.broken.items())},
        reason=f"{ending}{again}" if ending else "",
    )


def _culprit(listed: list[Candidate], trial: Trial, old: int, new: int) -> Culprit:
    about = listed[new].model_dump(include={"subject", "author", "pull_request"})
    return Culprit(
        candidates=[each.name for each in listed[old + 1 : new + 1]],
        change=trial.change,
        interval=trial.interval,
        parent=listed[old].name,
        difference=trial.note if trial.change is None and not trial.ratios else "",
        **(about if new - old == 1 else {}),
    )


def _use_history(job: Job, store: Store, found: Bisection, trials: Trials) -> None:
    """Notes the culprits in the history or, if the code is not the cause, asks it what else is."""
    if not trials.candidates[0].is_commit or trials.stop.signal:
        return
    try:
        with opened(job, store) as history:
            if found.status == "no_change":
                old, new = (history.find(commit) for commit in (found.good, found.bad))
                was, since = (_environments(each.shards if each else []) for each in (old, new))
                pairs = ((was[name], since[name]) for name in was if name in since)
                found.also_changed = list(dict.fromkeys(d for p in pairs for d in differences(*p)))
            for culprit in found.culprits if history.names() else ():
                if culprit.is_proven and found.series:
                    note = CulpritNote(
                        date=now(), series=found.series, bad=found.bad, culprit=culprit
                    )
                    add_note(history, note)
    except GhbenchError as error:  # the answer stands without it
        job.warn(f"the history was not used: {error}")


def _environments(shards: list[Shard]) -> dict[str, Environment]:
    """By shard's name and, for a run of one shard, whatever it is called."""
    return {shard.name if shards[1:] else "": shard.environment for shard in shards}


def _explanations(search: Search, trials: Trials) -> list[Block]:
    blocks: list[Block] = []
    for proof in search.culprits:
        with contextlib.suppress(BadInput):  # an earlier call's folder may be gone
            run = load(trials.folder_of(search.trials.index(proof)) / RUN_FILE)
            old, new = (trials.candidates[place].short for place in (proof.old, proof.new))
            blocks += explanations_section(run, f", from {old} to {new}")
    return blocks


def _draw(job: Job, found: Bisection, search: Search, trials: Trials) -> None:
    if not (found.series and any(trial.ratios for trial in search.trials)):
        return
    from ghbench.report.figures.bisection import bisection_panel  # matplotlib is slow to import
    from ghbench.report.figures.sheet import render

    panel = bisection_panel(found.series, found, trials.candidates, search.trials)
    write_atomically(path := trials.output / "measurements.png", render([panel], "", "png"))
    path = path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
    job.show([Paragraph(f"{path} shows the measurements.")])

"""Judges a run, delivers the verdict, and gates."""

import contextlib
import json
from dataclasses import dataclass, replace
from pathlib import Path

from ghbench.app.checks import store_check
from ghbench.app.headers import with_workflow_header
from ghbench.app.job import Job
from ghbench.app.notifying import Notifying, accepting_label, merged_acceptance, notify
from ghbench.app.reading import Reading, load_run
from ghbench.app.store import Store, Trunk, opened, store_name, stored_baseline, why_not_trunk
from ghbench.errors import BadInput, CheckFailed, MachineError, suggest
from ghbench.files import write_atomically
from ghbench.git.trees import local_commit
from ghbench.model.acceptance import Acceptance
from ghbench.model.result import Series
from ghbench.model.run import DEFAULT_MARGIN, DEFAULT_RUN_FILE, Gate, Run
from ghbench.model.verdict import FailOn
from ghbench.report import markdown
from ghbench.report.comparison import comparison_report, with_notes
from ghbench.report.headline import headline
from ghbench.report.paired_outputs import diffs_section
from ghbench.trunk.leads import lead_in
from ghbench.verdict.baseline import Baseline, run_as_baseline
from ghbench.verdict.comparison import Comparison, compare


@dataclass(frozen=True)
class Gating:
    fail_on: FailOn
    max_change: float | None
    expect_faster: float | None
    json: Path | None
    markdown: Path | None
    notifying: Notifying
    trunk: Trunk


def judge_file(
    job: Job,
    run_file: Path,
    reading: Reading,
    store: Store,
    gating: Gating,
    baseline: str | None,
    baseline_testbed: str | None,
) -> None:
    is_stored = not run_file.exists() and not run_file.suffix.strip(".0123456789")
    loaded = (
        _named_run(job, store, str(run_file), reading) if is_stored else load_run(run_file, reading)
    )
    run, against = loaded if is_stored else with_workflow_header(job, loaded), Baseline()
    if is_stored:  # it is no news, and nothing to do with this workflow's pull request
        gating = replace(
            gating, notifying=replace(gating.notifying, comment=False, open_issue=False)
        )
    if baseline:  # the user's choice goes before the run's own base
        run = run.unpaired()
        against = run_as_baseline(_named_run(job, store, baseline, reading), run, baseline_testbed)
    elif run.shards and not run.is_wholly_paired:
        with opened(job, store) as history:
            against = stored_baseline(
                job, store, gating.trunk, history, run, job.checkout, baseline_testbed
            )
    if against.testbed and not (against.trends or against.results):
        hint = suggest(against.testbed, against.environments) if against.environments else ""
        lack = f"the baseline has none of this run's series on the testbed '{against.testbed}'."
        raise BadInput(f"{lack} {hint}".strip())
    comparison = judge(job, run, against, gating)
    # The outcome goes into the run file that this job measured, for `record` to store.
    is_own = (job.github or run_file == DEFAULT_RUN_FILE) and reading == Reading() and not baseline
    is_ours = loaded.merged_by or not run.shards or any(shard.arguments for shard in run.shards)
    if is_own and is_ours and run_file.suffix == ".json":
        loaded.checks = run.checks
        with contextlib.suppress(OSError):  # the verdict is delivered, and stands
            write_atomically(run_file, loaded.to_json())
    gate(comparison, gating)


def _named_run(job: Job, store: Store, name: str, reading: Reading) -> Run:
    if Path(name).exists():
        return load_run(Path(name), reading)
    commit = job.checkout and local_commit(name, job.checkout)
    with opened(job, store) as history:
        if stored := history.find(name) or (commit and history.find(commit)):
            return stored
    raise BadInput(f"{name} is no file, and no run or commit in {store_name(job, store)}")


def judge(
    job: Job,
    run: Run,
    baseline: Baseline,
    gating: Gating,
    margin: float = DEFAULT_MARGIN,
    about: str = "",
) -> Comparison:
    """Compares, notes the outcome in `run`, and delivers it. `about` sets its comment apart."""
    comparison = compare(run, baseline, gating.max_change, margin)
    if comparison.is_acceptable:
        comparison.accepted_by = accepting_label(job, gating.notifying)
    is_trunk, acceptance = not why_not_trunk(job, gating.trunk, run), None
    if is_trunk and not comparison.accepted_by:
        base = comparison.pairing.commit_sha if comparison.pairing else None
        worse = comparison.having("regressed")
        bases = {each.baseline_commit or base for each in worse}
        bases |= {base} if comparison.changed_outputs else set()
        if reason := merged_acceptance(job, gating.notifying, run, bases):
            comparison.accepted_by = gating.notifying.accept_label
            series = [Series(**each.series_fields()) for each in worse]
            own = Acceptance(commit=run.commit_sha or "", series=series, reason=reason)
            acceptance = own if series else None
    if gating.expect_faster is not None:
        comparison.expect(gating.expect_faster)
    outcome = Gate(
        fail_on=gating.fail_on,
        passed=not comparison.fails(gating.fail_on),
        headline=headline(comparison),
        max_change=gating.max_change,
        accepted_by=comparison.accepted_by,
        acceptance=acceptance,
        fails_from=comparison.fails_from,
    )
    blocks = comparison_report(comparison, run)
    store_check(job, run, outcome, comparison, gating.notifying.accept_label)
    if gating.json:
        write_atomically(gating.json, with_notes(comparison).model_dump_json(indent=2) + "\n")
    if gating.markdown:
        write_atomically(gating.markdown, markdown.render(blocks))
    counts = {"regressions": len(comparison.regressions), "suspects": len(comparison.suspects)}
    job.set_outputs(headline=outcome.headline, passed=outcome.passed, **counts)
    if is_trunk and (lead := lead_in(comparison, run)):
        job.set_outputs(suspect=json.dumps(lead.inputs))
    job.show([*blocks, *diffs_section(comparison.outputs)])
    is_bad = any(counts.values()) or comparison.changed_outputs
    is_trunks_news = bool(is_bad) and is_trunk and not comparison.accepted_by
    try:  # last, since it may fail
        notify(job, gating.notifying, run, blocks, about, is_trunks_news)
    except MachineError as error:
        job.warn(f"{error} The verdict is in the job summary.")
    return comparison


def gate(comparison: Comparison, gating: Gating) -> None:
    if comparison.fails(gating.fail_on):
        raise CheckFailed(headline(comparison))

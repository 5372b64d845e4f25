"""Measures, judges, records and reports, in one step."""

import contextlib
from dataclasses import replace
from pathlib import Path
from typing import Literal

from ghbench.app.job import Job
from ghbench.app.judge import Gating, gate, judge
from ghbench.app.measure import measure
from ghbench.app.pairing import AUTO, NONE, Pairs, base_of, stored_experience, with_known_capacities
from ghbench.app.planning import Execution, Selection, load_suite, make_plan
from ghbench.app.record import record_runs
from ghbench.app.sharding import costs_of
from ghbench.app.store import Store, is_on_a_laptop, lineage, opened, stored_baseline
from ghbench.errors import MachineError
from ghbench.files import write_atomically
from ghbench.history.baselines import Ancestors
from ghbench.history.history import History
from ghbench.model.merging import standing_proofs
from ghbench.model.run import RUN_FILE, Run
from ghbench.publish.docs import page_and_dashboard
from ghbench.publish.ownership import write_into
from ghbench.publish.site import standalone_site
from ghbench.report.blocks import Paragraph
from ghbench.report.figures.options import FigureOptions
from ghbench.suite.cases import Case
from ghbench.suite.plan import Plan
from ghbench.suite.selection import select
from ghbench.verdict.baseline import Baseline
from ghbench.verdict.comparison import Comparison, compare


def ci(
    job: Job,
    selection: Selection,
    how: Execution,
    pairs: Pairs,
    store: Store,
    gating: Gating,
    pair: Literal["all", "suspects"],
    record: bool,
) -> None:
    suite = load_suite(job, selection)
    is_proposal = job.github and job.github.event_name in ("pull_request", "merge_group")
    needs_a_base = is_proposal or pair == "suspects" or pairs.expect_faster
    baseline = pairs.baseline or (AUTO if needs_a_base else NONE)
    margin = min(pairs.margin, gating.max_change or pairs.margin)

    def from_history(history: History, run: Run) -> Baseline:
        return stored_baseline(job, store, gating.trunk, history, run, suite.checkout)

    def suspects_of(plan: Plan) -> Plan:
        first = measure(job, plan, how.output)
        with opened(job, store) as history:
            suspects = _suspects(plan, compare(first, from_history(history, first), margin=margin))
        return plan.model_copy(update={"earlier": first, "cases": suspects})

    pairs = replace(pairs, baseline=baseline, margin=margin)
    shards = how.shard[1] if how.shard else 1
    costs = costs_of(job, store, suite, shards, how.run_id, margin if pairs.has_base else None)
    plan = make_plan(job, suite, how, is_merged_later=False, costs=costs)
    with base_of(job, suite, plan, pairs, store) as base:
        if pairs.has_base:
            plan = base.without_unaffected(plan, gating.trunk)
            plan = suspects_of(plan) if pair == "suspects" and not pairs.expect_faster else plan
        if pairs.has_base and (plan.cases or not plan.earlier):
            plan = base.paired(plan, how, stored_experience(job, store, plan), gating.max_change)
        elif not pairs.has_base:
            plan = with_known_capacities(job, store, plan)
        is_done = plan.earlier and not plan.cases
        run = (is_done and plan.earlier) or measure(job, plan, how.output)
    _keep_earlier_proofs(job, store, run)

    # Each job of a matrix, and each call of a reusable workflow, has its own comment.
    words = [how.job_matrix, *selection.select, *map("=".join, selection.set), how.testbed]
    about = " ".join(filter(None, [*words, run.shards[0].environment.gpu]))
    # A paired verdict needs no history, so it is delivered before one can fail.
    early = judge(job, run, Baseline(), gating, margin, about) if run.is_wholly_paired else None
    with opened(job, store) as history:
        comparison = early or judge(job, run, from_history(history, run), gating, margin, about)
        write_atomically(how.output / RUN_FILE, run.to_json())
        if record:  # also when the gate fails, or one regression would freeze the baseline for good
            record_runs(job, store, gating.trunk, history, [run])
        ancestors = lineage(job, run.commit_sha, suite.checkout)
        _build_site(job, store, history, run, ancestors, how.output / "site")
    gate(comparison, gating)


def _suspects(plan: Plan, comparison: Comparison) -> list[Case]:
    """The cases that history suspects or cannot judge."""
    doubtful = comparison.having("regressed", "inconclusive", "new")
    names = {outcome.case for outcome in doubtful if outcome.gate}
    return select(plan.cases, sorted(names)) if names else []


def _keep_earlier_proofs(job: Job, store: Store, run: Run) -> None:
    """Adds what earlier attempts proved, so that a job cannot be run until noise hides it."""
    if run.run_id and run.shards[0].attempt > 1 and run.shards[0].pairing:
        with contextlib.suppress(MachineError), opened(job, store) as history:
            earlier, own = history.find(run.run_id), {result.key for result in run.results}
            proofs = standing_proofs([earlier] if earlier else [], run.results)
            run.earlier_proofs = [proof for proof in proofs if proof.key in own]


def _build_site(
    job: Job,
    store: Store,
    history: History,
    run: Run,
    ancestors: Ancestors,
    site: Path,
) -> None:
    try:
        docs, dashboard = page_and_dashboard(
            history, run, FigureOptions(), not is_on_a_laptop(job, store), ancestors
        )
    except MachineError as error:  # the gate must still be reached
        job.warn(f"no site was built: {error}")
        return
    write_into(site, standalone_site(docs, dashboard))
    job.set_outputs(site_dir=site)
    job.show([Paragraph(f"The site is in {site / 'index.html'}")])

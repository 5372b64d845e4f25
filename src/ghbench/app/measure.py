"""Measures a suite, or one command, and writes this job's shard and logs."""

import json
import os
from pathlib import Path
from typing import Literal

from ghbench.app.job import Job
from ghbench.app.pairing import Pairs, base_of, stored_experience, with_known_capacities
from ghbench.app.planning import Execution, Selection, load_suite, make_plan
from ghbench.app.plot import draw_curves
from ghbench.app.sharding import costs_of
from ghbench.app.store import Store, Trunk
from ghbench.errors import BadInput, Cancelled, CheckFailed, MachineError, abridge
from ghbench.loading import load
from ghbench.machine.stopping import Stop
from ghbench.measure.executor import execute
from ghbench.measure.runners.slurm import execute_in_slurm, execute_on_the_first_node, in_allocation
from ghbench.measure.shard_file import ShardFile
from ghbench.model.result import DEFAULT_TESTBED
from ghbench.model.run import RUN_FILE, Run
from ghbench.report import terminal
from ghbench.report.blocks import Block
from ghbench.report.comparison import comparison_report
from ghbench.report.paired_outputs import diffs_section
from ghbench.report.plan import MOST_JOBS, plan_report, price_report, workflow_matrix
from ghbench.report.results import run_report
from ghbench.suite.plan import Plan
from ghbench.verdict.baseline import Baseline
from ghbench.verdict.comparison import compare


def run(
    job: Job,
    selection: Selection,
    how: Execution,
    pairs: Pairs,
    store: Store,
    list: bool,
    list_format: Literal["table", "matrix"],
) -> None:
    suite = load_suite(job, selection)
    margin = pairs.margin if pairs.has_base else None
    if list or list_format == "matrix":
        costs = costs_of(job, store, suite, MOST_JOBS, how.run_id, margin)
        job.set_outputs(matrix=(matrix := workflow_matrix(suite.selected, costs)))
        if list_format == "matrix":
            terminal.write(json.dumps(matrix) + "\n")
            return
    costs = costs_of(job, store, suite, how.shard[1], how.run_id, margin) if how.shard else {}
    plan = make_plan(job, suite, how, costs=costs)
    with base_of(job, suite, plan, pairs, store) as base:
        if pairs.has_base:
            plan, known = (
                base.without_unaffected(plan, Trunk()),
                stored_experience(job, store, plan),
            )
        if list:
            price = price_report(plan, pairs.max_rounds, known) if pairs.has_base else None
            job.show(price or plan_report(plan))
            return
        plan = (
            base.paired(plan, how, known)
            if pairs.has_base
            else with_known_capacities(job, store, plan)
        )
        measured = measure(job, plan, how.output)
    job.show(_outcome(measured))
    require_every_case(measured)


def require_every_case(measured: Run) -> None:
    if failed := measured.failed_cases:
        reasons = (f"{case.name} ({case.message or case.status})" for case in failed)
        raise CheckFailed(f"not every case was measured: {abridge(reasons, 3)}")


def measure(job: Job, plan: Plan, output: Path) -> Run:
    # A merge must not take the others for shards.
    kind = "calibration" if plan.calibration else "ranking" if plan.race else "shard"
    run_file, artifact = output / RUN_FILE, job.artifact_name(kind, plan.shard.name)
    # Before measuring, so that the upload step has them whatever becomes of this process.
    job.set_outputs(run_file=run_file, output=output, artifact_name=artifact)
    with Stop(plan.deadline).listening() as stop:
        try:
            measured = execute_where_planned(plan, output.absolute(), stop)
        except MachineError:
            job.show(run_report(load(run_file)))
            raise
    job.set_outputs(failed_cases=len(measured.failed_cases))
    if stop.signal:
        job.show(_outcome(measured))
        raise Cancelled(f"cancelled. {run_file} holds what was measured", stop.signal)
    draw_curves(measured, output)
    return measured


def execute_where_planned(plan: Plan, folder: Path, stop: Stop) -> Run:
    if in_allocation():
        if plan.node_count == 1 or "SLURMD_NODENAME" in os.environ:
            return execute(plan, folder, stop)
        ShardFile(plan, folder, DEFAULT_TESTBED).save_or_fail()  # in case the step never starts
        return execute_on_the_first_node(plan, folder, stop)
    if plan.slurm and plan.cases:
        ShardFile(plan, folder, DEFAULT_TESTBED).save_or_fail()  # in case the job never starts
        return execute_in_slurm(plan, plan.slurm, folder, stop)
    if plan.node_count > 1:
        raise BadInput(
            f"`nodes: {plan.node_count}` needs Slurm. Add the `slurm` key to the suite, give "
            "--slurm, or run ghbench inside an allocation"
        )
    return execute(plan, folder, stop)


def _outcome(run: Run) -> list[Block]:
    is_paired = run.shards[0].pairing
    if not is_paired:
        return run_report(run)
    return [*comparison_report(compare(run, Baseline()), run), *diffs_section(run.outputs)]

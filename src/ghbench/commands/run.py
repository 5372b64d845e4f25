"""Measure a suite, or one command, and write this job's shard and logs."""

import json
from dataclasses import dataclass
from typing import Literal

import click

from ghbench.commands.declaration import option
from ghbench.commands.pairing import PairingOptions
from ghbench.commands.planning import PlanOptions
from ghbench.commands.reporting import fail_on_failed_cases, report
from ghbench.compare.baseline import Baseline
from ghbench.compare.comparison import compare
from ghbench.errors import Cancelled, MachineError
from ghbench.github import workflow
from ghbench.loading import load
from ghbench.machine.stopping import Stop
from ghbench.measure.executor import execute
from ghbench.measure.slurm import execute_in_slurm, in_allocation
from ghbench.model.run import RUN_FILE, Run
from ghbench.report.blocks import Block
from ghbench.report.comparison import comparison_report
from ghbench.report.plan import plan_report, workflow_matrix
from ghbench.report.results import run_report
from ghbench.suite.plan import Plan
from ghbench.suite.schema import SlurmSettings


@dataclass(frozen=True, kw_only=True)
class Options(PairingOptions):
    list: bool = option("Prints the plan and measures nothing.", False)
    list_format: Literal["table", "matrix"] = option(
        "How the plan is printed. matrix is JSON for a workflow's `strategy.matrix`.", "table"
    )


def main(options: Options) -> None:
    if options.list or options.list_format == "matrix":
        _list(options)
        return
    with options.paired(options.plan(), options.baseline) as plan:
        run = measure(plan, options)
    report(_outcome(run))
    fail_on_failed_cases(run)


def _outcome(run: Run) -> list[Block]:
    is_paired = run.shards[0].pairing
    return comparison_report(compare(run, Baseline()), run) if is_paired else run_report(run)


def measure(plan: Plan, options: PlanOptions) -> Run:
    run_file = options.output / RUN_FILE
    # Before measuring, so that the upload step has them whatever becomes of this process.
    workflow.set_outputs(
        run_file=run_file,
        output=options.output,
        artifact_name=workflow.artifact_name("shard", plan.shard.name),
    )
    with Stop(plan.deadline).listening() as stop:
        run = _execute(plan, options, stop)
    workflow.set_outputs(failed_cases=len(run.failed_cases))
    if stop.signal:
        report(_outcome(run))
        raise Cancelled(f"cancelled. {run_file} holds what was measured", stop.signal)
    return run


def _execute(plan: Plan, options: PlanOptions, stop: Stop) -> Run:
    folder, slurm = options.output.absolute(), options.expanded.suite.slurm
    try:
        if options.wants_slurm and not in_allocation():
            return execute_in_slurm(plan, slurm or SlurmSettings(), folder, stop)
        return execute(plan, folder, stop)
    except MachineError:
        report(run_report(load(folder / RUN_FILE)))
        raise


def _list(options: Options) -> None:
    matrix = workflow_matrix(options.selected_cases())
    workflow.set_outputs(matrix=matrix)
    if options.list_format == "matrix":
        click.echo(json.dumps(matrix))
    else:
        report(plan_report(options.plan()))

"""Measure, judge, record and report, in one step. On a pull request, the run is paired."""

import contextlib
import statistics
from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from ghbench.commands.declaration import option
from ghbench.commands.judging import VerdictOptions
from ghbench.commands.pairing import AUTO, NONE, PairingOptions
from ghbench.commands.record import record
from ghbench.commands.reporting import report
from ghbench.commands.run import measure
from ghbench.compare.baseline import Baseline
from ghbench.compare.comparison import Comparison, compare
from ghbench.errors import MachineError
from ghbench.files import write_atomically
from ghbench.github import context, workflow
from ghbench.history.history import History
from ghbench.model.merging import standing_proofs
from ghbench.model.run import RUN_FILE, Run
from ghbench.publish.docs import DashboardPlan, page_and_dashboard
from ghbench.publish.ownership import write_into
from ghbench.publish.site import standalone_site
from ghbench.report.blocks import Paragraph
from ghbench.report.figures.options import FigureOptions
from ghbench.suite.cases import Case
from ghbench.suite.plan import Plan
from ghbench.suite.selection import select

_RUNS_THAT_SHOW_NOISE = 20


@dataclass(frozen=True, kw_only=True)
class Options(VerdictOptions, PairingOptions):
    pair: Literal["all", "suspects"] = option(
        "What a paired run pairs. suspects measures once, and pairs what history suspects.", "all"
    )
    record: bool = option("Stores the run in the history, which takes `contents: write`.", True)

    @property
    def deciding_margin(self) -> float:
        return min(self.margin, self.max_change or self.margin)

    @property
    def is_merged_later(self) -> bool:
        return False

    def subject(self, run: Run) -> str:
        """Each job of a matrix, and each call of a reusable workflow, has its own comment."""
        settings = (f"{name}={value}" for name, value in self.set)
        own = [
            self.job_matrix,
            *self.select,
            *settings,
            self.testbed,
            run.shards[0].environment.gpu,
        ]
        return " ".join(filter(None, [super().subject(run), *own]))


def main(options: Options) -> None:
    options.check_store()
    run, margin = _measure(options), options.deciding_margin
    _keep_earlier_proofs(run, options)
    # A paired verdict needs no history, so it is delivered before one can fail.
    comparison = options.judge(run, Baseline(), margin) if run.is_wholly_paired else None
    with options.open() as history:
        comparison = comparison or options.judge(run, _baseline(history, run, options), margin)
        write_atomically(options.output / RUN_FILE, run.to_json())
        # Also when the gate fails, or one regression would freeze the baseline for good.
        if options.record:
            report([Paragraph(record(history, [run], options))])
        try:
            _build_site(history, run, comparison, options)
        except MachineError as error:
            workflow.warn(f"no site was built: {error}")
    options.gate(comparison)


def _keep_earlier_proofs(run: Run, options: Options) -> None:
    """So that a job cannot be run again until noise hides its regression."""
    if run.run_id and run.shards[0].attempt > 1 and run.shards[0].pairing:
        with contextlib.suppress(MachineError), options.open() as history:
            earlier = history.find(run.run_id)
            own = {result.key for result in run.results}
            proofs = standing_proofs([earlier] if earlier else [], run.results)
            run.earlier_proofs = [proof for proof in proofs if proof.key in own]


def _build_site(history: History, run: Run, comparison: Comparison, options: Options) -> None:
    site, lineage = (
        options.output / "site",
        options.lineage(run.commit_sha, options.measured_checkout),
    )
    plan = DashboardPlan(lineage, trunk_only=not options.is_local_default)
    docs, dashboard = page_and_dashboard(history, run, FigureOptions(), plan, comparison)
    write_into(site, standalone_site(docs, dashboard))
    workflow.set_outputs(site_dir=site)
    report([Paragraph(f"The site is in {site / 'index.html'}")])


def _baseline(history: History, run: Run, options: Options) -> Baseline:
    return options.stored_baseline(history, run, options.measured_checkout)


def _measure(options: Options) -> Run:
    github, plan = context.current(), options.plan()
    is_proposal = github and github.event_name in ("pull_request", "merge_group")
    baseline = options.baseline or (AUTO if is_proposal or options.pair == "suspects" else NONE)
    if baseline == NONE:
        return measure(plan, options)
    if options.pair == "suspects":
        plan.earlier = measure(plan, options)
        if not (suspects := _suspects(plan, plan.earlier, options)):
            return plan.earlier
        plan.cases = suspects
    elif options.max_time:
        plan.cases = _quietest_first(plan.cases, options)
    with options.paired(plan, baseline) as paired:
        return measure(paired, options)


def _suspects(plan: Plan, run: Run, options: Options) -> list[Case]:
    """What history cannot judge is suspect too."""
    with options.open() as history:
        comparison = compare(run, _baseline(history, run, options), margin=options.deciding_margin)
    doubtful = comparison.having("regressed", "inconclusive", "new")
    names = {outcome.case for outcome in doubtful if outcome.gate}
    return select(plan.cases, sorted(names)) if names else []


def _quietest_first(cases: list[Case], options: Options) -> list[Case]:
    """They are decided soonest, and what they leave of their time goes to the noisy ones."""
    noise: dict[str, float] = defaultdict(float)
    with options.open() as history:
        for trend in history.trends(_RUNS_THAT_SHOW_NOISE):
            moves = [abs(after / before - 1) for before, after in pairwise(trend.values) if before]
            if moves and trend.series.gate:
                noise[trend.series.case] = max(noise[trend.series.case], statistics.median(moves))
    return sorted(cases, key=lambda case: noise[case.name])

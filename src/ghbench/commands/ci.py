"""Measure, compare with history, record and report, in one step."""

from dataclasses import dataclass

from ghbench.commands.judging import VerdictOptions, deliver, gate, stored_baseline
from ghbench.commands.planning import PlanOptions
from ghbench.commands.record import record
from ghbench.commands.reporting import report
from ghbench.commands.run import measure
from ghbench.commands.store import TrunkOptions
from ghbench.compare.comparison import compare
from ghbench.github import workflow
from ghbench.publish.site import build_site
from ghbench.report.blocks import Paragraph
from ghbench.report.figures.options import FigureOptions


@dataclass(frozen=True, kw_only=True)
class Options(VerdictOptions, TrunkOptions, PlanOptions):
    pass


def main(options: Options) -> None:
    options.check_store()
    run = measure(options)
    site = options.output / "site"
    with options.open() as history:
        comparison = compare(run, stored_baseline(history, run, options.measured_checkout, options))
        deliver(comparison, options)
        # Also when the gate fails, or one regression would freeze the baseline for good.
        report([Paragraph(record(history, [run], options))])
        build_site(history, site, FigureOptions(), run, comparison)
    workflow.set_outputs(site_dir=site)
    report([Paragraph(f"The site is in {site / 'index.html'}")])
    gate(comparison, options)

"""Compares a candidate's tensors with a reference's, and gives every case a status."""

import math
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from ghbench.app.job import Job
from ghbench.errors import BadInput, CheckFailed
from ghbench.files import write_atomically
from ghbench.loading import read_text
from ghbench.outputs.comparison import OutputsComparison, compare_sides
from ghbench.outputs.rules import Override, Rules, parse_known_failures, parse_overrides
from ghbench.outputs.sides import read_side
from ghbench.report import extra
from ghbench.report.outputs import junit, outputs_headline, outputs_report


@dataclass(frozen=True)
class Comparing:
    reference_dir: Path
    candidate_dir: Path
    atol: float | None
    rtol: float | None
    bitwise: bool
    tolerances: Path | None
    known_failures: Path | None
    shard: tuple[int, int] | None
    json: Path | None
    junit: Path | None
    figure: Path | None


def compare_outputs(job: Job, options: Comparing) -> None:
    if options.figure and options.figure.suffix not in (".png", ".svg"):
        raise BadInput(f"cannot draw to {options.figure}. Name a .png or an .svg file")
    sides = read_side(options.reference_dir), read_side(options.candidate_dir)
    comparison = compare_sides(*sides, _rules(options), options.shard or (1, 1))
    if options.json:
        write_atomically(options.json, comparison.model_dump_json(indent=1) + "\n")
    if options.junit:
        write_atomically(options.junit, junit(comparison))
    job.set_outputs(
        headline=outputs_headline(comparison),
        passed=comparison.passed,
        failed_cases=sum(case.fails for case in comparison.cases),
    )
    job.show(outputs_report(comparison))
    if options.figure:
        _draw(comparison, options.figure)
    if not comparison.passed:
        raise CheckFailed(outputs_headline(comparison))


def _rules(options: Comparing) -> Rules:
    rules = Rules([Override(atol=options.atol, rtol=options.rtol, bitwise=options.bitwise or None)])
    if file := options.tolerances:
        rules.overrides += parse_overrides(str(file), read_text(file))
    if file := options.known_failures:
        rules.known_failures = parse_known_failures(str(file), read_text(file))
    return rules


def _draw(comparison: OutputsComparison, path: Path) -> None:
    ratios = defaultdict(list)
    for case in comparison.cases:
        for found in filter(None, (tensor.closeness for tensor in case.tensors)):
            ratio = found.error_to_tolerance
            ratios[case.operator].append(math.inf if ratio is None else ratio)
    if not ratios:
        path.unlink(missing_ok=True)  # an earlier one would mislead
        return
    extra.require("matplotlib")
    from ghbench.report.figures.errors import error_panel
    from ghbench.report.figures.sheet import render

    devices = [side.testbed for side in (comparison.candidate, comparison.reference)]
    title = "{} against {}".format(*devices) if all(devices) else ""
    write_atomically(
        path, render([error_panel(ratios)], title, "svg" if path.suffix == ".svg" else "png")
    )

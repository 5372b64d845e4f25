"""Compare a candidate's tensors with a reference's, and give every case a status."""

import math
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from ghbench.commands.declaration import REQUIRED, option
from ghbench.commands.planning import shard_of
from ghbench.commands.reporting import report
from ghbench.errors import BadInput, CheckFailed
from ghbench.files import write_atomically
from ghbench.github import workflow
from ghbench.loading import read_text
from ghbench.outputs.comparison import OutputsComparison, compare_sides
from ghbench.outputs.rules import Override, Rules, parse_known_failures, parse_overrides
from ghbench.outputs.sides import read_side
from ghbench.report import extra
from ghbench.report.outputs import junit, outputs_headline, outputs_report

_REPORT = "ghbench-out/outputs-report"


def _tolerance(text: str) -> float:
    if not 0 <= (number := float(text)) < math.inf:
        raise ValueError(f"'{text}' is not a tolerance of 0 or more")
    return number


@dataclass(frozen=True, kw_only=True)
class Options:
    reference_dir: Path = option(
        "A recording, or a folder of NAME.safetensors, NAME.npz or NAME.npy files.",
        REQUIRED,
        metavar="REFERENCE_DIR",
        positional=True,
        in_action=False,
    )
    candidate_dir: Path = option(
        "The same, from the other device.",
        REQUIRED,
        metavar="CANDIDATE_DIR",
        positional=True,
        in_action=False,
    )
    atol: float | None = option(
        "For every float dtype, instead of its default.", metavar="X", parse=_tolerance
    )
    rtol: float | None = option(
        "For every float dtype, instead of its default.", metavar="X", parse=_tolerance
    )
    bitwise: bool = option("Every bit must agree.", False)
    tolerances: Path | None = option(
        "A YAML list of tolerances by case, output and dtype.", metavar="FILE"
    )
    known_failures: Path | None = option(
        "A text file of cases that may fail, each as `CASE  # reason`.", metavar="FILE"
    )
    shard: tuple[int, int] | None = option(
        "Takes the I-th of N parts of the cases.", metavar="I/N", parse=shard_of
    )
    json: Path | None = option(
        "Writes the comparison there as JSON.",
        metavar="FILE",
        action_default=f"{_REPORT}/outputs.json",
    )
    junit: Path | None = option(
        "Writes it there as JUnit XML.", metavar="FILE", action_default=f"{_REPORT}/junit.xml"
    )
    figure: Path | None = option(
        "Draws error against tolerance there, as .png or .svg.",
        metavar="FILE",
        action_default=f"{_REPORT}/errors.png",
    )


def main(options: Options) -> None:
    if options.figure and options.figure.suffix not in (".png", ".svg"):
        raise BadInput(f"cannot draw to {options.figure}. Name a .png or an .svg file")
    sides = read_side(options.reference_dir), read_side(options.candidate_dir)
    comparison = compare_sides(*sides, _rules(options), options.shard or (1, 1))
    if options.json:
        write_atomically(options.json, comparison.model_dump_json(indent=1) + "\n")
    if options.junit:
        write_atomically(options.junit, junit(comparison))
    workflow.set_outputs(
        headline=outputs_headline(comparison),
        passed=comparison.passed,
        failed_cases=sum(case.fails for case in comparison.cases),
    )
    report(outputs_report(comparison))
    if options.figure:
        _draw(comparison, options.figure)
    if not comparison.passed:
        raise CheckFailed(outputs_headline(comparison))


def _rules(options: Options) -> Rules:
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

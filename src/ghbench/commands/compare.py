"""Compare a run with its history, or with another run."""

from dataclasses import dataclass
from pathlib import Path

from ghbench.commands.declaration import option
from ghbench.commands.headers import with_workflow_header
from ghbench.commands.judging import VerdictOptions, deliver, gate, stored_baseline
from ghbench.commands.reading import DEFAULT_RUN_FILE, ReadingOptions
from ghbench.compare.comparison import compare, run_as_baseline


@dataclass(frozen=True, kw_only=True)
class Options(ReadingOptions, VerdictOptions):
    run_file: Path = option(
        "A run file, or a results file in any supported format.",
        DEFAULT_RUN_FILE,
        metavar="[RUN]",
        positional=True,
    )
    baseline: Path | None = option(
        "Another run to compare with, instead of history.", metavar="RUN"
    )


def main(options: Options) -> None:
    run = with_workflow_header(options.load(options.run_file))
    if options.baseline:
        baseline = run_as_baseline(options.load(options.baseline), run)
    else:
        with options.open() as history:
            baseline = stored_baseline(history, run, options.checkout, options)
    comparison = compare(run, baseline)
    deliver(comparison, options)
    gate(comparison, options)

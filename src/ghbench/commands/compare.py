"""Judge a run: by its own paired values, against its history, or against another run."""

import contextlib
from dataclasses import dataclass
from pathlib import Path

from ghbench.commands.declaration import option
from ghbench.commands.headers import with_workflow_header
from ghbench.commands.judging import VerdictOptions
from ghbench.commands.reading import DEFAULT_RUN_FILE, ReadingOptions
from ghbench.compare.baseline import Baseline, run_as_baseline
from ghbench.errors import BadInput, suggest
from ghbench.files import write_atomically
from ghbench.git.trees import local_commit
from ghbench.github import context
from ghbench.model.run import Run


@dataclass(frozen=True, kw_only=True)
class Options(ReadingOptions, VerdictOptions):
    run_file: Path = option(
        "A run file, or a results file in any supported format.",
        DEFAULT_RUN_FILE,
        metavar="[RUN]",
        positional=True,
    )
    baseline: str | None = option(
        "Another run to compare with: a file, or the commit or id of a stored run.", metavar="RUN"
    )
    baseline_testbed: str | None = option(
        "Compares every testbed with the baseline's values on this one.", metavar="NAME"
    )


def main(options: Options) -> None:
    loaded = options.load(options.run_file)
    run = with_workflow_header(loaded)
    baseline = _baseline(run, options)
    if (testbed := baseline.testbed) and not (baseline.trends or baseline.results):
        raise BadInput(
            f"the baseline has none of this run's series on the testbed '{testbed}'. "
            f"{suggest(testbed, baseline.environments) if baseline.environments else ''}".strip()
        )
    comparison = options.judge(run, baseline)
    if _is_own_file(loaded, options):
        with contextlib.suppress(OSError):  # the verdict is delivered, and stands
            write_atomically(options.run_file, loaded.to_json())
    options.gate(comparison)


def _is_own_file(run: Run, options: Options) -> bool:
    """The gate's outcome goes into the run file of this job, for `record` to store."""
    is_of_this_job = context.current() or options.run_file == DEFAULT_RUN_FILE
    is_as_measured = not (
        options.baseline or options.param or options.testbed or options.suite_name
    )
    is_run_file = options.run_file.is_file() and options.run_file.suffix == ".json"
    return bool(
        is_of_this_job and is_as_measured and is_run_file and any(s.arguments for s in run.shards)
    )


def _baseline(run: Run, options: Options) -> Baseline:
    if options.baseline:
        for result in run.results:  # the user's choice goes before the run's own base
            result.base_values, result.paired = [], None
        run.earlier_proofs = []
        for shard in run.shards:
            shard.pairing = None
        return run_as_baseline(_other_run(options.baseline, options), run, options.baseline_testbed)
    if run.is_wholly_paired or not run.shards:
        return Baseline()
    with options.open() as history:
        return options.stored_baseline(history, run, options.checkout, options.baseline_testbed)


def _other_run(name: str, options: Options) -> Run:
    if Path(name).exists():
        return options.load(Path(name))
    commit = options.checkout and local_commit(name, options.checkout)
    with options.open() as history:
        if stored := history.find(name) or (commit and history.find(commit)):
            return stored
    raise BadInput(f"--baseline {name} is no file, and no run or commit in {options.store_name}")

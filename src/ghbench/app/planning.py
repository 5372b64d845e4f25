"""Makes the plan of a job from the suite and from what the user chose."""

import os
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ghbench.app.headers import measured_header
from ghbench.app.job import Job
from ghbench.errors import BadInput
from ghbench.git.checkout import Checkout, find_checkout
from ghbench.git.trees import check_out
from ghbench.loading import read_text
from ghbench.machine.gpus.detect import find_gpus
from ghbench.machine.host import detect_testbed
from ghbench.machine.locks import DEFAULT_FOLDER
from ghbench.masking import Mask
from ghbench.model.params import Params
from ghbench.model.run import DEFAULT_SUITE, Shard, Split
from ghbench.readers.identity import public
from ghbench.suite.cases import Case, ExpandedSuite, expand_suite
from ghbench.suite.document import Document, parse_document
from ghbench.suite.plan import Leasing, Plan, Side
from ghbench.suite.schema import SlurmSettings, Suite
from ghbench.suite.selection import select, split


@dataclass(frozen=True)
class Leases:
    gpus: int | Literal["all"] | None
    gpu_memory: float | None
    gpu_wait: float
    ignore_process: tuple[str, ...]
    lease_dir: Path | None


@dataclass(frozen=True)
class Selection:
    """What is measured, and the changes to what the suite says."""

    select: tuple[str, ...]
    skip: tuple[str, ...]
    suite: Path | None
    suite_ref: str | None
    run: str | None
    results: str | None
    benchmark: str | None
    tree: Path | None
    set: tuple[tuple[str, str], ...]
    repeat: int | None
    warmup: int | None
    timeout: float | None
    container: bool
    leases: Leases


@dataclass(frozen=True)
class Execution:
    """How this job measures, and what its shard is called."""

    slurm: bool | None
    max_time: float | None
    shard: tuple[int, int] | None
    shard_name: str | None
    testbed: str | None
    branch: str | None
    run_id: str | None
    output: Path
    show_output: bool
    job_matrix: str | None


@dataclass(frozen=True)
class LoadedSuite:
    selection: Selection
    file: Path
    folder: Path  # where its commands run
    checkout: Checkout | None  # the one that is measured
    settings: Suite
    cases: list[Case]
    selected: list[Case]


def load_suite(job: Job, selection: Selection, axes: Mapping[str, str] = {}) -> LoadedSuite:
    file = selection.suite or DEFAULT_SUITE
    file = file / DEFAULT_SUITE if file.is_dir() else file
    folder = Path.cwd() if selection.run else file.absolute().parent.resolve()
    if selection.tree and not selection.tree.is_dir():
        raise BadInput(f"--tree {selection.tree}: no such folder")
    checkout = find_checkout(selection.tree or Path.cwd())
    checkout = checkout or (None if selection.tree else find_checkout(folder))
    expanded = _expand(_document(job, selection, file, checkout), selection, axes=axes)
    selected = select(expanded.cases, selection.select, selection.skip)
    return LoadedSuite(selection, file, folder, checkout, expanded.suite, expanded.cases, selected)


def suite_in(file: Path, selection: Selection) -> ExpandedSuite:
    """Another tree's suite, which may be older than a variable that `--set` names."""
    return _expand(parse_document(str(file), read_text(file)), selection, may_lack_variables=True)


def _expand(
    document: Document,
    selection: Selection,
    may_lack_variables: bool = False,
    axes: Mapping[str, str] = {},
) -> ExpandedSuite:
    given = {"repeat": selection.repeat, "warmup": selection.warmup, "timeout": selection.timeout}
    gpus = {"gpus": selection.leases.gpus, "gpu-memory": selection.leases.gpu_memory}
    forced = {key: value for key, value in {**given, **gpus}.items() if value is not None}
    no_container = {} if selection.container else {"container": None}
    return expand_suite(
        document, dict(selection.set), forced | no_container, may_lack_variables, axes
    )


def _document(job: Job, selection: Selection, file: Path, checkout: Checkout | None) -> Document:
    if selection.run and selection.suite:
        raise BadInput("give --run or --suite, not both")
    if selection.run:
        benchmark = {"run": selection.run, "results": selection.results}
        return Document("--run", {"benchmarks": {_command_name(selection): benchmark}})
    if selection.results or selection.benchmark:
        raise BadInput("--results and --benchmark describe the command in --run. Give that too")
    if selection.suite_ref:
        return parse_document(str(file), _trusted_suite(job, selection.suite_ref, file, checkout))
    if not file.exists():
        raise BadInput(f"there is no suite file {file}. Give --suite FILE, or --run COMMAND")
    return parse_document(str(file), read_text(file))


def _command_name(selection: Selection) -> str:
    return selection.benchmark or without_secrets(" ".join((selection.run or "").split()))


def _trusted_suite(job: Job, ref: str, file: Path, checkout: Checkout | None) -> str:
    path = Path(os.path.normpath(file.absolute()))
    if not (checkout and path.is_relative_to(checkout.root)):
        raise BadInput("--suite-ref needs a suite file inside the measured checkout")
    with tempfile.TemporaryDirectory(prefix="ghbench-") as folder:
        trusted = check_out(ref, Path(folder, "tree"), checkout, job.remote_of(checkout))
        if not (copy := trusted.root / path.relative_to(checkout.root)).is_file():
            raise BadInput(f"{ref} has no suite file {file}")
        return read_text(copy)


def leasing(job: Job, leases: Leases, also_ignored: Sequence[str] = ()) -> Leasing:
    return Leasing(
        folder=(leases.lease_dir or DEFAULT_FOLDER).absolute(),
        holder=job.github.run_url if job.github else f"PID {os.getpid()}",
        wait=leases.gpu_wait,
        ignore_process=[*leases.ignore_process, *also_ignored],
    )


def make_plan(
    job: Job,
    suite: LoadedSuite,
    how: Execution,
    is_merged_later: bool = True,
    costs: Mapping[str, float] = {},
) -> Plan:
    selection, settings, checkout = suite.selection, suite.settings, suite.checkout
    index, count = how.shard or (1, 1)
    cases = split(suite.selected, count, costs)[index - 1]
    tree = (selection.tree or (checkout.root if checkout else Path.cwd())).resolve()
    wants_slurm = settings.slurm is not None if how.slurm is None else how.slurm
    return Plan(
        header=measured_header(job, checkout, how.run_id, how.branch),
        shard=_shard(job, suite, how, cases, tree, is_merged_later),
        cases=cases,
        sides=[Side(name="head", tree=tree, folder=suite.folder, python=settings.python)],
        leasing=leasing(job, selection.leases, settings.ignore_process),
        record_env=settings.record_env,
        pin_by=settings.pin_by,
        params=_gpu_param(selection),
        testbed=how.testbed,
        slurm=(settings.slurm or SlurmSettings()) if wants_slurm else None,
        shows_output=how.show_output,
        deadline=time.time() + how.max_time if how.max_time else None,
    )


def _gpu_param(selection: Selection) -> Params:
    """The param that `--gpus` makes, where one count could be mistaken for another."""
    count = selection.leases.gpus
    return {"gpus": count} if isinstance(count, int) and not (selection.run and count == 1) else {}


def _shard(
    job: Job, suite: LoadedSuite, how: Execution, cases: list[Case], tree: Path, is_merged: bool
) -> Shard:
    selection, file = suite.selection, suite.file.resolve()
    source = str(file.relative_to(tree)) if file.is_relative_to(tree) else file.name
    source = _command_name(selection) if selection.run else source
    chosen = [*selection.select, *(f"--skip {skip}" for skip in selection.skip)]
    plan = _words(suite.settings.name, source, *chosen, how.testbed)
    # A re-run job may land on other hardware, and a merge must still replace its first attempt.
    hardware = "" if how.testbed or (job.github and is_merged) else detect_testbed(find_gpus())
    place = _words(job.github.job, how.job_matrix, hardware) if job.github else hardware
    given = {name: without_secrets(v, name) for name, v in selection.set}
    overrides = [f"{name}={v}" for name, v in (*given.items(), *_gpu_param(selection).items())]
    planned, unselected = {case.name for case in cases}, len(suite.cases) - len(suite.selected)
    return Shard(
        name=how.shard_name
        or _words(place, plan, *overrides, how.shard and "{}/{}".format(*how.shard)),
        attempt=job.github.attempt if job.github else 1,
        source=source,
        suite=suite.settings.name,
        arguments=_arguments(selection, source) + ["--no-slurm"] * (how.slurm is False),
        split=how.shard
        and Split(plan=plan, index=how.shard[0], count=how.shard[1], unselected=unselected),
        overrides=given,
        left_out=[case.name for case in suite.cases if case.name not in planned],
    )


def _arguments(selection: Selection, source: str) -> list[str]:
    """What a command needs in order to find these cases again."""
    lone = {"run": selection.run, "results": selection.results, "benchmark": selection.benchmark}
    given = [*(lone if selection.run else {"suite": source}).items()]
    given += [("set", f"{name}={value}") for name, value in selection.set]
    given += [("gpus", None if selection.leases.gpus is None else str(selection.leases.gpus))]
    words = [
        word for name, value in given if value for word in (f"--{name}", without_secrets(value))
    ]
    return words + ["--no-container"] * (not selection.container)


def without_secrets(text: str, name: str = "") -> str:
    """An argument, or the value of `name`, as it may be stored. Either may hold a secret."""
    whole = public(Mask().text(f"{name}={text}" if name and text else text))
    return whole.partition("=")[2] if name else whole


def _words(*words: str | None) -> str:
    return " ".join(filter(None, words))

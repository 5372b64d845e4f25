"""The options that say what to measure, and the plan that they make."""

import contextlib
import json
import os
import re
import tempfile
import time
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ghbench.commands.access import AccessOptions
from ghbench.commands.declaration import assignment, at_least, option
from ghbench.commands.headers import measured_header
from ghbench.commands.leasing import LeaseOptions
from ghbench.commands.reading import DEFAULT_OUTPUT
from ghbench.errors import BadInput
from ghbench.git.checkout import Checkout, find_checkout
from ghbench.git.trees import check_out
from ghbench.github import context
from ghbench.loading import read_text
from ghbench.machine.gpus.detect import find_gpus
from ghbench.machine.host import detect_testbed
from ghbench.model.run import Shard, Split
from ghbench.model.units import parse_duration
from ghbench.readers.identity import public
from ghbench.suite.cases import Case, ExpandedSuite, expand_suite
from ghbench.suite.document import Document, parse_document
from ghbench.suite.plan import Plan, Side
from ghbench.suite.selection import select, split

DEFAULT_SUITE = Path("ghbench.yml")
MOST_SHARDS = 10_000


def shard_of(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"\s*(\d{1,9})\s*/\s*(\d{1,9})\s*", text)
    if not match or not 1 <= int(match[1]) <= int(match[2]) <= MOST_SHARDS:
        raise ValueError(f"'{text}' is no shard. Write I/N, as in 2/4, where I counts from 1")
    return int(match[1]), int(match[2])


def matrix_values(text: str) -> str:
    matrix = json.loads(text)
    if not isinstance(matrix, dict):
        return ""
    # With their names, since `a: 1, b: ""` and `a: "", b: 1` are two jobs.
    return " ".join(
        f"{name}={value if isinstance(value, str) else json.dumps(value, sort_keys=True)}"
        for name, value in sorted(matrix.items())
    )


@dataclass(frozen=True, kw_only=True)
class PlanOptions(LeaseOptions, AccessOptions):
    select: tuple[str, ...] = option(
        "Name globs and key=value filters, as in `llama-* tp=4,8`. By default, every case.",
        (),
        metavar="[SELECT]...",
        positional=True,
    )
    skip: tuple[str, ...] = option("A selection to leave out.", (), metavar="SELECT")
    suite: Path | None = option(f"The suite file. By default, {DEFAULT_SUITE}.", metavar="FILE")
    suite_ref: str | None = option(
        "Reads the suite file from this trusted commit, and not from the tree.", metavar="REF"
    )
    run: str | None = option("One command to measure, instead of a suite.", metavar="COMMAND")
    results: str | None = option(
        "Where that command leaves its results: a file, a glob or `stdout`. "
        "Without it, its wall time is measured.",
        metavar="PATH",
    )
    benchmark: str | None = option("The name of that command's benchmark.", metavar="NAME")
    set: tuple[tuple[str, str], ...] = option(
        "Overrides one of the suite's `vars`.", (), metavar="NAME=VALUE", parse=assignment
    )
    repeat: int | None = option(
        "Launches to measure, for every case.", parse=at_least(1), metavar="N"
    )
    warmup: int | None = option(
        "Launches to discard first, for every case.", parse=at_least(0), metavar="N"
    )
    timeout: float | None = option(
        "The limit of one launch, for every case.", metavar="DURATION", parse=parse_duration
    )
    slurm: bool | None = option(
        "Whether to measure in a Slurm allocation. By default, if the suite has the key `slurm`."
    )
    container: bool = option("Whether the suite's containers are used.", True)
    max_time: float | None = option(
        "Stops measuring after this long, in time to upload what there is.",
        metavar="DURATION",
        parse=parse_duration,
    )
    shard: tuple[int, int] | None = option(
        "Measures the I-th of N parts of the plan.", metavar="I/N", parse=shard_of
    )
    shard_name: str | None = option(
        "By default it is made of the job, its matrix values, the suite and the selection.",
        metavar="NAME",
    )
    testbed: str | None = option(
        "The hardware class. By default, what the results say, else the GPU's model.",
        metavar="NAME",
    )
    tree: Path | None = option(
        "The checkout that is measured. By default, the one in the working folder.", metavar="DIR"
    )
    branch: str | None = option("The measured branch, where git cannot tell.", metavar="NAME")
    run_id: str | None = option("By default, the workflow run's id.", metavar="ID")
    output: Path = option("The folder for run.json and the logs.", DEFAULT_OUTPUT, metavar="DIR")
    show_output: bool = option(
        "Prints all that the commands print. It is always in the log files.",
        False,
        envvar="RUNNER_DEBUG",
        action_default="${{ runner.debug == '1' }}",
    )
    job_matrix: str | None = option(
        "The job's matrix values as JSON, which set its shard apart.",
        metavar="JSON",
        parse=matrix_values,
        action_default="${{ toJSON(matrix) }}",
    )

    @cached_property
    def measured_checkout(self) -> Checkout | None:
        if self.tree and not self.tree.is_dir():
            raise BadInput(f"--tree {self.tree}: no such folder")
        if self.tree:
            return find_checkout(self.tree)
        return find_checkout(Path.cwd()) or find_checkout(self._suite_folder)

    @property
    def suite_file(self) -> Path:
        suite = self.suite or DEFAULT_SUITE
        return suite / DEFAULT_SUITE if suite.is_dir() else suite

    @property
    def _suite_folder(self) -> Path:
        return Path.cwd() if self.run else self.suite_file.absolute().parent.resolve()

    @property
    def _command_name(self) -> str:
        return self.benchmark or " ".join((self.run or "").split())

    @cached_property
    def expanded(self) -> ExpandedSuite:
        return self._expand(self._document())

    def cases_in(self, file: Path) -> list[Case]:
        """None, where another tree's suite file is absent or does not take these options."""
        with contextlib.suppress(BadInput):
            return self._expand(parse_document(str(file), read_text(file))).cases
        return []

    def _expand(self, document: Document) -> ExpandedSuite:
        keys = ("repeat", "warmup", "timeout", "gpus", "gpu-memory")
        forced = {key: getattr(self, key.replace("-", "_")) for key in keys}
        forced = {key: value for key, value in forced.items() if value is not None}
        forced |= {} if self.container else {"container": None}
        return expand_suite(document, dict(self.set), forced)

    @property
    def _other_gpu_count(self) -> int | None:
        """What `--gpus` makes a param, where one count could be mistaken for another."""
        return (
            self.gpus if isinstance(self.gpus, int) and not (self.run and self.gpus == 1) else None
        )

    def _document(self) -> Document:
        if self.run and self.suite:
            raise BadInput("give --run or --suite, not both")
        if self.run:
            benchmark = {"run": self.run, "results": self.results}
            return Document("--run", {"benchmarks": {self._command_name: benchmark}})
        if self.results or self.benchmark:
            raise BadInput("--results and --benchmark describe the command in --run. Give that too")
        file = self.suite_file
        if self.suite_ref:
            return parse_document(str(file), self._trusted_suite(self.suite_ref))
        if not file.exists():
            raise BadInput(f"there is no suite file {file}. Give --suite FILE, or --run COMMAND")
        return parse_document(str(file), read_text(file))

    def _trusted_suite(self, ref: str) -> str:
        checkout, file = self.measured_checkout, Path(os.path.normpath(self.suite_file.absolute()))
        if not (checkout and file.is_relative_to(checkout.root)):
            raise BadInput("--suite-ref needs a suite file inside the measured checkout")
        with tempfile.TemporaryDirectory(prefix="ghbench-") as folder:
            trusted = check_out(ref, Path(folder, "tree"), checkout, self.remote_of(checkout))
            if not (copy := trusted.root / file.relative_to(checkout.root)).is_file():
                raise BadInput(f"{ref} has no suite file {self.suite_file}")
            return read_text(copy)

    @property
    def wants_slurm(self) -> bool:
        return self.expanded.suite.slurm is not None if self.slurm is None else self.slurm

    def selected_cases(self) -> list[Case]:
        return select(self.expanded.cases, self.select, self.skip)

    def plan(self) -> Plan:
        deadline = time.time() + self.max_time if self.max_time else None
        cases = self.selected_cases()
        if self.shard:
            cases = split(cases, self.shard[1])[self.shard[0] - 1]
        checkout = self.measured_checkout
        tree = (self.tree or (checkout.root if checkout else Path.cwd())).resolve()
        return Plan(
            header=measured_header(checkout, self.run_id, self.branch),
            shard=self._describe_shard(cases, tree),
            cases=cases,
            sides=[Side(name="head", tree=tree, folder=self._suite_folder)],
            leasing=self.leasing(self.expanded.suite.ignore_process),
            record_env=self.expanded.suite.record_env,
            pin_by=self.expanded.suite.pin_by,
            params={} if self._other_gpu_count is None else {"gpus": self._other_gpu_count},
            python=self.expanded.suite.python,
            testbed=self.testbed,
            shows_output=self.show_output,
            deadline=deadline,
        )

    def _describe_shard(self, cases: list[Case], tree: Path) -> Shard:
        github, file = context.current(), self.suite_file.resolve()
        source = str(file.relative_to(tree)) if file.is_relative_to(tree) else file.name
        source = self._command_name if self.run else source
        selection = [*self.select, *(f"--skip {skip}" for skip in self.skip)]
        plan = _words(self.expanded.suite.name, source, *selection, self.testbed)
        # A re-run job may land on other hardware, and must still replace its first attempt.
        hardware = "" if github and self.is_merged_later else self._local_place()
        place = _words(github.job, self.job_matrix, hardware) if github else hardware
        overrides = [f"{name}={value}" for name, value in self.set]
        overrides += [f"gpus={self.gpus}"] * (self._other_gpu_count is not None)
        index = self.shard and f"{self.shard[0]}/{self.shard[1]}"
        planned = {case.name for case in cases}
        return Shard(
            name=self.shard_name or _words(place, plan, *overrides, index),
            attempt=github.attempt if github else 1,
            source=source,
            suite=self.expanded.suite.name,
            arguments=self._arguments(source),
            split=self.shard and Split(plan=plan, index=self.shard[0], count=self.shard[1]),
            overrides=dict(self.set),
            left_out=[case.name for case in self.expanded.cases if case.name not in planned],
        )

    def _arguments(self, source: str) -> list[str]:
        lone = {"run": self.run, "results": self.results, "benchmark": self.benchmark}
        given = [*(lone if self.run else {"suite": source}).items()]
        given += [("set", f"{name}={value}") for name, value in self.set]
        given += [("gpus", None if self.gpus is None else str(self.gpus))]
        words = [word for name, value in given if value for word in (f"--{name}", public(value))]
        return (
            words
            + ["--no-slurm"] * (self.slurm is False)
            + ["--no-container"] * (not self.container)
        )

    @property
    def is_merged_later(self) -> bool:
        return True

    def _local_place(self) -> str:
        return "" if self.testbed else detect_testbed(find_gpus())


def _words(*words: str | None) -> str:
    return " ".join(filter(None, words))

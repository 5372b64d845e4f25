"""One launch of a case: its command is run and watched, and its results are read."""

import contextlib
import os
import re
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from ghbench.errors import BadInput
from ghbench.machine.process import Process
from ghbench.machine.telemetry import Watch
from ghbench.masking import Mask
from ghbench.measure.crew import Crew
from ghbench.measure.outcomes import CaseFailed, Crashed, Measurement, NoResults
from ghbench.measure.outputs import LaunchOutputs, OutputPlaces
from ghbench.measure.patterns import LineSearch
from ghbench.measure.result_files import ResultFiles, Stdout
from ghbench.measure.runners.nodes.ranks import Ranks, Started
from ghbench.measure.steps import Steps, with_steps
from ghbench.measure.workspace import Check, Workspace
from ghbench.model.base import slug
from ghbench.model.params import canonical_value
from ghbench.model.result import Result
from ghbench.model.run import Run
from ghbench.model.units import format_value
from ghbench.readers.formats import interpret, refuse_idle_options
from ghbench.readers.identity import without_dates
from ghbench.suite.cases import Case
from ghbench.suite.placeholders import Words
from ghbench.suite.schema import STDOUT, Benchmark

USAGE_METRICS = {"peak_gpu_memory": "B", "energy": "J", "peak_host_memory": "B"}
_NO_STEPS = (
    "no results: it timed no step. With `turns`, a program marks one with ghbench.timed, and a "
    "test uses the fixture of pytest-benchmark, which must be installed and not skipped"
)


def launch(
    case: Case, workspace: Workspace, log: Path, check: Check, watch: Watch, **given: str
) -> Measurement:
    settings = case.settings
    is_spread = settings.node_count > 1 and not settings.server  # a client runs on the first
    with attempt(case, workspace, log, given) as own:
        with watch, own.start_on_nodes() if is_spread else own.start() as process:
            exited = process.wait(settings.run_for or settings.timeout, check)
            process.end(interrupt_first=not exited and bool(settings.run_for))
        readings, outputs = own.readings(process, exited), own.outputs(process)
    wall_time = process.seconds - outputs.seconds
    readings = readings or [Run(results=[result_of(case, "wall_time", wall_time, "s")])]
    is_seen = not workspace.container and settings.node_count == 1
    usage = _usage(case, watch, process if is_seen and isinstance(process, Process) else None)
    return Measurement(readings, process.seconds, usage, watch.evidence(), outputs)


@dataclass
class Attempt:
    """What one start of a case's command is given, and what it leaves."""

    case: Case
    workspace: Workspace
    log: Path
    values: dict[str, str]
    written: ResultFiles | Stdout | None
    steps: Steps
    search: LineSearch
    places: OutputPlaces | None  # where outputs are compared

    def start(self, is_shown: bool = True) -> Process:
        settings, written = self.case.settings, self.written
        checks = self.places.checks if self.places else None
        if settings.nodes and not (settings.takes_turns or settings.server):
            self.steps.on_node(0)  # so that a scaling curve starts with the same statistic
        return self.workspace.start(
            settings.run,
            settings.env,
            self.values,
            self.log,
            written.take if isinstance(written, Stdout) else None,
            self.search.take,
            is_shown=is_shown,
            prepare=lambda command: self.steps.offered_to(
                command, settings, self.values["seed"], checks
            ),
            loads=self.workspace.builds.log_for(self.case, of_server=False),
        )

    def start_on_nodes(self) -> Ranks:
        settings, written = self.case.settings, self.written
        checks, seed = self.places.checks if self.places else None, self.values["seed"]
        return Crew(self.workspace, self.case).start(
            settings.run,
            self.values,
            self.log,
            written.take if isinstance(written, Stdout) else None,
            self.search.take,
            lambda command, rank: self.steps.on_node(rank).offered_to(
                command, settings, seed, checks
            ),
            loads=self.workspace.builds.log_for(self.case, of_server=False),
        )

    def readings(self, process: Started, exited: bool) -> list[Run]:
        """What it reported, which is nothing if only its wall time is wanted."""
        settings, out = self.case.settings, Path(self.values["out"])
        if not exited and not settings.run_for:
            _keep_unread_files(out, self.log)
            limit = format_value(settings.timeout or 0, "s")
            raise CaseFailed(f"it did not end within its timeout of {limit}", process, "timeout")
        crash = None
        if exited and process.exit_status:
            lacks_us = "No module named 'ghbench" in process.tail
            lacks_us &= not (settings.turns or settings.runs_python)
            hint = (
                ". Python finds ghbench if `run` names it or a .py file, or with `turns`" * lacks_us
            )
            crash = Crashed(f"it {process.how_it_ended}{hint}", process)
        elif objection := _objection(settings, self.search.found):
            raise CaseFailed(objection, process)
        try:
            readings = _read(self.case, self.written, not exited) if self.written else []
            readings = with_steps(readings, self.steps)
        except BadInput as error:
            _keep_unread_files(out, self.log)
            raise crash or NoResults(f"no results: {error}", process) from None
        if crash:  # one failed test must not cost pytest's other benchmarks
            crash.delivered = Measurement(readings) if readings else None
            raise crash
        if settings.turns and not readings:
            raise NoResults(_NO_STEPS, process)
        return readings

    def outputs(self, process: Started) -> LaunchOutputs:
        try:
            folder = self.workspace.scratch / "outputs"
            return self.places.collect(folder) if self.places else LaunchOutputs()
        except (BadInput, OSError) as error:
            raise CaseFailed(f"its outputs cannot be checked: {error}", process) from None


@contextlib.contextmanager
def attempt(
    case: Case, workspace: Workspace, log: Path, given: Mapping[str, str]
) -> Iterator[Attempt]:
    settings, plan = case.settings, workspace.plan
    with (
        workspace.placeholders(case, **given) as values,
        workspace.new_folder("steps") as folder,
        workspace.new_folder("checks") as checks,
        Stdout(workspace.scratch) as stdout,
    ):
        written: ResultFiles | Stdout | None = stdout if settings.results else None
        if settings.results and settings.results.path != STDOUT:
            written = ResultFiles(workspace.side.folder, settings.results.path, values, log.parent)
        only = values["only"].words if isinstance(values["only"], Words) else []
        search = LineSearch([*settings.must_match, *settings.must_not_match])
        steps = Steps(folder, workspace.helper, only, bool(plan.paired or plan.calibration))
        places = None
        if plan.compares_outputs:
            places = OutputPlaces(checks, workspace.side, settings.outputs.files, values)
        yield Attempt(case, workspace, log, values, written, steps, search, places)


def _objection(settings: Benchmark, found: Mapping[str, str]) -> str | None:
    for pattern in filter(found.__contains__, settings.must_not_match):
        return f"its output matches `must-not-match: {pattern}`: {found[pattern]}"
    for pattern in settings.must_match:
        if pattern not in found:
            return f"no line of its output matches `must-match: {pattern}`"
    return None


def _read(case: Case, written: ResultFiles | Stdout, was_stopped: bool) -> list[Run]:
    results = case.settings.results
    assert results
    options = results.model_copy(update={"benchmark": results.benchmark or case.benchmark})
    texts = written.new_texts()
    if was_stopped:  # perhaps in the middle of a line
        texts = {name: _whole_lines(text) for name, text in texts.items()}
    files = {name: interpret(name, text, options) for name, text in texts.items()}
    refuse_idle_options(options, list(files.values()), case.shared_options)
    return _kept_apart({name: file.run for name, file in files.items()})


def _kept_apart(readings: dict[str, Run]) -> list[Run]:
    """The runs, with a `file` param if series clash: many formats leave settings to the name."""
    keys = [result.key for run in readings.values() for result in run.results]
    if len(set(keys)) < len(keys):
        shared = os.path.commonpath(list(readings))
        for name, run in readings.items():
            file = without_dates(str(Path(name).relative_to(shared).with_suffix("")))
            for result in run.results:
                result.params["file"] = canonical_value(file)
    return list(readings.values())


def result_of(case: Case, metric: str, value: float, unit: str, gate: bool = True) -> Result:
    return Result(
        benchmark=case.benchmark,
        metric=metric,
        unit=unit,
        better="lower",
        values=[value],
        gate=gate,
    )


def _usage(case: Case, watch: Watch, process: Process | None) -> list[Result]:
    """The launch's memory and energy. Without a `process`, its host memory is unseen."""
    host = _host_peak(process, watch.peak_host_memory) if process else None
    if process and case.settings.server:  # its memory is always sampled, however small
        host = host or watch.peak_host_memory
    measured = zip(USAGE_METRICS.items(), [watch.peak_gpu_memory, watch.energy, host], strict=True)
    return [result_of(case, name, v, unit, gate=False) for (name, unit), v in measured if v]


def _host_peak(process: Process, sampled: int) -> int | None:
    """The peak of host memory: the kernel's figure for the largest process, or the sampled sum.

    It is the larger of the two. A child starts with our figure, so a lower peak is not reported.
    """
    exact = process.usage.ru_maxrss if process.exit_status is not None else 0
    if sys.platform == "darwin":
        return max(exact, sampled)
    # Not getrusage, whose figure for us starts with that of whoever started us.
    ours = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    peak = max(exact * 1024, sampled)
    return peak if ours and peak > 1.05 * 1024 * int(ours[0]) else None


def _whole_lines(text: str) -> str:
    is_one_document = text.rstrip().endswith(("}", "]"))
    return text if is_one_document else text[: text.rfind("\n") + 1]


def _keep_unread_files(out: Path, log: Path) -> None:
    """Copies the files beside the log, so that hours of GPU time survive a wrong reader option."""
    for index, path in enumerate(sorted(out.rglob("*"))):
        if path.is_file() and path.stat().st_size < 100e6:
            Mask().copy(path, log.with_name(f"{log.stem}-{index}-{slug(path.name)}"))

"""One launch of a case: its command is run and its results are read."""

import glob
import shutil
from collections.abc import Callable, Mapping
from pathlib import Path

from ghbench.errors import BadInput
from ghbench.loading import decode
from ghbench.machine.process import Process
from ghbench.measure.result_files import ResultFiles
from ghbench.measure.workspace import Workspace
from ghbench.model.base import slug
from ghbench.model.result import Result
from ghbench.model.run import CaseStatus, Run
from ghbench.model.units import format_value
from ghbench.readers.formats import read
from ghbench.suite.cases import Case
from ghbench.suite.placeholders import LAUNCH_PLACEHOLDERS, fill_text
from ghbench.suite.schema import STDOUT, Results

Check = Callable[[], object]


class CaseFailed(Exception):
    """Costs one case. The others go on."""

    def __init__(self, message: str, process: Process | None = None, status: CaseStatus = "failed"):
        super().__init__(message)
        self.status = status
        self.exit_status = process.exit_status if process else None
        self.log_tail = process.tail if process else ""
        self.log = process.log if process else None
        self.readings: list[Run] = []  # what the launch delivered all the same


def run_setup(case: Case, workspace: Workspace, log: Path, check: Check) -> None:
    """Once for the cases whose setup reads the same. If it failed, it has failed for them all."""
    if not (command := case.settings.setup):
        return
    env, alike = case.settings.env, dict.fromkeys(LAUNCH_PLACEHOLDERS, "") | case.values
    variables = frozenset((name, fill_text(text, alike)) for name, text in env.items())
    key = (fill_text(command, alike), variables)
    if key not in workspace.setups:
        with (
            workspace.placeholders(case) as values,
            workspace.start(command, env, values, log) as setup,
        ):
            setup.wait(None, check)
        failure = CaseFailed(f"its setup {setup.how_it_ended}", setup)
        workspace.setups[key] = failure if setup.exit_status else None
    if earlier_failure := workspace.setups[key]:
        raise earlier_failure


def launch(case: Case, workspace: Workspace, log: Path, check: Check) -> list[Run]:
    """What the launch reported, a run for each file."""
    with workspace.placeholders(case) as values:
        return _launch(case, workspace, values, log, check)


def _launch(
    case: Case, workspace: Workspace, values: Mapping[str, str], log: Path, check: Check
) -> list[Run]:
    settings, stdout = case.settings, bytearray()
    files = None
    if settings.results and settings.results.path != STDOUT:
        files = _result_files(settings.results, workspace.side.folder, values, log)
    on_stdout = stdout.extend if settings.results and not files else None

    with workspace.start(settings.run, settings.env, values, log, on_stdout) as process:
        exited = process.wait(settings.run_for or settings.timeout, check)
        process.end(interrupt_first=not exited and bool(settings.run_for))

    failure = None
    if not exited and not settings.run_for:
        limit = format_value(settings.timeout or 0, "s")
        raise CaseFailed(f"it did not end within its timeout of {limit}", process, "timeout")
    if exited and process.exit_status:
        failure = CaseFailed(f"it {process.how_it_ended}", process)
    if not settings.results:
        if failure:
            raise failure
        return [_wall_time(case, process.seconds)]

    options = settings.results.model_copy(
        update={"benchmark": settings.results.benchmark or case.benchmark}
    )
    try:
        texts = files.new_texts() if files else {STDOUT: decode(bytes(stdout), STDOUT)}
        if not exited:  # it was stopped, perhaps in the middle of a line
            texts = {name: _whole_lines(text) for name, text in texts.items()}
        readings = [read(name, text, options) for name, text in texts.items()]
    except BadInput as error:
        _keep_unread_files(Path(values["out"]), log)
        raise failure or CaseFailed(f"no results: {error}", process) from None
    if failure:  # one failed test must not cost pytest's other benchmarks
        failure.readings = readings
        raise failure
    return readings


def _result_files(
    results: Results, folder: Path, values: Mapping[str, str], log: Path
) -> ResultFiles:
    pattern = fill_text(results.path, {name: glob.escape(text) for name, text in values.items()})
    return ResultFiles(folder, pattern, fill_text(results.path, values), log.parent)


def _wall_time(case: Case, seconds: float) -> Run:
    result = Result(
        benchmark=case.benchmark, metric="wall_time", unit="s", better="lower", values=[seconds]
    )
    return Run(results=[result])


def _whole_lines(text: str) -> str:
    is_one_document = text.rstrip().endswith(("}", "]"))
    return text if is_one_document else text[: text.rfind("\n") + 1]


def _keep_unread_files(out: Path, log: Path) -> None:
    """Beside the log, so that hours of GPU time survive a wrong reader option."""
    for index, path in enumerate(sorted(out.rglob("*"))):
        if path.is_file() and path.stat().st_size < 100e6:
            shutil.copyfile(path, log.with_name(f"{log.stem}-{index}-{slug(path.name)}"))

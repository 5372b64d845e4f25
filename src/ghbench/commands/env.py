"""Find the GPUs, say what will make numbers noisy, and build the benchmarks' Python environment."""

import os
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from ghbench.commands.declaration import at_least, option
from ghbench.commands.doctor import diagnosis
from ghbench.commands.reporting import report
from ghbench.errors import BadInput, Cancelled, MachineError, counted
from ghbench.github import context, workflow
from ghbench.github.environment import RECIPE_VARIABLE, environment_for_benchmarks
from ghbench.machine.gpus.detect import find_gpus
from ghbench.machine.gpus.occupancy import Tolerance
from ghbench.machine.host import detect_testbed
from ghbench.machine.python_env import build_python_env
from ghbench.machine.stopping import Stop, Stopped
from ghbench.model.validation import first_complaint
from ghbench.report.blocks import Paragraph
from ghbench.suite.plan import RecordedRecipe
from ghbench.suite.schema import PythonRecipe


@dataclass(frozen=True, kw_only=True)
class Options:
    require_gpus: int = option(
        "Fails unless the job has this many GPUs.", 0, metavar="N", parse=at_least(0)
    )
    ignore_process: tuple[str, ...] = option(
        "A glob for the name of a process that may share a GPU, such as Xorg.", (), metavar="NAME"
    )
    python_version: str | None = option(
        "Builds an environment with this Python, as in `3.12`.", metavar="VERSION"
    )
    install: tuple[str, ...] = option(
        "Arguments of `uv pip install`, such as `-r requirements.txt`. They run in order.",
        (),
        metavar="LINE",
    )
    refresh: bool = option("Asks the package index again, as nightlies need.", False)


def main(options: Options) -> None:
    inventory = find_gpus()
    vendor = inventory.vendor
    memory = min((gpu.memory for gpu in inventory.gpus if gpu.memory), default=None)
    workflow.set_outputs(
        gpu_count=len(inventory.gpus),
        gpu_model=", ".join(inventory.models),
        gpu_vendor=vendor and vendor.name,
        gpu_memory_mib=memory and memory // 2**20,
        driver_version=vendor and vendor.driver,
        toolkit_version=vendor and vendor.toolkit,
        testbed=detect_testbed(inventory),
    )
    report(diagnosis(inventory, Tolerance(options.ignore_process)))
    if inventory.is_broken and not options.require_gpus:
        workflow.warn(inventory.absence)
    if len(inventory.gpus) < options.require_gpus:
        reason = inventory.absence or f"it has {len(inventory.gpus)}"
        raise MachineError(
            f"this job needs {counted(options.require_gpus, 'GPU')}: {reason}. Check the job's "
            "runs-on labels and the driver, and give a `container:` job `options: --gpus all`"
        )
    if options.python_version or options.install:
        _provide_python(options)


def _provide_python(options: Options) -> None:
    try:
        recipe = PythonRecipe(
            version=options.python_version, install=list(options.install), refresh=options.refresh
        )
    except ValidationError as error:
        raise BadInput(first_complaint(error)) from None
    github = context.current()
    folder = Path(tempfile.mkdtemp(prefix="ghbench-python-", dir=github.temp if github else None))
    venv, env = folder / "venv", environment_for_benchmarks()
    with Stop().listening() as stop:
        try:
            build_python_env(recipe, venv, Path.cwd(), env, folder / "uv.log", stop.check)
        except Stopped as reason:
            raise Cancelled(str(reason), stop.signal or 0) from None

    workflow.set_outputs(python_path=venv / "bin" / "python")
    workflow.add_to_path(venv / "bin")
    workflow.export("VIRTUAL_ENV", str(venv))
    workflow.export(
        RECIPE_VARIABLE, RecordedRecipe(recipe=recipe, folder=Path.cwd()).model_dump_json()
    )
    # Later actions would otherwise build ghbench's own environment again, for the new python3.
    workflow.export("GHBENCH_PYTHON", os.path.realpath(sys.executable))
    use = "Later steps have it on PATH." if github else f"Use it with: source {venv}/bin/activate"
    report([Paragraph(f"The Python environment is ready. {use}")])

"""Checks a runner's GPUs, and builds the benchmarks' Python environment."""

import contextlib
import os
import sys
import tempfile
from pathlib import Path

from pydantic import ValidationError

from ghbench.app.diagnosis import diagnosis
from ghbench.app.job import Job
from ghbench.errors import BadInput, Cancelled, MachineError, counted
from ghbench.github import workflow
from ghbench.machine.descendants import daemons_let_go
from ghbench.machine.gpus.detect import find_gpus
from ghbench.machine.gpus.occupancy import Tolerance
from ghbench.machine.host import detect_testbed
from ghbench.machine.python_env import build_python_env, kept_place
from ghbench.machine.shelf import hold_all_while
from ghbench.machine.stopping import Stop, Stopped
from ghbench.model.validation import first_complaint
from ghbench.programs import RECIPE_VARIABLE, users_environment
from ghbench.report.blocks import Paragraph
from ghbench.suite.plan import RecordedRecipe
from ghbench.suite.schema import PythonRecipe


def check_machine(
    job: Job,
    require_gpus: int,
    ignore_process: tuple[str, ...],
    python_version: str | None,
    install: tuple[str, ...],
    refresh: bool,
) -> None:
    inventory = find_gpus()
    vendor = inventory.vendor
    memory = min((gpu.memory for gpu in inventory.gpus if gpu.memory), default=None)
    job.set_outputs(
        gpu_count=len(inventory.gpus),
        gpu_model=", ".join(inventory.models),
        gpu_vendor=vendor and vendor.name,
        gpu_memory_mib=memory and memory // 2**20,
        driver_version=vendor and vendor.driver,
        toolkit_version=vendor and vendor.toolkit,
        testbed=detect_testbed(inventory),
    )
    job.show(diagnosis(inventory, Tolerance(ignore_process)))
    if inventory.is_broken and not require_gpus:
        job.warn(inventory.absence)
    if len(inventory.gpus) < require_gpus:
        reason = inventory.absence or f"it has {len(inventory.gpus)}"
        raise MachineError(
            f"this job needs {counted(require_gpus, 'GPU')}: {reason}. Check the job's "
            "runs-on labels and the driver, and give a `container:` job `options: --gpus all`"
        )
    if python_version or install:
        _provide_python(job, python_version, install, refresh)


def _provide_python(
    job: Job, python_version: str | None, install: tuple[str, ...], refresh: bool
) -> None:
    try:
        recipe = PythonRecipe(version=python_version, install=list(install), refresh=refresh)
    except ValidationError as error:
        raise BadInput(first_complaint(error)) from None
    github = job.github
    folder = Path(tempfile.mkdtemp(prefix="ghbench-python-", dir=github.temp if github else None))
    with Stop().listening() as stop, contextlib.ExitStack() as places:
        # Off GitHub, nothing says when the environment is no longer used.
        venv = places.enter_context(kept_place(recipe)) if github else folder / "venv"
        try:
            log, env = folder / "uv.log", users_environment()
            build_python_env(recipe, venv, Path.cwd(), env, log, stop.check, bool(github))
        except Stopped as reason:
            raise Cancelled(str(reason), stop.signal or 0) from None
        if github:
            with daemons_let_go():
                hold_all_while(folder)

    job.set_outputs(python_path=venv / "bin" / "python")
    workflow.add_to_path(venv / "bin")
    workflow.export("VIRTUAL_ENV", str(venv))
    workflow.export(
        RECIPE_VARIABLE, RecordedRecipe(recipe=recipe, folder=Path.cwd()).model_dump_json()
    )
    # Later actions would otherwise build ghbench's own environment again, for the new python3.
    workflow.export("GHBENCH_PYTHON", os.path.realpath(sys.executable))
    use = "Later steps have it on PATH." if github else f"Use it with: source {venv}/bin/activate"
    job.show([Paragraph(f"The Python environment is ready. {use}")])

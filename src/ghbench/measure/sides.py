"""Gives each side of a plan its own scratch folder and Python environment."""

import re
import shlex
import shutil
from collections.abc import Iterator
from pathlib import Path

from ghbench.errors import MachineError
from ghbench.machine.python_env import activated, build_python_env
from ghbench.machine.stopping import Stop
from ghbench.measure.caches import own_caches
from ghbench.measure.harness import lay
from ghbench.measure.kept_builds import building
from ghbench.measure.runners.container import open_to_containers
from ghbench.measure.shared_builds import BuildCheck, Ledger
from ghbench.measure.workspace import Workspace
from ghbench.programs import users_environment
from ghbench.suite.placeholders import fill_command
from ghbench.suite.plan import Plan, Side
from ghbench.suite.schema import PythonRecipe

_TAKES_A_PATH = {
    "-e",
    "--editable",
    "-r",
    "--requirement",
    "-c",
    "--constraint",
    "-f",
    "--find-links",
}


def prepare_side(ledger: Ledger, side: Side, logs: Path, stop: Stop) -> Workspace:
    plan, env, own = ledger.plan, users_environment(), ledger.scratch / side.name
    lay(side.harness, plan.cases)  # it may be part of the package that is installed
    if not side.folder.is_dir():
        raise MachineError("the suite's folder does not exist")
    own.mkdir()
    ledger.scratch.chmod(0o711)
    if plan.has_container:
        open_to_containers(own)
    kept = own if plan.has_container else side.home or own
    caches = own_caches(plan, side, env, kept / "caches")
    env |= caches.variables
    if side.python:
        venv = (side.home or own) / "python"
        if not (built := venv / ".built").exists():
            shutil.rmtree(venv, ignore_errors=True)
            recipe, start = _for_side(side.python, plan, side)
            log = logs / f"python-{side.name}.log"
            with building(side.home, "python"):
                build_python_env(recipe, venv, start, env, log, stop.check)
            built.touch()
        env = activated(env, venv)
    return Workspace(plan, side, own, logs, env, caches, BuildCheck(ledger, side, caches.displaced))


def _for_side(recipe: PythonRecipe, plan: Plan, side: Side) -> tuple[PythonRecipe, Path]:
    """The recipe with its paths leading into the side's tree, and the folder that they start in."""
    head = plan.checkout or plan.sides[0]
    start = side.python_folder or head.folder
    lines = [fill_command(line, {"tree": str(head.tree)}) for line in recipe.install]
    if side is not head:
        lines = [shlex.join(_moved(shlex.split(line), start, head, side)) for line in lines]
        start = _counterpart(start, head, side)
    return recipe.model_copy(update={"install": lines}), start


def _moved(words: list[str], start: Path, head: Side, side: Side) -> Iterator[str]:
    """An install line's paths into head's tree, as paths into this side's."""
    for before, word in zip(["", *words], words, strict=False):
        option, path, extras = re.split(r"^(--[\w-]+=|)(.*?)(\[[\w, -]*\]|)$", word)[1:4]
        is_path = (
            before in _TAKES_A_PATH or option[:-1] in _TAKES_A_PATH or re.search(r"^\.|/", path)
        )
        if (
            is_path
            and path
            and (own := _counterpart((start / path).resolve(), head, side)).exists()
        ):
            word = f"{option}{own}{extras}"
        yield word


def _counterpart(path: Path, head: Side, side: Side) -> Path:
    """The path in this side's tree, or head's for what it lacks, such as new requirements."""
    if not path.is_relative_to(head.tree) or path.is_relative_to(side.tree):
        return path
    moved = side.tree / path.relative_to(head.tree)
    return moved if moved.exists() else path

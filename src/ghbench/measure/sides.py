"""Gives each side of a plan its own scratch folder and Python environment."""

import re
import shlex
from collections.abc import Iterator
from pathlib import Path

from ghbench.errors import MachineError
from ghbench.machine.python_env import activated, build_python_env, kept_place
from ghbench.measure.caches import own_caches
from ghbench.measure.half_builds import building
from ghbench.measure.harness import lay
from ghbench.measure.kept_build import KeptBuild
from ghbench.measure.runners.container import open_to_containers
from ghbench.measure.shared_builds import BuildCheck, Ledger
from ghbench.measure.stage import Stage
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


def prepare_side(stage: Stage, ledger: Ledger, side: Side, logs: Path) -> Workspace:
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
    build, shared = None, {"the output folder": own}
    shared[f"the tree of {side.name}"] = side.tree
    shared["the suite's folder"] = side.folder
    if side.keeping:
        build = stage.cleanup.enter_context(KeptBuild(side, side.keeping, plan.cases))
    if side.python:
        with stage.shard.meter("environments"):
            venv = _python(stage, side, side.python, own, env, logs / f"python-{side.name}.log")
        env, ledger.pythons[venv] = activated(env, venv), side.name
        shared["the Python environment (in GHBENCH_CACHE)"] = venv
    stage.allocation.require_shared(shared)
    check = BuildCheck(ledger, side, caches.displaced)
    return Workspace(
        plan, side, own, logs, env, caches, check, stage.shard.meter, build, stage.allocation, env
    )


def _python(
    stage: Stage, side: Side, recipe: PythonRecipe, own: Path, env: dict[str, str], log: Path
) -> Path:
    is_kept = not (side.home or stage.plan.race)
    venv = (
        stage.cleanup.enter_context(kept_place(recipe))
        if is_kept
        else (side.home or own) / "python"
    )
    built = side.home and side.home / "python-built"
    if not (built and built.exists()):
        recipe, start = _for_side(recipe, stage.plan, side)
        with building(side.home, "python"):
            build_python_env(recipe, venv, start, env, log, stage.pool.stop.check, is_kept)
        if built:
            built.touch()
    return venv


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

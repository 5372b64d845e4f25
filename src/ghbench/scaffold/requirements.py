"""What a Python project says that its benchmarks need."""

import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import tomli

from ghbench.errors import BadInput
from ghbench.loading import read_text

_FILES = (
    "requirements*.txt",
    "*[-_]requirements.txt",
    "requirements/*.txt",
    "test*/requirements*.txt",
)


def install_lines(root: Path, imported: set[str]) -> list[str]:
    """Arguments of `uv pip install` for the project, its `imported` extras and its test tools."""
    project = _project(root / "pyproject.toml")
    is_package = (root / "setup.py").is_file() or project.keys() & {"project", "build-system"}
    lines = ["-r requirements.txt"] if (root / "requirements.txt").is_file() else []
    extras = sorted(
        imported.intersection(project.get("project", {}).get("optional-dependencies", ()))
    )
    lines += [shlex.join(["-e", f".[{','.join(extras)}]" if extras else "."])] if is_package else []
    ranked = ((_fitness(name, needs), line) for name, needs, line in _lists(root, project))
    fitness, line = max(ranked, key=lambda each: each[0], default=((), ""))
    return [*lines, *([line] if any(fitness) else []), "pytest pytest-benchmark"]


def _project(file: Path) -> dict[str, Any]:
    try:
        return tomli.loads(read_text(file)) if file.is_file() else {}
    except tomli.TOMLDecodeError as error:
        raise BadInput(f"{file.name} is not valid TOML: {error}") from None


def _lists(root: Path, project: dict[str, Any]) -> Iterator[tuple[str, str, str]]:
    """Each list of requirements: its name, its text, and the line that installs it."""
    for name, needs in project.get("dependency-groups", {}).items():
        yield name, str(needs), shlex.join(["--group", name])
    for name, needs in project.get("project", {}).get("optional-dependencies", {}).items():
        yield name, str(needs), shlex.join(["-e", f".[{name}]"])
    for name, group in project.get("tool", {}).get("poetry", {}).get("group", {}).items():
        yield name, str(group), shlex.join(group.get("dependencies", ()))
    for file in sorted(path for glob in _FILES for path in root.glob(glob)):
        name = file.relative_to(root).as_posix()
        yield name, read_text(file), shlex.join(["-r", name])


def _fitness(name: str, needs: str) -> tuple[bool, ...]:
    has_plugin = "pytest-benchmark" in needs or "pytest-codspeed" in needs
    return has_plugin, "bench" in name, "pytest" in needs and "test" in name, "pytest" in needs

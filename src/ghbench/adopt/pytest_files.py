"""Tests that use pytest-benchmark's fixture."""

import os
import re
import shlex
from collections.abc import Iterator
from pathlib import Path

from ghbench.adopt.draft import Draft

_USES_THE_FIXTURE = re.compile(rb"^\s*(?:async )?def test\w*\([^)]*\bbenchmark\b", re.MULTILINE)
_NOT_THE_PROJECTS = {"node_modules", "site-packages", "third_party", "build"}
_REQUIREMENTS = ("requirements.txt", "requirements-dev.txt", "requirements-test.txt")


def find(root: Path, draft: Draft) -> None:
    if not (files := sorted(_benchmark_files(root))):
        return
    report = "{{ out }}/pytest.json"
    command = f"python -m pytest {shlex.join(files)} --benchmark-only --benchmark-json {report}"
    draft.add("pytest", {"run": command, "results": report})
    draft.install += [f"-r {name}" for name in _REQUIREMENTS if (root / name).is_file()]
    draft.install += ["-e ."] if _is_package(root) else []
    draft.install.append("pytest pytest-benchmark")
    draft.notes.append(f"Found pytest-benchmark in {', '.join(files)}.")


def _benchmark_files(root: Path) -> Iterator[str]:
    for folder, inner, names in os.walk(root):
        inner[:] = [name for name in inner if name[0] != "." and name not in _NOT_THE_PROJECTS]
        for path in (Path(folder, name) for name in names if name.endswith(".py")):
            if path.is_file() and _USES_THE_FIXTURE.search(path.read_bytes()):
                yield path.relative_to(root).as_posix()


def _is_package(root: Path) -> bool:
    settings = root / "pyproject.toml"
    text = settings.read_bytes() if settings.is_file() else b""
    return (root / "setup.py").is_file() or b"[project]" in text or b"[build-system]" in text

"""Tests that use pytest-benchmark's fixture."""

import os
import re
import shlex
from collections.abc import Iterable, Iterator
from pathlib import Path

from ghbench.errors import abridge
from ghbench.scaffold.draft import Draft
from ghbench.scaffold.requirements import install_lines

_USES_THE_FIXTURE = re.compile(rb"^\s*(?:async )?def test\w*\([^)]*\bbenchmark\b", re.MULTILINE)
_CLASS = re.compile(rb"^class (\w+)(\([^)]*\)|):((?:.*\n(?![^\s#)]))*.*)", re.MULTILINE)
_IS_COLLECTED = re.compile(rb"^(?:(?:async )?def test|class Test)", re.MULTILINE)
_NOT_THE_PROJECTS = {"node_modules", "site-packages", "third_party", "build"}
_SETTINGS_FILES = ("pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg")


def find(root: Path, draft: Draft) -> None:
    tests = dict(sorted(_test_files(root)))
    if not (paths := _shortest(root, tests)):
        return
    report = "{{ out }}/pytest.json"
    words = [*paths, *_options(root), "--benchmark-only", "--benchmark-json"]
    command = f"python -m pytest {shlex.join(words)} {report}"
    draft.add("pytest", {"run": command, "results": report, "turns": True})
    code = "\n".join((root / path).read_text(errors="replace") for path in tests if tests[path])
    imported = set(".".join(re.findall(r"^\s*(?:from|import) ([\w.]+)", code, re.M)).split("."))
    draft.install += install_lines(root, imported)
    draft.notes.append(f"Found pytest-benchmark in {abridge(paths)}.")


def _test_files(root: Path) -> Iterator[tuple[Path, bool]]:
    """Each file that pytest finds tests in, with whether it has or inherits a benchmark."""
    sources: dict[Path, bytes] = {}
    for folder, inner, names in os.walk(root):
        inner[:] = [name for name in inner if name[0] != "." and name not in _NOT_THE_PROJECTS]
        paths = (Path(folder, name) for name in names if name.endswith(".py"))
        sources |= {path.relative_to(root): path.read_bytes() for path in paths if path.is_file()}
    mixins = _classes_with_benchmarks(sources.values())
    for path, code in sources.items():
        if _IS_COLLECTED.search(code):
            bases = b" ".join(bases for _, bases, _ in _CLASS.findall(code))
            inherits = not mixins.isdisjoint(re.findall(rb"\w+", bases))
            yield path, inherits or bool(_USES_THE_FIXTURE.search(code))


def _classes_with_benchmarks(sources: Iterable[bytes]) -> set[bytes]:
    classes = [found for code in sources for found in _CLASS.findall(code)]
    found = {name for name, _, body in classes if _USES_THE_FIXTURE.search(body)}
    while (
        heirs := {n for n, bases, _ in classes if found & set(re.findall(rb"\w+", bases))} - found
    ):
        found |= heirs
    return found


def _shortest(root: Path, tests: dict[Path, bool]) -> list[str]:
    """The paths to test: a folder if most of its files are benchmarks that pytest finds by name."""

    def place(file: Path) -> Path:
        beside = {path: is_one for path, is_one in tests.items() if file.parent in path.parents}
        own = [path.name for path, is_one in beside.items() if is_one]
        is_found = all(name.startswith("test_") or name.endswith("_test.py") for name in own)
        is_folder = file.parent.name and is_found and len(own) > max(1, len(beside) / 2)
        return file.parent if is_folder else file

    places = dict.fromkeys(place(file) for file, is_benchmark in tests.items() if is_benchmark)
    return [path.as_posix() for path in places if places.keys().isdisjoint(path.parents)]


def _options(root: Path) -> list[str]:
    """Options to drop `addopts`, which often switch benchmarks off, or add coverage or workers."""
    files = (root / name for name in _SETTINGS_FILES)
    text = "".join(file.read_text(errors="replace") for file in files if file.is_file())
    if "addopts" not in text:
        return []
    modes = re.findall(r"--import-mode\W+(\w+)", text)
    return ["-o", "addopts=", *(f"--import-mode={mode}" for mode in modes[:1])]

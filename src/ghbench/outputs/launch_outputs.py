"""The outputs of one launch, on disk. Each file goes when the last reference to it does."""

import contextlib
import json
import math
import secrets
import shutil
import weakref
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np

from ghbench.errors import BadInput
from ghbench.helper import protocol
from ghbench.helper.protocol import BYTES, TEXT
from ghbench.helper.tensors import SOLE_OUTPUT
from ghbench.masking import Mask
from ghbench.model.base import slug
from ghbench.outputs.tensor_files import DAMAGE, SUFFIXES, Tensor, opened, write_safetensors


class Key(NamedTuple):
    name: str
    params: str = "{}"  # as JSON
    is_unasked: bool = False  # a test's function returned it


class Kept:
    """A place for a file in `folder`."""

    def __init__(self, folder: Path, suffix: str = ""):
        folder.mkdir(exist_ok=True)
        self.path = folder / f"{secrets.token_hex(8)}{suffix}"
        weakref.finalize(self, self.path.unlink, True)


@dataclass
class Stretch:
    """Steps of one part that follow each other, and have one dtype and shape."""

    step: int
    count: int
    dtype: str
    first: Tensor

    @property
    def is_tensor(self) -> bool:
        return self.dtype not in (TEXT, BYTES)

    @property
    def step_bytes(self) -> int:
        return math.prod(self.first.shape) * self.first.dtype.itemsize

    def steps(self, start: int, count: int) -> Tensor:
        """So many steps as one tensor, with the steps along its first axis."""

        def placed() -> IO[bytes]:
            file = self.first.open()
            if start > self.step:
                file.seek((start - self.step) * self.step_bytes, 1)
            return file

        return Tensor(self.first.dtype, (count, *self.first.shape), placed, self.first.is_fortran)


Parts = Mapping[str, list[Stretch]]


@dataclass
class OutputFile:
    """A file that `outputs` names."""

    file: Kept
    steps: int = 1

    @contextlib.contextmanager
    def parts(self) -> Iterator[Parts]:
        with contextlib.ExitStack() as stack:
            found, path = {}, self.file.path
            with contextlib.suppress(*DAMAGE):  # what is no tensor is compared as bytes
                found = stack.enter_context(opened(path)) if path.suffix in SUFFIXES else {}
            parts = {
                f".{name}" * (name != SOLE_OUTPUT): [Stretch(0, 1, tensor.dtype.name, tensor)]
                for name, tensor in found.items()
            }
            yield parts or {"": [_Reader(stack).stretch(path, _Run(0, BYTES, (_size(path),), 0))]}


@dataclass
class _Run:
    step: int
    dtype: str
    shape: tuple[int, ...]
    offset: int
    count: int = 1

    @property
    def numbers(self) -> np.dtype[np.generic]:
        return np.dtype("uint8" if self.dtype in (TEXT, BYTES) else self.dtype)

    def takes(self, step: int, dtype: str, shape: tuple[int, ...], offset: int) -> bool:
        end = self.offset + self.count * math.prod(self.shape) * self.numbers.itemsize
        return (step, dtype, shape, offset) == (self.step + self.count, self.dtype, self.shape, end)


@dataclass
class CheckedValue:
    """What the calls of `ghbench.check` with one name gave."""

    steps: int = 0
    files: dict[str, Kept] = field(default_factory=dict)
    runs: dict[str, list[_Run]] = field(default_factory=lambda: defaultdict(list))

    @contextlib.contextmanager
    def parts(self) -> Iterator[Parts]:
        with contextlib.ExitStack() as stack:
            reader = _Reader(stack)
            yield {
                part: [reader.stretch(self.files[part].path, run) for run in runs]
                for part, runs in self.runs.items()
            }


class _Reader:
    """Keeps one file open at a time, since an output may have thousands."""

    def __init__(self, stack: contextlib.ExitStack):
        self._open = stack.enter_context(contextlib.ExitStack())
        self._file: IO[bytes] | None = None

    def stretch(self, path: Path, run: _Run) -> Stretch:
        def placed() -> IO[bytes]:
            if not (self._file and self._file.name == str(path)):
                self._open.close()
                self._file = self._open.enter_context(path.open("rb"))
            self._file.seek(run.offset)
            return self._file

        return Stretch(run.step, run.count, run.dtype, Tensor(run.numbers, run.shape, placed))


Output = OutputFile | CheckedValue


def write_to(stem: Path, output: Output) -> None:
    """Writes it as files that other programs read, with names that start with `stem`."""
    stem.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(output, OutputFile):
        path = output.file.path
        (shutil.copyfile if path.suffix in SUFFIXES else Mask().copy)(
            path, Path(f"{stem}{path.suffix}")
        )
        return
    with output.parts() as parts:
        tensors = {}
        for part, stretches in parts.items():
            if not all(each.is_tensor for each in stretches):
                Mask().copy(output.files[part].path, Path(f"{stem}{slug(part)}.txt"))
                continue
            for each in stretches:
                name = SOLE_OUTPUT + part + f" from step {each.step}" * (len(stretches) > 1)
                tensors[name] = (
                    each.steps(each.step, each.count) if output.steps > 1 else each.first
                )
        if tensors:
            write_safetensors(Path(f"{stem}.safetensors"), tensors)


def collect(
    checks: Path, files: Mapping[str, Path], folder: Path
) -> tuple[dict[Key, Output], float]:
    """Takes what `ghbench.check` wrote to `checks`, and copies of `files`, into `folder`.

    Returns the outputs, and the seconds that saving them added to the launch.
    """
    everything = [*checks.iterdir(), *files.values()]
    too_large = sum(map(_size, everything)) > protocol.MOST_OUTPUT_BYTES
    if too_large or len(everything) > protocol.MOST_PARTS + 1:
        raise BadInput(protocol.TOO_MUCH)
    values, seconds = _checked(checks / protocol.CALLS)
    found: dict[Key, Output] = {}
    for key, value in values.items():
        for part in value.runs:
            value.files[part] = Kept(folder)
            shutil.move(checks / protocol.part_file(key, part), value.files[part].path)
        name, params, is_test = json.loads(key)
        found[Key(name, json.dumps(params), is_test)] = value
    for name, path in files.items():
        if Key(name) in found:
            raise BadInput(f"a file and a checked value are both named '{name}'. Rename one")
        found[Key(name)] = own = OutputFile(Kept(folder, path.suffix))
        shutil.copyfile(path, own.file.path)
    return found, seconds


def _checked(calls: Path) -> tuple[dict[str, CheckedValue], float]:
    values, seconds = defaultdict[str, CheckedValue](CheckedValue), Counter[str]()
    with calls.open("rb") as lines:
        for line in (line for line in lines if line.endswith(b"\n")):
            if isinstance(said := json.loads(line), str):
                raise BadInput(said)
            key, thread, spent, placed = said
            value = values[key]
            for part, dtype, shape, offset in placed:
                runs, place = value.runs[part], (value.steps, dtype, tuple(shape), offset)
                if runs and runs[-1].takes(*place):
                    runs[-1].count += 1
                else:
                    runs.append(_Run(*place))
            value.steps += 1
            seconds[thread] += spent
    return values, max(seconds.values(), default=0)


def _size(path: Path) -> int:
    return path.stat().st_size

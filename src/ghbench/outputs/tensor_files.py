"""Finds the tensors in a safetensors, .npy or .npz file without loading them. Never unpickles."""

import contextlib
import json
import math
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from tokenize import TokenError
from typing import IO, Any

import ml_dtypes  # noqa: F401  (it teaches NumPy the names bfloat16 and float8_*)
import numpy as np
from numpy.typing import NDArray

from ghbench.errors import BadInput
from ghbench.helper.tensors import CODES, COMPLEX128, SOLE_OUTPUT, header_of

# What reading a damaged or foreign file can raise.
DAMAGE = (
    *(BadInput, OSError, EOFError, ValueError, LookupError, TypeError, AttributeError),
    *(zipfile.BadZipFile, zlib.error, RuntimeError, TokenError, SyntaxError),
)
SUFFIXES = (".safetensors", ".npz", ".npy")
_DTYPES = {code: name for name, code in CODES.items()}
_LONGEST_HEADER = 100_000_000  # the format's own limit
_MOST_DIMENSIONS = 32


@dataclass
class Tensor:
    dtype: np.dtype[Any]
    shape: tuple[int, ...]
    # The file, placed at the tensor's first byte.
    open: Callable[[], IO[bytes]]
    is_fortran: bool = False

    def chunks(self, length: int) -> Iterator[NDArray[Any]]:
        """The values in chunks, in C order. Each chunk overwrites the one before."""
        file, size = self.open(), math.prod(self.shape)
        if self.is_fortran:  # its order can only be changed in memory
            whole = np.frombuffer(file.read(size * self.dtype.itemsize), self.dtype)
            flat = whole.reshape(self.shape, order="F").ravel().astype(self.native)
            yield from (flat[start : start + length] for start in range(0, size, length))
            return
        buffer = np.empty(min(length, size), self.dtype)
        for start in range(0, size, length):
            chunk = buffer[: size - start]
            if file.readinto(chunk.view(np.uint8)) < chunk.nbytes:  # type: ignore[attr-defined]
                raise BadInput("it is cut off")
            yield chunk.astype(self.native, copy=False)

    @property
    def native(self) -> np.dtype[Any]:
        return self.dtype if self.dtype.isnative else self.dtype.newbyteorder("=")


@contextlib.contextmanager
def opened(path: Path, offset: int = 0, size: int | None = None) -> Iterator[dict[str, Tensor]]:
    """Opens a file's tensors. With a size, those of the safetensors file at `offset` in `path`."""
    if size is None and path.suffix not in SUFFIXES:
        raise BadInput("it is a pickle, which is never loaded. Save it as safetensors or .npz")
    with path.open("rb") as file:
        if offset + (size or 0) > (whole := path.stat().st_size):
            raise BadInput("it is cut off")
        if path.suffix == ".npy":
            yield {SOLE_OUTPUT: _npy(lambda: _at(file, 0), whole)}
        elif path.suffix == ".npz":
            with zipfile.ZipFile(file) as archive:
                yield {
                    m.filename.removesuffix(".npy"): _member(archive, m) for m in archive.infolist()
                }
        else:
            yield _safetensors(file, offset, whole if size is None else size)


def write_safetensors(path: Path, tensors: Mapping[str, Tensor]) -> None:
    layout = (
        (name, each.dtype.name, each.shape, math.prod(each.shape) * each.dtype.itemsize)
        for name, each in tensors.items()
    )
    with path.open("wb") as file:
        file.write(header_of(layout))
        file.writelines(chunk.tobytes() for t in tensors.values() for chunk in t.chunks(1 << 16))


def _at(file: IO[bytes], position: int) -> IO[bytes]:
    file.seek(position)
    return file


def _member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Tensor:
    return _npy(lambda: archive.open(member), member.file_size)


def _npy(start: Callable[[], IO[bytes]], size: int) -> Tensor:
    npy: Any = np.lib.format  # which older releases leave untyped
    file = start()
    is_old = npy.read_magic(file) == (1, 0)
    shape, is_fortran, dtype = (npy.read_array_header_1_0 if is_old else npy.read_array_header_2_0)(
        file
    )
    if dtype.hasobject:
        raise BadInput("it holds Python objects, which are never unpickled")
    if dtype.name not in (*CODES, COMPLEX128):
        raise BadInput(f"it holds {dtype}, which is no number. Save bfloat16 as safetensors")
    header = file.tell()
    _check_size(dtype, shape, size - header)
    return Tensor(dtype, shape, lambda: _at(start(), header), is_fortran)


def _safetensors(file: IO[bytes], start: int, size: int) -> dict[str, Tensor]:
    length = int.from_bytes(_at(file, start).read(8), "little")
    if not 0 < length <= min(size - 8, _LONGEST_HEADER):
        raise BadInput("it is cut off, or no safetensors file")
    header = json.loads(file.read(length))
    pairs = json.loads((header.pop("__metadata__", None) or {}).get(COMPLEX128, "[]"))

    def tensor(name: str, entry: dict[str, Any]) -> Tensor:
        if entry["dtype"] not in _DTYPES:
            raise BadInput(f"'{name}' has the unknown dtype {entry['dtype']}")
        dtype, shape = np.dtype(_DTYPES[entry["dtype"]]), tuple(entry["shape"])
        if name in pairs:
            dtype, shape = np.dtype(COMPLEX128), shape[:-1]
        first, end = entry["data_offsets"]
        _check_size(dtype, shape, min(end, size - 8 - length) - first if first >= 0 else -1)
        return Tensor(dtype, shape, lambda: _at(file, start + 8 + length + first))

    return {name: tensor(name, entry) for name, entry in header.items()}


def _check_size(dtype: np.dtype[Any], shape: tuple[int, ...], available: int) -> None:
    if len(shape) > _MOST_DIMENSIONS or not all(type(each) is int and each >= 0 for each in shape):
        raise BadInput("its header holds no valid shape")
    if (claimed := math.prod(shape) * dtype.itemsize) > available:
        raise BadInput(
            f"its header claims {claimed:,} bytes and it has {available:,}: it is cut off"
        )

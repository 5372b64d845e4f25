"""Any framework's tensors, nested in lists and dicts, as a safetensors file."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

# NumPy's and ml_dtypes' names, and those of the format.
CODES = {
    "bool": "BOOL",
    **{f"int{bits}": f"I{bits}" for bits in (8, 16, 32, 64)},
    **{f"uint{bits}": f"U{bits}" for bits in (8, 16, 32, 64)},
    **{f"float{bits}": f"F{bits}" for bits in (16, 32, 64)},
    "bfloat16": "BF16",
    "float8_e4m3fn": "F8_E4M3",
    "float8_e5m2": "F8_E5M2",
    "float8_e4m3fnuz": "F8_E4M3FNUZ",
    "float8_e5m2fnuz": "F8_E5M2FNUZ",
    "float8_e8m0fnu": "F8_E8M0",
    "complex64": "C64",
}
# The format lacks it, so it is stored as pairs of float64, and listed under this key.
COMPLEX128 = "complex128"
SOLE_OUTPUT = "output"


class Plain(NamedTuple):
    """Any framework's tensor. `array` holds the bits, as integers where NumPy lacks the dtype."""

    dtype: str
    array: NDArray[Any]

    @property
    def raw(self) -> memoryview:
        little = self.array.astype(self.array.dtype.newbyteorder("<"), copy=False)
        return np.ascontiguousarray(little).reshape(-1).view(np.uint8).data


def save(path: str | os.PathLike[str], outputs: object) -> None:
    """Writes one case. `ghbench outputs compare` takes a folder of NAME.safetensors files."""
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    with Path(path).open("wb") as file:
        file.writelines(encode(outputs))


def encode(outputs: object) -> list[bytes | memoryview]:
    """The safetensors file of these outputs, in pieces."""
    tensors = list(flattened(outputs, "" if isinstance(outputs, Mapping) else SOLE_OUTPUT))
    if not tensors:
        raise ValueError("there is no tensor to record. Return the outputs, as in {'y': y}")
    layout = [(name, each.dtype, each.array.shape, each.array.nbytes) for name, each in tensors]
    return [header_of(layout), *(each.raw for _, each in tensors)]


def header_of(layout: Iterable[tuple[str, str, tuple[int, ...], int]]) -> bytes:
    """The start of a safetensors file, from each tensor's name, dtype, shape and bytes."""
    header: dict[str, Any] = {}
    pairs, end = [], 0
    for name, dtype, shape, size in layout:
        if name in header or name == "__metadata__":
            raise ValueError(f"the name '{name}' is taken. Rename that output")
        if dtype == COMPLEX128:
            pairs.append(name)
            shape = (*shape, 2)
        code = CODES.get(dtype, "F64")
        header[name] = {"dtype": code, "shape": shape, "data_offsets": [end, end + size]}
        end += size
    if pairs:
        header["__metadata__"] = {COMPLEX128: json.dumps(pairs)}
    text = json.dumps(header, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 8)
    return len(text).to_bytes(8, "little") + text


def flattened(value: Any, name: str) -> Iterator[tuple[str, Plain]]:
    """Each nested tensor, named like `grads.x` or `output[0]`. Skips None (an unused gradient)."""
    if isinstance(value, Mapping):
        for key, item in value.items():
            yield from flattened(item, f"{name}.{key}" if name else str(key))
    elif isinstance(value, (list, tuple)):
        for index, item in enumerate(value):
            yield from flattened(item, f"{name}[{index}]")
    elif value is not None:
        tensor = _plain(value)
        if tensor.dtype not in (*CODES, COMPLEX128):
            kind = type(value).__name__ + (f" of {tensor.dtype}" if hasattr(value, "dtype") else "")
            raise TypeError(f"'{name}' is a {kind}, and only numbers can be recorded")
        yield name, tensor


def _plain(value: Any) -> Plain:
    frameworks = {kind.__module__.partition(".")[0] for kind in type(value).__mro__}
    dtype = str(getattr(value, "dtype", "")).rpartition(".")[2].lower()
    if "torch" in frameworks and dtype:
        import torch

        tensor = value.detach().cpu()
        tensor = (tensor if tensor.layout == torch.strided else tensor.to_dense()).resolve_conj()
        if dtype.startswith(("bfloat", "float8")):
            tensor = tensor.view(torch.int16 if dtype == "bfloat16" else torch.uint8)
        return Plain(dtype, tensor.resolve_neg().numpy())
    if "paddle" in frameworks and dtype:
        array = (value.to_dense() if value.is_sparse() else value).numpy()
        return Plain(dtype if dtype.startswith(("bfloat", "float8")) else array.dtype.name, array)
    array = np.asarray(value.get() if "cupy" in frameworks else value)
    return Plain(array.dtype.name, array)

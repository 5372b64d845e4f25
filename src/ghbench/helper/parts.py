"""Takes a checked value apart. Numbers and texts need no NumPy."""

from __future__ import annotations

import array
import contextlib
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any, NamedTuple

from .protocol import BYTES, TEXT

_MOST_LOOSE = 100  # numbers and texts that are compared one by one, and not as two parts
_MOST_LEAVES = 1_000_000
_PLAIN = (str, int, float)


class Part(NamedTuple):
    path: str  # as in `.grads[0]`
    dtype: str
    shape: tuple[int, ...]
    content: bytes | memoryview


def parts_of(value: object, name: str) -> list[Part]:
    leaves = list(islice(_leaves(value, ""), _MOST_LEAVES + 1))
    if len(leaves) > _MOST_LEAVES:
        raise ValueError(f"'{name}' has over {_MOST_LEAVES:,} items. Give it as a tensor")
    plain = [leaf for leaf in leaves if isinstance(leaf[1], _PLAIN)]
    if len(plain) > _MOST_LOOSE:
        leaves = [*(leaf for leaf in leaves if not isinstance(leaf[1], _PLAIN)), *_folded(plain)]
    by_path: dict[str, Any] = {}
    for path, leaf in leaves:
        while path in by_path:  # as with the key "a.b" beside "b" under "a"
            path += "'"
        by_path[path] = leaf
    return [_part(path, leaf, name) for path, leaf in by_path.items()]


def _leaves(value: Any, path: str) -> Iterator[tuple[str, Any]]:
    if isinstance(value, Mapping) and value:
        # A key's type is part of its path, so that 1 and "1" stay apart.
        steps = {f".{key}" if isinstance(key, str) else f"[{key!r}]": key for key in value}
        for step in sorted(steps):
            yield from _leaves(value[steps[step]], path + step)
    elif isinstance(value, (list, tuple)) and value:
        if (numbers := _as_array(value)) is not None:
            yield path, numbers
        else:
            for index, item in enumerate(value):
                yield from _leaves(item, f"{path}[{index}]")
    else:
        yield path, "" if value is None or isinstance(value, (Mapping, list, tuple)) else value


def _as_array(items: Any) -> array.array[Any] | None:
    kinds = set(map(type, items))
    for kind, code in ((int, "q"), (float, "d")):  # never both, since an integer has no tolerance
        if all(issubclass(each, kind) for each in kinds):
            with contextlib.suppress(OverflowError):
                return array.array(code, items)
    return None


def _folded(leaves: list[tuple[str, Any]]) -> Iterator[tuple[str, Any]]:
    """All floats as one tensor, so that they keep their tolerance, and the rest as one text."""
    yield "", "".join(f"{p}: {'a float' if isinstance(v, float) else repr(v)}\n" for p, v in leaves)
    if floats := [value for _, value in leaves if isinstance(value, float)]:
        yield " (its floats)", array.array("d", floats)


def _part(path: str, value: Any, name: str) -> Part:
    numbers = value if isinstance(value, array.array) else _as_array([value])
    if numbers is not None and numbers.typecode in "dq":
        shape = (len(numbers),) if numbers is value else ()
        return Part(path, "float" if numbers.typecode == "d" else "int", shape, numbers.tobytes())
    if isinstance(value, _PLAIN):
        text = str(value).encode(errors="backslashreplace")
        return Part(path, TEXT, (len(text),), text)
    if isinstance(value, (bytes, bytearray)):
        return Part(path, BYTES, (len(value),), bytes(value))
    if not (hasattr(value, "dtype") and hasattr(value, "shape")):
        raise TypeError(
            f"'{name}{path}' is a {type(value).__name__}. Only tensors, numbers and texts can be "
            "checked, also in lists and dicts"
        )
    if getattr(value.dtype, "kind", "") in ("U", "S"):
        return _part(path, "\n".join(map(str, value.flat)), name)
    from .tensors import flattened

    [(_, tensor)] = flattened(value, name + path)
    return Part(path, tensor.dtype, tensor.array.shape, tensor.raw)

"""What the user's function is given."""

from __future__ import annotations

import hashlib
import json
import random
import sys
from collections.abc import Mapping, Sequence
from typing import Any, NoReturn, TypeVar

import numpy as np
from numpy.typing import NDArray

from .tensors import flattened

T = TypeVar("T")


class Skipped(BaseException):
    """A skip of the case. It is no Exception, so that the user's own handlers let it pass."""


class Case:
    """One case to record. `name` is its line, and `params` its matrix values if from a suite."""

    def __init__(self, name: str, seed: int = 0, params: Mapping[str, Any] | None = None):
        self.name, self.params, self._seed = name, dict(params or {}), seed
        self.input_hashes: dict[str, str] = {}

    def seed_for(self, purpose: str = "") -> int:
        """A seed that depends on nothing but the run's seed, the case and the purpose."""
        key = json.dumps([self._seed, self.name, purpose]).encode()
        return int.from_bytes(hashlib.sha256(key).digest()[:4], "little")

    def input(
        self,
        name: str,
        shape: int | Sequence[int] = (),
        dtype: Any = "float32",
        low: float = -1,
        high: float = 1,
    ) -> NDArray[Any]:
        """Uniform values from `low` to `high`. bfloat16 comes as float32 that fits it exactly."""
        # Not a Generator, whose streams may change with NumPy's version.
        dice = np.random.RandomState(self.seed_for(name))
        if str(dtype) == "bfloat16":
            bits = np.asarray(dice.uniform(low, high, shape), np.float32).view(np.uint32)
            return self.track(name, np.asarray(bits & np.uint32(0xFFFF0000)).view(np.float32))
        kind = np.dtype(dtype).kind
        values: Any
        if kind in "biu":
            least, most = (0, 1) if kind == "b" else (max(low, 0) if kind == "u" else low, high)
            values = dice.randint(int(least), int(most) + 1, shape, np.int64)
        else:
            values = dice.uniform(low, high, shape)
            values = values + 1j * dice.uniform(low, high, shape) if kind == "c" else values
        return self.track(name, np.asarray(values).astype(dtype))

    def track(self, name: str, inputs: T) -> T:
        """Hashes inputs that you make yourself, so that differing inputs are reported as such."""
        for path, tensor in flattened(inputs, name):
            content = hashlib.sha256(f"{tensor.dtype} {tensor.array.shape}".encode())
            content.update(self.input_hashes.get(path, "").encode())
            content.update(tensor.raw)
            self.input_hashes[path] = content.hexdigest()[:16]
        return inputs

    def skip(self, reason: str) -> NoReturn:
        raise Skipped(reason)


def seed_global_generators(case: Case) -> None:
    seed = case.seed_for("global generators")
    random.seed(seed)
    np.random.seed(seed)
    for framework, function in (("torch", "manual_seed"), ("paddle", "seed")):
        if framework in sys.modules:
            getattr(sys.modules[framework], function)(seed)

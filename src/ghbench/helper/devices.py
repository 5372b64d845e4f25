"""Waits for the devices of the frameworks that the program has loaded. It imports none of them."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    Wait = Callable[[], object]


def device_waits() -> list[Wait]:
    """One call for each device in use, which returns when its queued work is done."""
    finders = {"torch": _torch, "jax": _jax, "cupy": _cupy}
    loaded = ((find, sys.modules[name]) for name, find in finders.items() if name in sys.modules)
    return [wait for find, module in loaded for wait in find(module)]


def _torch(torch: Any) -> Iterator[Wait]:
    for kind in ("cuda", "xpu", "npu"):  # `cuda` is ROCm too
        backend = getattr(torch, kind, None)
        if backend and backend.is_initialized():
            for index in range(backend.device_count()):
                # To wait for an unused GPU would make a context on it.
                if kind != "cuda" or torch._C._cuda_hasPrimaryContext(index):
                    yield functools.partial(backend.synchronize, index)


def _jax(jax: Any) -> Iterator[Wait]:
    bridge = sys.modules.get("jax._src.xla_bridge")
    if bridge and bridge.backends_are_initialized():
        yield from (_jax_barrier(jax, device) for device in jax.local_devices())


@functools.lru_cache(maxsize=None)  # noqa: UP033
def _jax_barrier(jax: Any, device: Any) -> Wait:
    """JAX can only wait for an array. A device runs in order, so a new one comes last."""
    with jax.transfer_guard("allow"):
        zero, add_one = jax.device_put(0, device), jax.jit(lambda number: number + 1)
        add_one(zero)
    return lambda: add_one(zero).block_until_ready()


def _cupy(cupy: Any) -> Iterator[Wait]:
    if cupy.cuda.is_available():
        yield cupy.cuda.runtime.deviceSynchronize

"""Waits for the devices of the frameworks that the program has loaded. It imports none of them."""

from __future__ import annotations

import contextlib
import functools
import os
import sys
import threading
from collections.abc import Callable
from time import perf_counter
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    # Returns when all queued work is done, with the seconds that it spent after that.
    Wait = Callable[[], float | None]


def device_waits() -> list[Wait]:
    """A wait for each framework. It looks for devices anew, since any step may be a first use."""
    makers = {"torch": _torch, "cupy": _cupy, "jax": _Jax}
    return [_made(make, name) for name, make in makers.items() if sys.modules.get(name)]


@functools.lru_cache(maxsize=None)  # noqa: UP033
def _made(make: Callable[[Any], Wait], name: str) -> Wait:
    return make(sys.modules[name])


def _torch(torch: Any) -> Wait:
    def wait() -> None:
        for kind in ("cuda", "xpu", "npu"):  # `cuda` is ROCm too
            backend = vars(torch).get(kind)
            if backend and backend.is_initialized():
                for index in range(backend.device_count()):
                    # To wait for an unused GPU would make a context on it.
                    if kind != "cuda" or torch._C._cuda_hasPrimaryContext(index):
                        backend.synchronize(index)

    return wait


def _cupy(cupy: Any) -> Wait:
    """CuPy cannot say which devices it uses without making a context on each. The driver can."""
    import ctypes

    @functools.lru_cache(maxsize=None)  # noqa: UP033
    def loaded_driver() -> Any:
        return ctypes.CDLL("libcuda.so.1", os.RTLD_NOLOAD)

    def wait() -> None:
        try:
            driver = loaded_driver()
        except OSError:  # under ROCm, or before the first use
            if cupy.cuda.runtime.is_hip:
                cupy.cuda.runtime.deviceSynchronize()
            return
        count, flags, is_active = (ctypes.pointer(ctypes.c_int()) for _ in range(3))
        context = ctypes.pointer(ctypes.c_void_p())
        for device in range(0 if driver.cuDeviceGetCount(count) else count[0]):
            if not driver.cuDevicePrimaryCtxGetState(device, flags, is_active) and is_active[0]:
                driver.cuDevicePrimaryCtxRetain(context, device)
                driver.cuCtxPushCurrent_v2(context.contents)
                driver.cuCtxSynchronize()
                driver.cuCtxPopCurrent_v2(context)
                driver.cuDevicePrimaryCtxRelease_v2(device)

    return wait


class _Jax:
    """JAX can only wait for an array. A device computes in order, so a new one comes last."""

    def __init__(self, jax: Any):
        self._jax = jax
        self._used: list[Any] = []
        self._barriers: list[Callable[[], Any]] = []

    def __call__(self) -> float:
        jax, bridge = self._jax, sys.modules.get("jax._src.xla_bridge")
        if not (bridge and bridge.backends_are_initialized()):
            return 0
        # The first array on a GPU reserves most of its memory, so an unused one is left alone.
        unused = (each for each in jax.local_devices() if each not in self._used)
        if new := [d for d in unused if (d.memory_stats() or {}).get("peak_bytes_in_use", 1)]:
            self._used += new
            # A new thread is outside the program's mesh, and any function that it traces.
            compiling = threading.Thread(target=self._compile)
            compiling.start()
            compiling.join()
        with jax.transfer_guard("allow"):
            for last in [barrier() for barrier in self._barriers]:
                last.block_until_ready()
        # Copies have an order of their own. The search for one is no part of the step.
        idle = perf_counter()
        with contextlib.suppress(RuntimeError):  # another thread has deleted the array
            if copies := [array for array in jax.live_arrays() if not array.is_ready()]:
                jax.block_until_ready(copies)
                return 0
        return perf_counter() - idle

    def _compile(self) -> None:
        jax, zero, sharding = self._jax, sys.modules["numpy"].int32(0), self._jax.sharding
        places = [sharding.SingleDeviceSharding(device) for device in self._used]
        if len(places) > 1:  # on the CPU, work on several devices has an order of its own
            mesh = sharding.Mesh(self._used, ("all",))
            places.append(sharding.NamedSharding(mesh, sharding.PartitionSpec()))
        adders = (jax.jit(lambda n: n + 1, in_shardings=at, out_shardings=at) for at in places)
        self._barriers = [functools.partial(each.lower(zero).compile(), zero) for each in adders]

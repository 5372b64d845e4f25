"""Works on the first visible NVIDIA GPU, through the driver alone.

With no argument, it fills 1 GiB for four seconds. With `steps`, it marks steps of as many fills as
the file `fills` says. With `greedy`, it also takes over half of the memory.
"""

import ctypes
import os
import sys
import time
import uuid
from pathlib import Path

cuda = ctypes.CDLL("libcuda.so.1")
context, memory, name = ctypes.c_void_p(), ctypes.c_uint64(), ctypes.create_string_buffer(16)
size, total = ctypes.c_size_t(2**30), ctypes.c_size_t()
assert cuda.cuInit(0) == 0
assert cuda.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0) == 0
assert cuda.cuCtxSetCurrent(context) == 0
assert cuda.cuDeviceTotalMem_v2(ctypes.byref(total), 0) == 0
wanted = ctypes.c_size_t(total.value * 6 // 10) if "greedy" in sys.argv else size
assert cuda.cuMemAlloc_v2(ctypes.byref(memory), wanted) == 0
assert cuda.cuDeviceGetUuid_v2(name, 0) == 0
print(uuid.UUID(bytes=name.raw), os.getpid(), flush=True)


def fill(times):
    for _ in range(times):
        assert cuda.cuMemsetD8_v2(memory, 1, size) == 0
    assert cuda.cuCtxSynchronize() == 0


if "steps" in sys.argv:
    import ghbench

    fills = int(Path("fills").read_text())
    for _ in range(30):
        with ghbench.timed("fill"):
            fill(fills)
else:
    until = time.monotonic() + float(os.environ.get("SECONDS_TO_HOLD", "4"))
    while time.monotonic() < until:
        fill(1)

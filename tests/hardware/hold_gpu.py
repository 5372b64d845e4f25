"""Fills 1 GiB of the first visible NVIDIA GPU for four seconds, through the driver alone."""

import ctypes
import time
import uuid

cuda = ctypes.CDLL("libcuda.so.1")
context, memory, name = ctypes.c_void_p(), ctypes.c_uint64(), ctypes.create_string_buffer(16)
size = ctypes.c_size_t(2**30)
assert cuda.cuInit(0) == 0
assert cuda.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0) == 0
assert cuda.cuCtxSetCurrent(context) == 0
assert cuda.cuMemAlloc_v2(ctypes.byref(memory), size) == 0
assert cuda.cuDeviceGetUuid_v2(name, 0) == 0
print(uuid.UUID(bytes=name.raw), flush=True)
until = time.monotonic() + 4
while time.monotonic() < until:
    assert cuda.cuMemsetD8_v2(memory, 1, size) == cuda.cuCtxSynchronize() == 0

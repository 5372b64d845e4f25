"""Times each kind of asynchronous work twice: as `left` in its queue, and as `awaited`.

Its argument is the framework. If ghbench waits as it should, the two take equally long.
"""

import sys

import ghbench


def torch_work():
    import torch

    last = torch.device("cuda", torch.cuda.device_count() - 1)
    matrix, stream = torch.ones(4096, 4096, device=last), torch.cuda.Stream(last)
    batch = torch.ones(2**26, pin_memory=True)

    def on_a_stream():
        with torch.cuda.stream(stream):
            return matrix @ matrix

    work = {"kernel": lambda: matrix @ matrix, "stream": on_a_stream}
    work["copy"] = lambda: batch.to(last, non_blocking=True)
    return work, lambda _: torch.cuda.synchronize(last)


def cupy_work():
    import cupy

    with (last := cupy.cuda.Device(cupy.cuda.runtime.getDeviceCount() - 1)):
        matrix, stream = cupy.ones((4096, 4096), "f"), cupy.cuda.Stream(non_blocking=True)

    def on(stream):
        with last, stream:
            return matrix @ matrix

    work = {"kernel": lambda: on(cupy.cuda.Stream.null), "stream": lambda: on(stream)}
    return work, lambda _: last.synchronize()


def jax_work():
    import jax
    import numpy

    size = 600 if jax.default_backend() == "cpu" else 8192
    batch = numpy.ones(20_000_001, "float32")[1:]  # unaligned, so that even the CPU must copy it
    copies = jax.sharding.SingleDeviceSharding(jax.devices()[-1])
    jax.set_mesh(jax.make_mesh((jax.device_count(),), ("data",)))
    matrix, square = jax.numpy.ones((size, size)), jax.jit(lambda each: each @ each)

    def dropped(wait=False):
        return square(matrix) if wait else square(matrix) is None

    work = {"kernel": lambda: square(matrix), "copy": lambda: jax.device_put(batch, copies)}
    work["dropped"] = lambda: dropped(wait=is_awaited)
    return work, jax.block_until_ready


kinds, wait = globals()[f"{sys.argv[1]}_work"]()
for kind, start in kinds.items():
    for _ in range(10):
        for is_awaited in (False, True):
            with ghbench.timed("awaited" if is_awaited else "left", kind=kind):
                result = start()
                if is_awaited:
                    wait(result)
            wait(result)
            del result

"""A step ends when the devices are idle: with the real JAX on the CPU, and a stand-in for CUDA."""

import subprocess

import pytest
from rig.tools import tools
from support import ROOT
from waits import shares_waited_for

pytestmark = pytest.mark.slow

CUPY = """
import ctypes, sys, types, ghbench
runtime = types.SimpleNamespace(is_hip=False)
sys.modules["cupy"] = types.SimpleNamespace(cuda=types.SimpleNamespace(runtime=runtime))
with ghbench.timed("before the driver is loaded"): pass
driver = ctypes.CDLL("./libcuda.so.1")
contexts, queued = ((ctypes.c_int * 3).in_dll(driver, name) for name in ("contexts", "queued"))
ctypes.c_int.in_dll(driver, "is_initialised").value = 1
for device in (2, 2, 1):
    with ghbench.timed("step"):
        contexts[device] = queued[device] = 1
    assert not any(queued)
assert (list(contexts), ctypes.c_int.in_dll(driver, "depth").value) == ([0, 1, 1], 0)
"""


def test_jax_is_waited_for_under_a_mesh(tmp_path):
    env = {"XLA_FLAGS": "--xla_force_host_platform_device_count=2", "JAX_PLATFORMS": "cpu"}
    shares = shares_waited_for(tools() / "frameworks/bin/python", "jax", tmp_path, env=env)
    assert shares.keys() == {"kernel", "copy", "dropped"}
    assert min(shares.values()) > 0.2  # without a wait, it would be about 0.01


def test_cupy_is_waited_for_on_each_device_that_it_uses_and_on_no_other(ghbench, tmp_path):
    library = ["-shared", "-fPIC", "-Wl,-soname,libcuda.so.1", "-o", tmp_path / "libcuda.so.1"]
    subprocess.run(["gcc", *library, ROOT / "tests/rig/cuda.c"], check=True)
    (tmp_path / "b.py").write_text(CUPY)
    assert "step" in ghbench("run", "--run=python3 b.py").stdout

import functools
import os
import subprocess

import pytest
import support
from hypothesis import HealthCheck, settings
from rig.nvml import Gpus, build_library

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=50,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def off_ci(monkeypatch, tmp_path_factory):
    """A test sees neither the workflow and the pytest that run it, nor its developer's git."""
    inherited = ("GITHUB_", "INPUT_", "RUNNER_", "GHBENCH_INPUT_", "PYTEST_XDIST_")
    for name in list(os.environ):
        if name == "CI" or name.startswith(inherited):
            monkeypatch.delenv(name)
    monkeypatch.setenv("GHBENCH_LEASE_DIR", str(tmp_path_factory.mktemp("leases")))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "Test")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "test@example.com")


@pytest.fixture
def ghbench(tmp_path):
    """`ghbench("run", "--list", env={...}, expect=0)` runs the real command in `tmp_path`."""
    return functools.partial(support.ghbench, cwd=tmp_path)


@pytest.fixture(scope="session")
def nvml_library(tmp_path_factory):
    return build_library(tmp_path_factory.mktemp("nvml"))


@pytest.fixture
def gpus(tmp_path, nvml_library, monkeypatch):
    """Two idle NVIDIA GPUs, for every process that the test starts."""
    stand_in = Gpus(tmp_path / "gpus", nvml_library, count=2)
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    for name, value in stand_in.env.items():
        monkeypatch.setenv(name, value)
    return stand_in


@pytest.fixture(scope="module")
def hidden(tmp_path_factory):
    """A folder that a Slurm node cannot see, where this machine lets us hide one."""
    may_mount = not subprocess.run(["unshare", "--mount", "true"]).returncode
    return tmp_path_factory.mktemp("not-on-the-node") if may_mount else None

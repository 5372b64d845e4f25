import functools
import os

import pytest
import support
from hypothesis import HealthCheck, settings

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
def off_ci(monkeypatch):
    """A test sees neither the workflow that runs it nor its developer's git settings."""
    for name in list(os.environ):
        if name == "CI" or name.startswith(("GITHUB_", "INPUT_", "RUNNER_", "GHBENCH_INPUT_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "Test")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "test@example.com")


@pytest.fixture
def ghbench(tmp_path):
    """`ghbench("run", "--list", env={...}, expect=0)` runs the real command in `tmp_path`."""
    return functools.partial(support.ghbench, cwd=tmp_path)

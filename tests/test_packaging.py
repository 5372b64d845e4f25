"""The package as it is released, installed and run away from this checkout."""

import shutil
import subprocess

import pytest
from git_remotes import bare_repository, git
from rig.tools import MACHINE_ENV, tools
from support import ROOT

from ghbench import __version__

pytestmark = pytest.mark.slow
TAG = f"v{__version__}"


def call(*command, cwd):
    return subprocess.run(
        command, cwd=cwd, env=MACHINE_ENV | {"GITHUB_ACTIONS": ""}, capture_output=True, text=True
    )


def succeed(*command, cwd):
    done = call(*command, cwd=cwd)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def project(tmp_path):
    folder = tmp_path / "project"
    for name in ("bin", "requirements", "src"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", "CHANGELOG.md"):
        shutil.copy(ROOT / name, folder)
    git(folder, "init", "--initial-branch=main")
    git(folder, "add", ".")
    git(folder, "commit", "-m", "Release")
    return folder


@pytest.mark.parametrize(
    ("source", "python", "extra"), [("wheel", "3.10", ""), ("git", "3.14", "[report]")]
)
def test_an_install_runs_the_quickstart(project, tmp_path, source, python, extra):
    address = f"git+{project.as_uri()}"
    if source == "wheel":
        succeed("bin/release", "build", TAG, cwd=project)
        address = next(project.glob("dist/*.whl")).as_uri()
    uv = succeed("bin/environment", "uv", cwd=project).strip() + "/bin/uv"
    job = shutil.copytree(ROOT / "examples/quickstart", tmp_path / "job")
    succeed(uv, "venv", "--python", tools() / f"python{python}/bin/python", cwd=job)
    succeed(uv, "pip", "install", "--python=.venv", f"ghbench{extra} @ {address}", cwd=job)
    shutil.rmtree(project)

    assert "compress codec=zlib" in succeed(".venv/bin/ghbench", "ci", "--repeat=1", cwd=job)
    assert (job / "ghbench-out/site/dashboard/app.js").stat().st_size > 10_000


def test_a_tag_that_is_not_the_version_builds_nothing(project):
    done = call("bin/release", "build", "v1.99.0", cwd=project)
    assert (done.returncode, done.stderr) == (1, "release: pyproject.toml is not at 1.99.0\n")
    assert not (project / "dist").exists()


def test_the_major_tag_moves_only_forwards(project, tmp_path):
    remote = bare_repository(tmp_path / "remote.git")
    git(project, "remote", "add", "origin", remote)
    for tag in ("v1.9.0", "v1.10.0", "v1.9.1"):
        git(project, "commit", "--allow-empty", "-m", tag)
        git(project, "tag", "-m", tag, tag)
        git(project, "push", "origin", tag)
        succeed("bin/release", "move", tag, cwd=project)
    assert git(remote, "rev-parse", "v1") == git(remote, "rev-parse", "v1.10.0^{commit}")

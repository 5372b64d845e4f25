import hashlib
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
from rig.tools import tools
from support import ROOT, finish, wheel

pytestmark = pytest.mark.slow


@pytest.fixture
def action(tmp_path):
    """The real scripts, with a lock of one small package that lies in a wheelhouse."""
    folder = tmp_path / "the action"
    shutil.copytree(ROOT / "bin", folder / "bin")
    (folder / "requirements").mkdir()
    lock(folder, wheel(tmp_path / "wheels", "dep", "print('locked')"))
    return folder


def lock(action, package):
    name, version, *_ = package.name.split("-")
    digest = hashlib.sha256(package.read_bytes()).hexdigest()
    (action / "requirements/measure.txt").write_text(f"{name}=={version} --hash=sha256:{digest}\n")


def start(action, script="environment", **variables):
    env = os.environ | {
        "RUNNER_TOOL_CACHE": action.parent / "tool cache",
        "GHBENCH_CACHE": "",
        "GHBENCH_PYTHON": sys.executable,
        "PIP_NO_INDEX": "1",
        "PIP_FIND_LINKS": action.parent / "wheels",
    }
    return subprocess.Popen(
        [action / "bin" / script, "measure"],
        env={name: value for name, value in (env | variables).items() if value is not None},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def imported(done):
    python = Path(done.stdout.strip(), "bin/python")
    return subprocess.check_output([python, "-Ic", "import dep"], text=True).strip()


def programs(folder, *names):
    folder.mkdir()
    for name in names:
        (folder / name).symlink_to(shutil.which(name))
    return folder


def test_jobs_that_start_together_build_once_outside_the_action(action, tmp_path):
    before = sorted(action.rglob("*"))
    jobs = [finish(job) for job in [start(action) for _ in range(3)]]
    assert sum("building" in job.stderr for job in jobs) == 1
    assert [imported(job) for job in jobs] == ["locked"] * 3
    assert sorted(action.rglob("*")) == before
    environment = Path(jobs[0].stdout.strip())
    assert environment.is_relative_to(tmp_path / "tool cache")
    assert list(environment.glob("bytecode/**/dep.*.pyc"))
    assert not list(environment.glob("lib/*/site-packages/pip"))

    shutil.rmtree(tmp_path / "wheels")
    later = finish(start(action.rename(tmp_path / "next job")))
    assert (later.stdout, later.stderr) == (jobs[0].stdout, "")


def test_a_package_that_differs_from_the_lock_is_refused_and_the_next_job_recovers(action):
    wheels = action.parent / "wheels"
    [package] = wheels.iterdir()
    locked = package.read_bytes()
    wheel(wheels, "dep", "print('changed')")
    assert "hash" in finish(start(action), 3).stderr.lower()
    package.write_bytes(locked)
    assert imported(finish(start(action))) == "locked"


def test_a_new_lock_gets_a_new_environment_and_leaves_the_old_one(action):
    old = finish(start(action))
    lock(action, wheel(action.parent / "wheels", "dep", "print('newer')", "2.0"))
    assert (imported(finish(start(action))), imported(old)) == ("newer", "locked")


@pytest.fixture
def bare_python(tmp_path):
    """One with no ensurepip, as Debian's and Ubuntu's is."""
    stdlib, prefix = Path(sysconfig.get_path("stdlib")), tmp_path / "python"
    library = prefix / stdlib.parent.name / stdlib.name
    library.mkdir(parents=True)
    for part in stdlib.iterdir():
        if part.name not in ("ensurepip", "site-packages"):
            (library / part.name).symlink_to(part)
    for shared in stdlib.parent.glob("libpython*"):
        (library.parent / shared.name).symlink_to(shared)
    (prefix / "bin").mkdir()
    python = shutil.copy(Path(sys.executable).resolve(), prefix / "bin/python3")
    assert subprocess.run([python, "-Ic", "import ensurepip"], capture_output=True).returncode
    return python


def test_a_python_without_ensurepip_will_do(action, bare_python):
    uv = subprocess.check_output([ROOT / "bin/environment", "uv"], text=True).strip()
    job = {"GHBENCH_PYTHON": bare_python, "PATH": f"{uv}/bin", "UV_OVERRIDE": "/absent.txt"}
    assert imported(finish(start(action, **job))) == "locked"


def test_ubuntus_pip_will_do_and_only_its_sources_of_packages_count(action, tmp_path):
    old = tools() / "python3.10/bin/python"
    (tmp_path / "bin").mkdir()
    (pip := tmp_path / "bin/pip3").write_text(f'#!/bin/sh\nexec {old} {tools()}/old-pip/pip "$@"\n')
    pip.chmod(0o755)
    assert subprocess.check_output([pip, "--version"]).startswith(b"pip 22.0.2 ")
    # Whichever wheels of pip this machine has stay out of its sight.
    script = action / "bin/bootstrap.py"
    script.write_text(script.read_text().replace("pip-*.whl", "absent"))
    (tmp_path / "limits.txt").write_text("dep==9")
    settings = f"find-links = {tmp_path}/wheels\nconstraint = {tmp_path}/limits.txt\nuser = true"
    (tmp_path / "pip.conf").write_text(f"[global]\n{settings}\n")
    job = {"GHBENCH_PYTHON": old, "PATH": pip.parent, "PIP_CONFIG_FILE": tmp_path / "pip.conf"}
    job |= {"PIP_CONSTRAINT": tmp_path / "limits.txt", "PIP_NO_BINARY": ":all:"}
    assert imported(finish(start(action, PIP_FIND_LINKS=None, **job))) == "locked"


def test_without_python_it_says_what_to_install(action, tmp_path):
    script = action / "bin/environment"  # the one Python that it looks for beyond PATH
    script.write_text(script.read_text().replace("/usr/bin/python3", ""))
    path = programs(tmp_path / "path", "dirname", "readlink")
    done = finish(start(action, "ghbench", GHBENCH_PYTHON="", PATH=path), 3)
    assert "apt-get install python3" in done.stderr


def test_a_cache_that_cannot_be_written_names_the_fix(action, tmp_path):
    (tmp_path / "file").touch()
    done = finish(start(action, GHBENCH_CACHE=tmp_path / "file/cache"), 3)
    assert "Set GHBENCH_CACHE" in done.stderr


def test_a_benchmark_sees_the_callers_environment_and_ghbench_ignores_its_packages(tmp_path):
    (tmp_path / "click.py").write_text("raise SystemExit('the wrong click')")
    locale = ("LANG", "LC_")
    env = {name: value for name, value in os.environ.items() if not name.startswith(locale)}
    env |= {"PYTHONPATH": str(tmp_path), "GHBENCH_PYTHON": sys.executable}
    probe = "env -0 > seen"

    def seen_through(*command):
        subprocess.run([*command, probe], cwd=tmp_path, env=env, check=True)
        return set((tmp_path / "seen").read_text().split("\0"))

    changed = seen_through("bash", "-c") ^ seen_through(ROOT / "bin/ghbench", "run", "--run")
    names = {entry.partition("=")[0] for entry in changed if "/head/caches/" not in entry}
    assert names - {"_", "SHLVL"} == {"GHBENCH_PROCESS"}

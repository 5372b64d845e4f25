import json
import re
import subprocess
import sys

import pytest
from suites import measure, shard_in, statuses, values, write_suite
from support import ROOT, wheel

pytestmark = pytest.mark.slow

VERSION = "{}.{}".format(*sys.version_info)
BACKEND = f"""
import pathlib, sys
sys.path[:0] = {[str(ROOT / "tests"), *sys.path]!r}
from support import wheel

def build_wheel(folder, *_, **__):
    return wheel(pathlib.Path(folder), "mine", pathlib.Path("mine.py").read_text()).name

build_editable = build_wheel
"""


@pytest.fixture
def offline(tmp_path):
    """Packages come only from the folders that a test names."""
    return {
        "UV_OFFLINE": "1",
        "UV_CACHE_DIR": tmp_path / "uv-cache",
        "UV_NO_CONFIG": "1",
        "TMPDIR": tmp_path,
    }


def suite(*install, run):
    recipe = {"version": sys.executable, "install": install}
    return json.dumps({"python": recipe, "benchmarks": {"b": {"run": run, "results": "stdout"}}})


def test_env_installs_its_lines_in_order_for_later_steps(ghbench, tmp_path, offline):
    for version in ("1.0", "2.0rc1"):
        wheel(tmp_path / "my wheels", "dep", f"print({version!r})", version)
    (tmp_path / "requirements.txt").write_text("dep==1.0\n")
    files = {f"GITHUB_{name}": tmp_path / name for name in ("PATH", "OUTPUT", "STEP_SUMMARY")}
    job = {"GITHUB_ACTIONS": "true", "RUNNER_TEMP": tmp_path, **files}
    path = {"PATH": f"{sys.prefix}/bin:/usr/bin:/bin", "GHBENCH_PYTHON": sys.executable}
    index = "--no-index --find-links 'my wheels'"
    lines = [f"{index} -r requirements.txt  # it's pinned", f"{index} --pre --upgrade dep"]
    options = [f"--python-version={VERSION}", "--refresh", *(f"--install={x}" for x in lines)]
    ghbench("env", *options, env=offline | job | path | {"UV_OFFLINE": "0"})

    python = f"{(tmp_path / 'PATH').read_text().strip()}/python"
    code = "import dep, sys; print(*sys.version_info[:2], sep='.')"
    assert subprocess.check_output([python, "-c", code], text=True).split() == ["2.0rc1", VERSION]
    assert re.search(rf"python-path<<.*\n{re.escape(python)}\n", (tmp_path / "OUTPUT").read_text())
    assert "environment is ready" in (tmp_path / "STEP_SUMMARY").read_text()


@pytest.mark.parametrize("line", [".", "-e .", "-r requirements.txt"])
def test_a_local_package_is_installed_anew(tmp_path, offline, line):
    (tmp_path / "requirements.txt").write_text(".\n")
    (tmp_path / "backend.py").write_text(BACKEND)
    (tmp_path / "pyproject.toml").write_text(
        '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
        '[project]\nname = "mine"\nversion = "1.0"\n'
    )
    text = suite(line, run="python -I -c 'import mine'")
    for site_files in (1, 2):
        (tmp_path / "mine.py").write_text(f"print({site_files})")
        assert values(measure(tmp_path, text, env=offline)[0]) == {"b value": [site_files]}


def test_a_failed_install_names_its_line_and_leaves_a_shard(ghbench, tmp_path, offline):
    line = "--no-index absent"
    write_suite(tmp_path, suite(line, run="echo 1"))
    assert f"could not install `{line}`" in ghbench("run", env=offline, expect=3).stderr
    shard = shard_in(tmp_path)
    assert statuses(shard) == {"b": "not-run"}
    assert line in shard.cases[0].message


def test_an_open_quote_is_bad_input(ghbench):
    assert "a quote is left open" in ghbench("env", "--install", "'torch", expect=2).stderr

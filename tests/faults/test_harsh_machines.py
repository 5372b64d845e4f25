"""A full disk, and a machine that gives a job as little as it can."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from history_runs import run
from rig.tools import ROOT, export_actions, runner_env
from support import save

pytestmark = pytest.mark.slow


@pytest.fixture
def on_a_small_disk(tmp_path):
    """Runs a script in which `disk` has 200 kB, `fill` fills it, and `ghbench` is ours."""
    private = ["unshare", "--map-root-user", "--mount", "bash", "-ec"]
    (tmp_path / "disk").mkdir()
    mount = "mount -t tmpfs -o size=200k small disk"
    if not shutil.which("unshare") or subprocess.run([*private, mount], cwd=tmp_path).returncode:
        pytest.skip("needs a mount namespace")
    start = f"""{mount}
        ghbench() {{ "{sys.executable}" -m ghbench "$@" || echo "status $?"; }}
        fill() {{ cat /dev/zero > disk/full 2> /dev/null || true; }}
        export -f fill
    """
    env = os.environ | {"PYTHONPATH": str(ROOT / "src")}
    return lambda script: subprocess.run(
        [*private, start + script],
        cwd=tmp_path,
        env=env,
        capture_output=True,
        text=True,
        check=True,
    )


def test_a_run_that_fills_the_disk_prints_what_it_measured(on_a_small_disk):
    done = on_a_small_disk("ghbench run --run 'fill; echo 5' --results stdout --output disk/out")
    assert done.stdout == "status 3\n"
    assert "disk/out/run.json: No space left on device" in done.stderr
    printed, _ = json.JSONDecoder().raw_decode(done.stderr.partition("here it is:\n")[2])
    assert printed["results"][0]["values"] == [5]


def test_a_disk_that_has_room_again_costs_nothing(on_a_small_disk):
    command = "if [ -e disk/full ]; then rm disk/full; else fill; fi; echo 5"
    done = on_a_small_disk(f"""
        ghbench run --run '{command}' --results stdout --repeat 2 --output disk/out > /dev/null
        cat disk/out/run.json""")
    assert json.loads(done.stdout)["results"][0]["values"] == [5, 5]


def test_a_record_on_a_full_disk_damages_nothing(on_a_small_disk, tmp_path):
    for number in (1, 2):
        save(run(number, {f"b{number}": 1}), tmp_path / f"{number}.json")
    done = on_a_small_disk("""
        ghbench record 1.json --history disk/history
        fill
        ghbench record 2.json --history disk/history
        rm disk/full
        ghbench record 1.json 2.json --history disk/history
        ghbench history list --history disk/history""")
    assert "status 3\nRecorded 1 shard" in done.stdout
    assert "2 runs in" in done.stdout
    assert "damaged" not in done.stderr


def test_as_nobody_in_the_c_locale_with_a_read_only_action_odd_paths_and_no_git():
    as_nobody = {"user": 65534, "group": 65534, "extra_groups": []} if os.geteuid() == 0 else {}
    with tempfile.TemporaryDirectory(prefix="ghbench größe ") as name:
        folder = Path(name)
        action = export_actions(folder / "the action")
        (work := folder / "my work").mkdir()
        (work / "ghbench.yml").write_text("benchmarks: {größe: {run: 'true'}}", encoding="utf-8")
        env = runner_env() | {"LC_ALL": "C", "HOME": name, "GHBENCH_CACHE": str(folder / "cache")}
        for path in (folder, work):
            path.chmod(0o777)
        subprocess.run(["chmod", "-R", "a-w", action], check=True)
        command = [action / "bin/ghbench", "ci"]
        done = subprocess.run(command, cwd=work, env=env, capture_output=True, **as_nobody)
        assert done.returncode == 0, done.stderr.decode()
        assert "größe" in done.stdout.decode()
        assert "größe" in (work / "ghbench-out/site/index.html").read_text(encoding="utf-8")

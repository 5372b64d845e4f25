"""SIGKILL at seeded moments of a command's work."""

import json
import random
import sys
import time

import pytest
import support
from git_remotes import bare_repository, git
from history_runs import in_trunk, run
from suites import is_alive, shard_in, write_suite

from ghbench.files import read_tree
from ghbench.history.history import open_history

pytestmark = pytest.mark.slow


def kill_after(has_begun, seconds, *arguments, cwd):
    process = support.start(*arguments, cwd=cwd)
    support.wait_until(lambda: has_begun() or process.poll() is not None)
    time.sleep(seconds)
    process.kill()
    process.communicate()


@pytest.mark.parametrize("seed", range(4))
def test_a_killed_run_has_every_launch_but_the_last(tmp_path, seed):
    write_suite(tmp_path, "benchmarks: {a: {run: echo >> launches, repeat: 5000}}")
    launches = tmp_path / "launches"
    kill_after(launches.exists, random.Random(seed).uniform(0, 0.5), "run", cwd=tmp_path)
    kept = sum(len(result.values) for result in shard_in(tmp_path).results if result.gate)
    assert len(launches.read_text()) - kept in (0, 1)


def test_a_killed_run_takes_its_server_and_a_launch_that_ignores_signals_along(tmp_path):
    server = f"echo $$ >> pids; exec {sys.executable} -m http.server -b 127.0.0.1 {{{{ port }}}}"
    run = "trap '' TERM; setsid sleep 99 & echo $! $$ >> pids; touch begun; exec env -i sleep 99"
    write_suite(tmp_path, json.dumps({"benchmarks": {"a": {"server": server, "run": run}}}))
    kill_after((tmp_path / "begun").exists, 0.2, "run", cwd=tmp_path)
    pids = (tmp_path / "pids").read_text().split()
    assert len(pids) == 3
    support.wait_until(lambda: not any(map(is_alive, pids)))


def test_a_killed_publish_damages_neither_the_site_nor_the_branch(ghbench, tmp_path):
    remote, dice = bare_repository(tmp_path / "remote.git"), random.Random(0)
    git(tmp_path, "clone", remote, checkout := tmp_path / "checkout")
    git(checkout, "commit", "--allow-empty", "-m", "Start")
    history, manifest = open_history(tmp_path / "history"), checkout / "site/.ghbench-files.json"
    publish = ("publish", "--history=../history", "--deploy", "--site-dir")
    for number in range(3):
        history.record(in_trunk(run(number, {f"only-in-{number}": 1})))
        kill_after(
            lambda n=number: manifest.exists() and f'"run_id": "{n}"' in manifest.read_text(),
            dice.uniform(0, 0.06 * number),
            *(*publish, "site"),
            cwd=checkout,
        )
    ghbench(*publish, "site", cwd=checkout)
    tip = git(remote, "rev-parse", "gh-pages")
    ghbench(*publish, "clean", cwd=checkout)
    assert read_tree(checkout / "site") == read_tree(checkout / "clean")
    assert git(remote, "rev-parse", "gh-pages") == tip
    git(remote, "fsck", "--strict")

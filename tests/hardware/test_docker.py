"""What only a real engine can show: `GHBENCH_TEST_IMAGE=alpine pytest -m docker`."""

import json
import os
import signal
import subprocess

import pytest
from suites import measure, statuses, values, write_suite
from support import finish, start, wait_until

IMAGE = os.environ.get("GHBENCH_TEST_IMAGE")
pytestmark = [pytest.mark.docker, pytest.mark.skipif(not IMAGE, reason="no GHBENCH_TEST_IMAGE")]


def suite(**benchmarks):
    return json.dumps({"defaults": {"container": IMAGE}, "benchmarks": benchmarks})


def containers():
    listing = ["docker", "ps", "--all", "--quiet", "--filter=label=ghbench"]
    return subprocess.check_output(listing).split()


def test_limits_results_and_ownership(tmp_path):
    run = 'test "$(ulimit -l)" = unlimited; umask 077; mkdir made; ulimit -s > {{ out }}/n'
    shard, _ = measure(tmp_path, suite(b={"run": run, "results": "{{ out }}/n"}))
    assert values(shard) == {"b value": [65536]}
    assert (tmp_path / "made").stat().st_uid == os.getuid()
    assert shard.shards[0].environment.images[IMAGE].digest.startswith("sha256:")
    assert containers() == []


def test_a_timeout_ends_the_command_inside(tmp_path):
    slow = {"run": "trap '' TERM; echo $$ > pid; sleep 600", "timeout": "2s"}
    shard, _ = measure(tmp_path, suite(slow=slow, next={"run": "! kill -0 $(cat pid)"}), expect=1)
    assert statuses(shard) == {"slow": "timeout", "next": "ok"}


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_no_container_outlives_the_next_run(ghbench, tmp_path, number):
    write_suite(tmp_path, suite(b={"run": "touch in; sleep 600"}))
    job = start("run", cwd=tmp_path)
    wait_until((tmp_path / "in").exists)
    job.send_signal(number)
    finish(job, None)
    assert len(containers()) == (number == signal.SIGKILL)
    ghbench("run", "--run", "true")
    assert containers() == []
    assert (tmp_path / "in").stat().st_uid == os.getuid()

import os
import signal
import subprocess
import sys

import pytest
from suites import is_alive, measure, shard_in, statuses, values, write_suite
from support import finish, start, wait_until

pytestmark = pytest.mark.slow

HANGS_ON_SECOND_LAUNCH = """
    benchmarks:
      first: {run: echo 1, results: stdout}
      hangs:
        run: |
          if mkdir once; then echo 2; exit; fi
          echo waiting
          echo $$ > draft; mv draft pid
          exec sleep 600
        results: stdout
        repeat: 2
      never: {run: "true"}
"""


@pytest.fixture
def hanging(tmp_path):
    write_suite(tmp_path, HANGS_ON_SECOND_LAUNCH)
    process = start("run", "--show-output", cwd=tmp_path, env={"TMPDIR": tmp_path})
    wait_until((tmp_path / "pid").exists)
    pid = int((tmp_path / "pid").read_text())
    yield process, pid
    process.kill()
    if is_alive(pid):
        os.kill(pid, signal.SIGKILL)


def assert_keeps_what_was_measured(shard, reason):
    assert values(shard) == {"first value": [1], "hangs value": [2]}
    assert statuses(shard) == {"first": "ok", "hangs": "ok", "never": "not-run"}
    assert shard.cases[1].warnings == [f"1 of 2 launches: {reason}"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_the_launch_and_nothing_else(hanging, tmp_path, number):
    process, pid = hanging
    assert "waiting\n" in iter(process.stderr.readline, ""), "output streams during the launch"
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as bystander:
        process.send_signal(number)
        finish(process, 128 + number)
        assert bystander.poll() is None
    assert not is_alive(pid)
    assert_keeps_what_was_measured(shard_in(tmp_path), f"the job was cancelled ({number.name})")


def test_a_killed_job_keeps_what_it_measured(hanging, tmp_path):
    process, _ = hanging
    process.kill()
    finish(process, -signal.SIGKILL)
    assert_keeps_what_was_measured(shard_in(tmp_path), "the job ended")


def test_max_time_stops_and_fails_for_what_was_not_reached(tmp_path):
    shard, _ = measure(tmp_path, HANGS_ON_SECOND_LAUNCH, "--max-time", "3s", expect=1)
    assert_keeps_what_was_measured(shard, "--max-time was reached")


def test_a_timeout_costs_one_case(tmp_path):
    suite = "benchmarks: {slow: {run: sleep 600, timeout: 200ms}, next: {run: 'true'}}"
    shard, _ = measure(tmp_path, suite, expect=1)
    assert statuses(shard) == {"slow": "timeout", "next": "ok"}
    assert list(values(shard)) == ["next wall_time"]


def test_a_time_budget_is_a_normal_end_with_buffers_flushed_and_half_a_line_dropped(tmp_path):
    (tmp_path / "train.py").write_text(
        "import contextlib, time\n"
        "with open('times', 'w') as file, contextlib.suppress(KeyboardInterrupt):\n"
        "    file.write('25\\n25\\n2')\n"
        "    time.sleep(600)\n"
    )
    suite = f"""
        benchmarks:
          b:
            run: '"{sys.executable}" -S train.py'
            run-for: 1.5s
            results: {{path: times, reduce: min}}
    """
    assert values(measure(tmp_path, suite)[0]) == {"b value": [25]}

"""Real processes that record at once, or die while they do."""

import os
import random
import signal
import subprocess
import sys
import time

import pytest
from history_runs import in_trunk, run, values_of

pytestmark = pytest.mark.slow

WRITER = """
import sys
from contextlib import nullcontext
from pathlib import Path

from ghbench.git.branch import RemoteBranch
from ghbench.git.remote import Remote
from ghbench.history.history import open_history
from history_runs import in_trunk, run

folder, name, first, last = Path(sys.argv[1]), sys.argv[2], *map(int, sys.argv[3:])
is_branch = (folder / "HEAD").exists()
with RemoteBranch(Remote(str(folder)), "data") if is_branch else nullcontext(folder) as where:
    history = open_history(where)
    print("ready", flush=True)
    sys.stdin.read()
    for number in range(first, last + 1):
        history.record(in_trunk(run(number, {name: number}, shard={"name": name})))
        print(number, flush=True)
"""


def writer(folder, name, first, last):
    return subprocess.Popen(
        [sys.executable, "-c", WRITER, folder, name, str(first), str(last)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "TMPDIR": str(folder.parent)},
    )


def test_jobs_that_race_to_create_a_history_and_extend_its_runs_all_land(reopen, folder):
    writers = {name: writer(folder, name, 1, 2) for name in "abcdef"}
    assert [process.stdout.readline() for process in writers.values()] == ["ready\n"] * 6
    for process in writers.values():
        process.stdin.close()
    assert [process.wait() for process in writers.values()] == [0] * 6
    assert values_of(reopen().trends()) == {name: [1, 2] for name in writers}


def test_a_killed_writer_loses_nothing_and_blocks_nobody(reopen, folder):
    delays, confirmed = random.Random(0), []
    for first in range(0, 5_000, 1_000):
        process = writer(folder, "a", first, first + 999)
        process.stdin.close()
        process.stdout.readline()
        confirmed.append(int(process.stdout.readline()))
        time.sleep(delays.uniform(0, 0.1))
        # The writer alone: a remote's side of a push would not die with it either.
        process.send_signal(signal.SIGKILL)
        confirmed += map(int, process.stdout.read().split())
        assert process.wait() == -signal.SIGKILL
    assert reopen().record(in_trunk(run(9_999))).shards == 1
    history = reopen()
    assert set(values_of(history.trends())["a"]) >= {*confirmed, 9_999}
    assert history.damaged == []

import sys

import pytest
from suites import is_alive, measure

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="needs setsid")]

FAMILY = """
sleep 600 & echo $! >> pids
(setsid sleep 600 & echo $! >> pids)
(setsid env -i sleep 600 & echo $! >> pids)
(trap '' TERM INT; sleep 600 & echo $! >> pids)
"""


@pytest.mark.parametrize(("ending", "status"), [("true", 0), ("sleep 600", 1)])
def test_children_daemons_and_the_deaf_end_with_their_launch(tmp_path, ending, status):
    (tmp_path / "family.sh").write_text(FAMILY)
    suite = f"benchmarks: {{b: {{run: . ./family.sh; {ending}, timeout: 1500ms}}}}"
    measure(tmp_path, suite, expect=status)
    assert [is_alive(pid) for pid in (tmp_path / "pids").read_text().split()] == [False] * 4


def test_each_launch_has_its_own_process_group(tmp_path):
    suite = "benchmarks: {b: {run: trap '' TERM; kill 0; echo $$, results: stdout, repeat: 2}}"
    shard, _ = measure(tmp_path, suite)
    assert len(set(shard.results[0].values)) == 2


def test_a_command_that_reads_stdin_or_floods_its_pipes_does_not_hang(tmp_path):
    suite = "benchmarks: {b: {run: cat; seq 100000 >&2; echo 1 > /dev/stdout, results: stdout}}"
    measure(tmp_path, suite)
    assert len((tmp_path / "ghbench-out/logs/b/launch-1.log").read_text().split()) == 100_001

import json
import signal
import sys

import pytest
from rig.loopback import serving
from rig.nvml import GIB
from suites import cases, is_alive, measure, names, statuses, write_suite
from support import finish, start, wait_until

from ghbench.suite.selection import split

pytestmark = pytest.mark.slow

LISTEN = f'exec "{sys.executable}" -S -m http.server --bind 127.0.0.1 {{{{ port }}}}'
SERVE = f"echo start {{{{ tp }}}} >> events; setsid sleep 600 & echo $! $$ >> pids; {LISTEN}"
CLIENT = ": < /dev/tcp/127.0.0.1/{{ port }}; echo load {{ tp }} {{ load }} >> events"


def suite(server=(), **keys):
    matrix = {"load": [1, 2], "tp": ["a", "b"]}
    benchmark = {"matrix": matrix, "server": {"run": SERVE, **dict(server)}, "run": CLIENT}
    return json.dumps({"benchmarks": {"s": benchmark | keys}})


def lines(tmp_path, name="events"):
    return (tmp_path / name).read_text().splitlines()


def survivors(tmp_path):
    return list(filter(is_alive, (tmp_path / "pids").read_text().split()))


def test_a_server_starts_once_for_its_cases_and_all_its_ranks_end(tmp_path):
    server = {"ready": "http://127.0.0.1:{{ port }}/"}
    measure(tmp_path, suite(server), env={"http_proxy": "http://127.0.0.1:1", "no_proxy": ""})
    assert lines(tmp_path) == ["start a", "load a 1", "load a 2", "start b", "load b 1", "load b 2"]
    assert survivors(tmp_path) == []


def test_shards_keep_a_servers_cases_together():
    shards = [names(shard) for shard in split(cases(suite()), 2)]
    assert shards == [[f"s load={load} tp={tp}" for load in (1, 2)] for tp in "ab"]


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("exit 9", "its server exited with status 9"),
        ("echo an illegal memory access; sleep 600", "its server logged: an illegal memory access"),
    ],
)
def test_a_server_that_fails_costs_only_its_own_cases(tmp_path, fault, message):
    run = f"if [ {{{{ tp }}}} = a ]; then echo >> tries; echo last words; {fault}; fi; {SERVE}"
    shard, _ = measure(tmp_path, suite({"run": run}), expect=1)
    assert [case.message for case in shard.cases] == [message, "", message, ""]
    assert "last words" in shard.cases[0].log_tail
    assert len(lines(tmp_path, "tries")) == 1


def test_a_server_that_is_never_ready_times_out(tmp_path):
    server = {"run": "sleep 600 # {{ port }}", "ready-timeout": "200ms"}
    shard, _ = measure(tmp_path, suite(server), expect=1)
    assert set(statuses(shard).values()) == {"timeout"}


def test_a_server_that_dies_under_load_ends_the_launch_and_a_retry_starts_it_anew(tmp_path):
    client = f"if mkdir once; then kill -9 $(cat pids); sleep 600; fi; {CLIENT}"
    shard, _ = measure(tmp_path, suite(run=client, retries=1), "tp=a")
    assert lines(tmp_path) == ["start a", "start a", "load a 1", "load a 2"]
    assert "its server was killed by signal 9" in shard.cases[0].warnings[0]


def test_another_server_on_a_fixed_port_is_not_measured(tmp_path):
    with serving(lambda *_: (200, {})) as url:
        shard, _ = measure(tmp_path, suite({"ready": url}), expect=1)
    assert "before its server has started" in shard.cases[0].message


@pytest.mark.parametrize(
    ("server", "between"),
    [({"reset": "echo reset >> events"}, "reset"), ({"restart": True}, "start a")],
)
def test_a_warm_server_can_be_reset_or_restarted_between_launches(tmp_path, server, between):
    measure(tmp_path, suite(server, repeat=2), "tp=a", "load=1")
    assert lines(tmp_path) == ["start a", "load a 1", between, "load a 1"]


def test_every_launch_on_one_server_has_its_own_seed(tmp_path):
    measure(tmp_path, suite(run="echo {{ seed }} >> seeds", warmup=1, repeat=2), "tp=a")
    assert len(set(map(int, lines(tmp_path, "seeds")))) == 6


def test_the_next_server_waits_for_the_gpus_memory(gpus, tmp_path):
    hog = f"echo {70 * GIB} > $RIG_GPUS/0/used; echo 99999999 5 > $RIG_GPUS/0/processes; {SERVE}"
    write_suite(tmp_path, suite({"run": hog}, gpus=1))
    job = start("run", cwd=tmp_path)
    assert any(line.startswith("Waiting for the leased GPUs") for line in job.stderr)
    assert lines(tmp_path) == ["start a", "load a 1", "load a 2"]
    gpus.set(0, used=0, processes="")
    assert "disturbed" not in finish(job).stdout
    assert lines(tmp_path)[-1] == "load b 2"


def test_a_cancelled_job_ends_its_server(tmp_path):
    write_suite(tmp_path, suite(run="touch loading; sleep 600"))
    job = start("run", cwd=tmp_path)
    wait_until((tmp_path / "loading").exists)
    job.send_signal(signal.SIGINT)
    finish(job, 130)
    assert survivors(tmp_path) == []

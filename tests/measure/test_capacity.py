"""A real server process of known capacity, through the real command."""

import json
import sys

import pytest
from sides import suite
from suites import cases, shard_in

from ghbench.errors import BadInput

pytestmark = pytest.mark.slow

SERVER = """
import os, socket, sys, time
CAPACITY, BEYOND = {}, {!r}
busy_until = 0
with socket.create_server(("127.0.0.1", int(sys.argv[1]))) as listener:
    while True:
        with listener.accept()[0] as client:
            if not (load := float(client.recv(99) or 0)):
                continue
            latency = 20 / max(1 - 0.8 * load / CAPACITY, 0.1) + 1000 * (time.time() < busy_until)
            failed = int(load > CAPACITY and BEYOND == "refuses")
            if load > CAPACITY:
                busy_until = time.time() + latency / 1000 + 99 * failed
                if BEYOND == "dies":
                    os._exit(9)
                time.sleep(99 * (BEYOND == "hangs"))
            client.sendall(f"failed,p99_latency_ms\\n{{failed}},{{latency}}\\n".encode())
"""
CLIENT = "exec 3<>/dev/tcp/127.0.0.1/{{ port }}; echo {{ load }} >&3; grep . <&3"


def served(capacity, beyond="", client=CLIENT, **keys):
    keys = {"start": 20, "limits": {"p99_latency": {"max": "100ms"}}} | keys
    server = f"{sys.executable} -S server.py {{{{ port }}}}"
    own = {"run": client, "server": server, "results": "stdout", "capacity": keys, "timeout": "2s"}
    return suite(serve=own) | {"server.py": SERVER.format(capacity, beyond)}


def measured(change, files, expect=0):
    change.commit(files, files | {"other": ""})
    change.report = " ".join(change.ghbench("run", expect=expect).stdout.split())
    return shard_in(change.checkout)


def capacity(run):
    [result] = [each for each in run.results if each.gate]
    assert (result.metric, result.better) == ("capacity", "higher")
    return result


def test_a_lower_capacity_is_proven_explained_and_drawn(change):
    assert change(served(50), served(40), passes=False) == {"serve": "regressed"}
    found = capacity(change.shard).paired
    assert (found.old, found.new) == (pytest.approx(50, rel=0.01), pytest.approx(40, rel=0.01))
    assert "p99_latency at most 100 ms" in change.report
    assert (change.checkout / "ghbench-out/logs/curves.png").exists()
    [case] = change.shard.cases
    assert len(case.capacity.searches) == len(case.order)
    assert sum(len(each.probes) for each in case.capacity.searches) <= 45


@pytest.mark.parametrize("beyond", ["", "refuses", "dies", "hangs"])
def test_whatever_happens_beyond_the_limit_spills_into_no_other_load(change, beyond):
    assert capacity(measured(change, served(23.5, beyond))).value == pytest.approx(23.25, abs=0.3)
    assert ("died under load" in change.report) == (beyond == "dies")


def test_a_load_is_a_fraction_if_the_first_is(change):
    assert capacity(measured(change, served(1.7, start=0.5))).value == pytest.approx(1.7, rel=0.01)


def test_no_load_passes_fails_the_gate_if_the_base_had_a_capacity(change):
    assert change(served(5, start=4), served(0.1, start=4), passes=False) == {"serve": "regressed"}
    assert "no load passes" in change.report


def test_no_load_on_either_side_is_not_called_unchanged(change):
    files = served(0.1, start=1)
    change(files, files | {"other": ""}, passes=True)
    assert capacity(change.shard).paired.verdict == "inconclusive"
    assert "no load passes on either side" in " ".join(change.report.split())


def test_every_load_passes_is_a_bound(change):
    assert capacity(measured(change, served(500, max=64))).value == 64
    assert "at least 64 every load passes" in change.report


def test_a_broken_client_or_a_misspelt_metric_is_no_capacity(change):
    run = measured(change, served(50, client="clinet {{ load }}"), expect=1)
    assert "127" in run.cases[0].message
    misspelt = served(50, limits={"p99_latnecy": {"max": "1s"}})["ghbench.yml"]
    (change.checkout / "ghbench.yml").write_text(misspelt)
    assert "Did you mean 'p99_latency'?" in change.ghbench("run", expect=1).stderr


def test_the_next_run_starts_from_historys_capacity(change):
    change.commit(served(300), served(300) | {"other": ""})
    probes = []
    for _ in range(2):
        change.ghbench("ci")
        probes.append(len(shard_in(change.checkout).cases[0].capacity.searches[0].probes))
    assert probes[1] <= 3 < probes[0]


def test_settings_are_ranked_by_their_capacity(change):
    files = served("int(sys.argv[2])", start=30)
    own = json.loads(files["ghbench.yml"]) | {"vars": {"slots": 10}}
    own["benchmarks"]["serve"]["server"] += " {{ slots }}"
    change.commit(files, files | {"ghbench.yml": json.dumps(own)})
    assert (
        "Best: slots=40, with capacity 40" in change.ghbench("rank", "--over=slots=20,40,30").stdout
    )


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ("run: client", "its client needs {{ load }}"),
        ("run: 'c {{ load }}', matrix: {load: [1]}", "Rename your own `load`"),
        ("run: 'c {{ load }}', server: 's {{ load }} {{ port }}'", "only the client may use"),
    ],
)
def test_mistakes_in_the_key_are_named(keys, said):
    key = "results: stdout, capacity: {start: 1, limits: {p99: {max: 1s}}}"
    with pytest.raises(BadInput, match=said.replace("{", "\\{")):
        cases(f"benchmarks: {{serve: {{{keys}, {key}}}}}")


def test_a_suite_without_the_key_keeps_its_own_load():
    [case] = cases("benchmarks: {serve: {run: 'c {{ load }}', matrix: {load: [7]}}}")
    assert case.name == "serve load=7"

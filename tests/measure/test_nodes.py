"""Benchmarks on several nodes, in a real Slurm cluster of three."""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
import support
from rig.nvml import THERMAL
from rig.podman import IMAGE, Podman
from rig.slurm import running_cluster, unavailable
from rig.tools import tools
from suites import cases, is_alive, measure, shard_in, statuses, values, write_suite
from support import ROOT, finish, start, wait_until

from ghbench.errors import BadInput

in_slurm = [pytest.mark.slow, pytest.mark.skipif(bool(unavailable()), reason=str(unavailable()))]
ENDLESS = (
    "echo $$ > {{ node_rank }}.new; mv {{ node_rank }}.new {{ node_rank }}.pid; exec sleep 600"
)


def suite(**benchmarks):
    return json.dumps({"slurm": {"time": "10m"}, "benchmarks": benchmarks})


def survivors(folder):
    return [path.name for path in folder.glob("*.pid") if is_alive(path.read_text())]


def test_without_slurm_it_is_an_error_and_one_node_needs_none(tmp_path):
    text = "benchmarks: {a: {nodes: %d, run: 'echo {{ nodes }}{{ node_rank }}', results: stdout}}"
    write_suite(tmp_path, text % 2)
    assert "`nodes: 2` needs Slurm" in support.ghbench("run", cwd=tmp_path, expect=2).stderr
    assert values(measure(tmp_path, text % 1)[0]) == {"a value": [10]}


def test_the_names_are_free_in_a_benchmark_without_the_key():
    own = "benchmarks: {a: {matrix: {nodes: [50], node_rank: [1]}, run: 'x {{ nodes }}'%s}}"
    assert cases(own % "")[0].values == {"nodes": "50", "node_rank": "1"}
    with pytest.raises(BadInput, match="Rename your own"):
        cases(own % ", nodes: 2")
    with pytest.raises(BadInput, match="unknown placeholder 'first_node'"):
        cases("benchmarks: {a: {run: 'x {{ first_node }}'}}")


@pytest.fixture(scope="module")
def three_nodes(hidden):
    with running_cluster(hide=hidden, nodes=3) as running:
        yield running


@pytest.fixture
def cluster(three_nodes, monkeypatch):
    monkeypatch.setenv("SLURM_CONF", three_nodes.env["SLURM_CONF"])
    yield three_nodes
    wait_until(lambda: not three_nodes.live_jobs)


def commit(folder):
    for words in (["init"], ["add", "-A"], ["commit", "-m", "base"]):
        subprocess.run(["git", *words], cwd=folder, check=True, capture_output=True)


class TestInACluster:
    pytestmark = in_slurm

    def test_each_node_runs_it_once_and_rank_0_gives_the_results(self, cluster, tmp_path):
        note = "echo {{ node_rank }}/{{ nodes }} $SLURM_NODEID $SLURMD_NODENAME $SLURM_JOB_ID"
        run = note + " {{ first_node }} | tee -a seen; echo 1{{ node_rank }} > {{ out }}/r"
        case = {"matrix": {"n": [1, 3]}, "nodes": "{{ n }}", "run": run, "results": "{{ out }}/r"}
        shard, _ = measure(tmp_path, suite(a=case))
        assert [(r.params, r.values) for r in shard.results if r.gate] == [
            ({"n": 1}, [10]),
            ({"n": 3, "nodes": 3}, [10]),
        ]
        seen = sorted(line.split() for line in (tmp_path / "seen").read_text().splitlines())
        assert [line[:2] for line in seen] == [
            ["0/1", "0"],
            ["0/3", "0"],
            ["1/3", "1"],
            ["2/3", "2"],
        ]
        assert [line[2] for line in seen[1:]] == list(shard.shards[0].nodes)
        assert len({line[2] for line in seen}) == 3
        assert {tuple(line[3:]) for line in seen} == {(seen[0][3], "127.0.0.1")}
        [log] = tmp_path.glob("ghbench-out/logs/*/launch-1-rank-2.log")
        assert log.read_text().startswith("2/3")

    def test_the_rank_that_failed_first_is_shown_and_the_others_end(self, cluster, tmp_path):
        first = "until [ -e 0.pid ]; do sleep .1; done; echo its last words; touch failed; exit 7"
        second = "until [ -e failed ]; do sleep .01; done; sleep .05; exit 1"
        run = f"case {{{{ node_rank }}}} in 2) {first};; 1) {second};; esac; {ENDLESS}"
        shard, done = measure(tmp_path, suite(a={"nodes": 3, "run": run}), expect=1)
        [case] = shard.cases
        assert "failed first on rank 2 (" in case.message
        assert (case.exit_status, case.log_tail) == (7, "its last words")
        assert case.log.endswith("launch-1-rank-2.log")
        assert "its last words" in done.stdout
        assert not survivors(tmp_path)

    def test_a_rank_that_only_lost_its_peer_is_not_blamed(self, cluster, tmp_path):
        run = "[ {{ node_rank }} = 1 ] || { echo Connection closed; exit 1; }; sleep 1; exit 5"
        shard, _ = measure(tmp_path, suite(a={"nodes": 2, "run": run}), expect=1)
        assert shard.cases[0].exit_status == 5

    def test_a_node_that_freezes_does_not_defeat_the_timeout(self, cluster, tmp_path):
        run = "[ {{ node_rank }} = 0 ] || kill -STOP $PPID"
        _, done = measure(tmp_path, suite(a={"nodes": 2, "run": run, "timeout": "1s"}), expect=3)
        assert "is lost: it has not answered" in done.stderr

    def test_slurms_variables_and_the_base_go_by_the_cases_own_count(self, cluster, tmp_path):
        run = "echo {{ nodes }} $SLURM_NNODES $SLURM_NTASKS >> " + str(tmp_path / "seen")
        write_suite(tmp_path, suite(a={"nodes": 3, "run": run}, b={"nodes": 1, "run": run}))
        commit(tmp_path)
        text = suite(a={"nodes": 2, "run": run}, b={"nodes": 1, "run": run})
        measure(tmp_path, text, "--baseline=HEAD", "--max-rounds=1")
        assert set((tmp_path / "seen").read_text().splitlines()) == {"1 1 1", "2 2 2"}

    def test_a_hang_of_any_rank_ends_at_the_timeout(self, cluster, tmp_path):
        run = f"[ {{{{ node_rank }}}} = 0 ] || {{ echo stuck; {ENDLESS}; }}"
        shard, _ = measure(tmp_path, suite(a={"nodes": 2, "run": run, "timeout": "2s"}), expect=1)
        assert (shard.cases[0].status, shard.cases[0].log_tail) == ("timeout", "stuck")
        assert not survivors(tmp_path)

    @pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
    @pytest.mark.parametrize("is_inside", [False, True])
    def test_nothing_outlives_ghbench(self, cluster, tmp_path, ending, is_inside):
        write_suite(tmp_path, suite(a={"nodes": 3, "run": ENDLESS}))
        env = {}
        if is_inside:  # as in the shell that salloc gives
            subprocess.run(["salloc", "--no-shell", "--nodes=3"], check=True)
            names = cluster.ask("squeue", "--noheader", "--format=%N")
            env = {"SLURM_JOB_ID": cluster.live_jobs[0], "SLURM_JOB_NODELIST": names}
        job = start("run", cwd=tmp_path, env=env)
        wait_until(lambda: len(survivors(tmp_path)) == 3)
        job.send_signal(ending)
        finish(job, None)
        wait_until(lambda: not survivors(tmp_path))
        if is_inside:
            assert cluster.live_jobs == [env["SLURM_JOB_ID"]]
            wait_until(lambda: not cluster.ask("squeue", "--steps", "--noheader"))
            cluster.ask("scancel", env["SLURM_JOB_ID"])

    def test_inside_a_batch_job_it_uses_those_nodes(self, cluster, tmp_path):
        write_suite(tmp_path, "benchmarks: {a: {nodes: 3, run: 'touch {{ node_rank }}.ran'}}")
        command = f"PYTHONPATH={ROOT}/src {sys.executable} -m ghbench run"
        for nodes, status in ((2, 2), (3, 0)):
            batch = ["sbatch", "--wait", f"--nodes={nodes}", f"--output={nodes}", "--wrap", command]
            assert subprocess.run(batch, cwd=tmp_path).returncode == status
        assert "asks for 3, and this Slurm allocation has 2" in (tmp_path / "2").read_text()
        assert len(list(tmp_path.glob("*.ran"))) == 3

    def test_a_folder_that_a_node_cannot_see_is_named(self, cluster, hidden):
        if not hidden:
            pytest.skip("this machine cannot hide a folder")
        text = suite(first={"run": "touch ran"}, a={"nodes": 3, "run": "true"})
        _, done = measure(hidden / "project", text, expect=3)
        assert f"{cluster.nodes[-1]} cannot see" in done.stderr
        assert not (hidden / "project/ran").exists()

    def test_each_nodes_gpus_are_watched(self, cluster, gpus, tmp_path):
        heat = f"echo {THERMAL} > {gpus.folder}/0/reasons"
        case = {"nodes": 2, "gpus": 1, "disturbed-retries": 0, "results": "stdout"}
        case["run"] = f'[ "$CUDA_VISIBLE_DEVICES" = 0 ]; {heat}; echo 1'
        shard, _ = measure(tmp_path, suite(a=case))
        first, second = shard.shards[0].nodes
        assert {each.gpu for each in shard.shards[0].nodes.values()} == {"NVIDIA H100"}
        assert shard.cases[0].launches[0].nodes[second].gpus == ["GPU-00aa"]
        assert f" on {first} and " in shard.results[0].disturbance
        assert shard.results[0].disturbance.endswith(f" on {second}")

    def test_a_step_takes_its_slowest_rank_and_each_ranks_outputs_count(self, cluster, tmp_path):
        program = """import sys, time, ghbench
rank = int(sys.argv[1])
for step in range(10):
    with ghbench.timed("step"):
        time.sleep(0.03 * (step % 2 == rank))
ghbench.check("y", rank * FACTOR)
"""
        case = {"nodes": 2, "turns": True, "run": f"{sys.executable} p.py {{{{ node_rank }}}}"}
        write_suite(tmp_path, suite(a=case))
        (tmp_path / "p.py").write_text(program.replace("FACTOR", "1"))
        commit(tmp_path)
        (tmp_path / "p.py").write_text(program.replace("FACTOR", "2"))
        support.ghbench(
            "ci",
            "--baseline=HEAD",
            "--max-rounds=1",
            "--fail-on=regression",
            cwd=tmp_path,
            expect=1,
        )
        shard = shard_in(tmp_path)
        assert min(next(r for r in shard.results if r.metric == "time").values) >= 0.03
        assert {each.label: each.status for each in shard.outputs} == {
            "y": "same",
            "y rank=1": "differs",
        }
        assert not any(launch.in_turns for launch in shard.cases[0].order)

    def test_a_server_on_each_node_has_a_capacity_and_can_be_ranked(self, cluster, tmp_path):
        serve = f"{sys.executable} -m http.server --bind 127.0.0.1 {{{{ port }}}}"
        server = (
            f"echo {{{{ size }}}} > size; [ {{{{ node_rank }}}} = 0 ] && exec {serve}; {ENDLESS}"
        )
        client = "echo $SLURMD_NODENAME >> clients; echo $(( 1000 * {{ load }} / $(cat size) ))"
        capacity = {"start": 64, "limits": {"latency": {"max": "1000ms"}}}
        results = {"metric": "latency", "unit": "ms"}
        case = {
            "nodes": 2,
            "server": server,
            "run": client,
            "results": results,
            "capacity": capacity,
        }
        write_suite(tmp_path, json.dumps(json.loads(suite(a=case)) | {"vars": {"size": 100}}))
        done = support.ghbench("rank", "--over=size=100,200", cwd=tmp_path)
        assert "--set size=200" in done.stdout
        assert len(set((tmp_path / "clients").read_text().split())) == 1
        assert (tmp_path / "1.pid").exists()
        assert not survivors(tmp_path)

    def test_a_server_fails_with_any_of_its_ranks(self, cluster, tmp_path):
        server = "[ {{ node_rank }} = 0 ] || { echo no memory {{ port }}; exit 9; }; " + ENDLESS
        shard, _ = measure(
            tmp_path, suite(a={"nodes": 2, "server": server, "run": "true"}), expect=1
        )
        assert "its server failed first on rank 1" in shard.cases[0].message
        assert shard.cases[0].log_tail.startswith("no memory")

    def test_a_bisection_finds_what_slows_another_rank(self, cluster, tmp_path):
        write_suite(tmp_path, suite(a={"nodes": 2, "run": "sh step.sh {{ node_rank }}"}))
        for number, pause in enumerate([0.1, 0.1, 0.3, 0.3]):
            (tmp_path / "step.sh").write_text(f"# {number}\n[ $1 = 0 ] || sleep {pause}")
            commit(tmp_path)
        support.ghbench("bisect", "HEAD~3", "HEAD", "--margin=30%", "--json=b.json", cwd=tmp_path)
        culprit = subprocess.check_output(["git", "rev-parse", "HEAD~1"], cwd=tmp_path, text=True)
        [found] = json.loads((tmp_path / "b.json").read_text())["culprits"]
        assert found["candidates"] == culprit.split()

    def test_each_node_has_its_container_until_ghbench_is_killed(self, cluster, tmp_path):
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            podman = Podman(Path(folder))
            container = {"image": IMAGE, "engine": "podman", "setup": "echo $RANDOM$$ > /mark"}
            usual = {"nodes": 2, "container": container}
            first = usual | {"run": "cat /mark; hostname >> hosts; [ ! -e /usr/bin/podman ]"}
            write_suite(tmp_path, suite(a=first, b=usual | {"run": ENDLESS}))
            job = start("run", cwd=tmp_path, env=podman.env)
            wait_until(lambda: len(list(tmp_path.glob("*.pid"))) == 2 or job.poll() is not None)
            assert statuses(shard_in(tmp_path))["a"] == "ok"
            assert len(podman.containers) == 2
            job.kill()
            wait_until(lambda: not podman.containers)

    def test_real_data_parallel_training(self, cluster, tmp_path, monkeypatch):
        monkeypatch.setenv("PATH", f"{tools()}/frameworks/bin:{os.environ['PATH']}")
        monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
        shutil.copytree(ROOT / "examples/multi-node", tmp_path, dirs_exist_ok=True)
        program = tmp_path / "train.py"
        kill = "    if dist.get_rank() == 2 and _ == 50:\n        os.kill(os.getpid(), 9)\n"
        assert set(values(measure(tmp_path, (tmp_path / "ghbench.yml").read_text(), "nodes=3")[0]))
        program.write_text(program.read_text().replace("    batch = ", f"{kill}    batch = "))
        support.ghbench("run", "nodes=3", cwd=tmp_path, expect=1)
        [case] = shard_in(tmp_path).cases
        assert "failed first on rank 2" in case.message
        assert "SIGKILL" in case.log_tail

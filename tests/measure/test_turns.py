"""`turns: true`, with real Pythons that have no ghbench."""

import json
import signal
import sys
import textwrap
from itertools import groupby

import pytest
from rig.tools import tools
from suites import is_alive, measure, shard_in, write_suite
from support import finish, start, wait_until

import ghbench as package

pytestmark = pytest.mark.slow

PYTHON = f"PYTHONPATH= {sys.executable} -S"
PYTEST = f"PYTHONPATH=. {sys.executable} -m pytest -q -p no:cacheprovider bench.py"
PRELUDE = """
import os, sys, time, ghbench
SIDE = os.path.basename(os.getcwd())
def note(text):
    with open("../log", "a") as log:
        print(SIDE, text, file=log)
def step(name="step", seconds=0.005, **params):
    with ghbench.timed(name, **params):
        note(f"{name} {os.getpid()}")
        time.sleep(seconds)
        note("done")
"""
STEPS = "for _ in range(12): step()\n"
COUNTED = STEPS + "if SIDE == 'head': open(f'../seen-{1 + os.path.exists(\"../seen-1\")}', 'w')"
# A clock that only the benchmarks move, so that their times are exact.
TESTS = """
import pytest
now = [0.0]
pytestmark = pytest.mark.benchmark(timer=lambda: now[0], max_time=0.04)
def work(seconds):
    now[0] += seconds * (2 if SIDE == "head" and seconds == SLOWED else 1)
    return seconds
@pytest.mark.parametrize("size", [1, 2])
def test_sized(benchmark, size):
    note(f"sized {size}")
    benchmark.group, benchmark.extra_info["size"] = "sizes", size
    assert benchmark(work, size / 1e4) == size / 1e4
def test_pedantic(benchmark):
    benchmark.pedantic(work, setup=lambda: ((work(9) / 3,), {}), rounds=4, warmup_rounds=1)
    assert benchmark.stats["rounds"] == 4
"""


@pytest.fixture
def sides(tmp_path):
    def lay_out(code, run=f"{PYTHON} bench.py", **keys):
        for side in ("base", "head"):
            suite = {"benchmarks": {"b": {"run": run, "turns": True, **keys}}}
            write_suite(tmp_path / side, json.dumps(suite))
            (tmp_path / side / "bench.py").write_text(PRELUDE + textwrap.dedent(code))

    return lay_out


@pytest.fixture
def pair(sides, tmp_path, ghbench):
    def run(code, *options, rounds=1, status=0, **keys):
        sides(code, **keys)
        options = ["--baseline=../base", f"--max-rounds={rounds}", *options]
        run.said = ghbench("run", *options, cwd=head, expect=status)
        run.log = [line.split() for line in (tmp_path / "log").read_text().splitlines()]
        shard = shard_in(head)
        run.case, run.in_turns = shard.cases[0], [each.in_turns for each in shard.cases[0].order]
        assert not any(run.in_turns[:2])
        run.had_turns = all(run.in_turns[2:4]) and "not in turns" not in run.said.stdout
        run.all = {each.label: each for each in shard.results}
        return {each.name: each for each in shard.results if each.gate}

    head = tmp_path / "head"
    return run


def test_outside_ghbench_a_step_only_runs():
    with pytest.raises(KeyError), package.timed("step", batch=32):
        raise KeyError
    with pytest.raises(TypeError, match="needs a name"):
        package.timed(len)


@pytest.mark.parametrize("keys", [{}, {"turns": True}])
def test_a_plain_run_reports_steps_without_their_warm_up(tmp_path, keys):
    (tmp_path / "log").touch()
    code = (
        "step(seconds=1, batch=32)\nfor _ in range(3): step(seconds=0.03, batch=32)\nstep('once')"
    )
    write_suite(tmp_path / "head", "")
    (tmp_path / "head/bench.py").write_text(PRELUDE + code)
    run = f"{tools()}/python3.10/bin/python bench.py"
    shard, _ = measure(tmp_path / "head", json.dumps({"benchmarks": {"b": {"run": run, **keys}}}))

    step, once = (each for each in shard.results if each.gate)
    assert (step.label, step.unit, step.better) == ("step batch=32 time", "s", "lower")
    assert len(step.samples) == 3 and 0.03 <= min(step.samples) <= step.value < 1
    assert {each.label: each.value for each in shard.results}["step batch=32 first_time"] >= 1
    assert once.label == "once time"


def test_only_one_side_works_at_a_time_and_a_pair_is_one_sample(pair):
    code = "note('loads')\nfor _ in range(6): step(seconds=0.03 if SIDE == 'head' else 0.005)"
    found = pair(code, rounds=10)["step"]

    assert found.paired.verdict == "regressed"
    assert pair.had_turns and sum(pair.in_turns) == 2 * len(found.values)
    steps = [line[:2] for line in pair.log if line[1] != "loads"]
    assert all(a[0] == b[0] and b[1] == "done" for a, b in zip(steps[::2], steps[1::2]))  # noqa: B905
    assert [line[1] for line in pair.log[26:29]] == ["loads", "loads", "step"]
    assert len(list(groupby(side for side, _ in steps[24:48]))) >= 4
    loaders = [side for side, word, *_ in pair.log if word == "loads"]
    assert loaders == [launch.side for launch in pair.case.order]


def test_a_thread_that_spins_is_stopped_in_the_other_sides_turn(pair):
    code = """
        import threading
        def spin():
            while True:
                note("spins")
                time.sleep(0.001)
        threading.Thread(target=spin, daemon=True).start()
        for _ in range(8): step(seconds=0.03)
    """
    pair(code)

    working, intrusions = None, 0
    for side, word, *_ in pair.log:
        intrusions += working not in (None, side)
        working = {"step": side, "done": None}.get(word, working)
    spins = sum(word == "spins" for _, word, *_ in pair.log)
    assert spins > 50
    # A stopped thread still ends the write that it is in. Unstopped, half of all would intrude.
    assert intrusions < spins / 20


def test_a_step_around_others_does_not_count_the_other_sides_turns(pair):
    code = """
        with ghbench.timed("epoch"):
            for _ in range(4): step(seconds=0.5 if SIDE == "base" else 0.001)
    """
    epoch = pair(code)["epoch"]
    assert max(epoch.values) < min(epoch.base_values) / 2


def test_sides_with_other_steps_orders_and_counts_all_finish(pair):
    code = """
        names = ["a", "gone", "b"] if SIDE == "base" else ["b", "b", "added", "a"]
        for name in names:
            for _ in range(5): step(name)
    """
    found = pair(code)
    assert (found["added"].paired.verdict, found["gone"].paired.verdict) == ("new", "removed")
    assert [len(found[name].base_values + found[name].values) for name in "ab"] == [4, 4]
    assert pair.had_turns


def test_pytests_benchmarks_keep_the_readers_names_and_settled_ones_are_left_out(pair, ghbench):
    report = "--benchmark-json {{ out }}/r.json --benchmark-disable -n 2"
    keys = {"run": f"{PYTEST} {report}", "results": "{{ out }}/r.json"}
    found = pair(f"SLOWED = 2e-4\n{TESTS}", rounds=10, **keys)

    assert {name: (each.paired.verdict, each.paired.new) for name, each in found.items()} == {
        "bench.py::test_sized[1]": ("unchanged", pytest.approx(1e-4)),
        "bench.py::test_sized[2]": ("regressed", pytest.approx(4e-4)),
        "bench.py::test_pedantic": ("unchanged", pytest.approx(3)),
    }
    assert pair.had_turns
    assert sum(line[2] == "1" for line in pair.log) == 8 < len(pair.in_turns)


def test_a_test_that_is_skipped_or_fails_on_the_base_costs_no_other_its_turns(pair):
    more = """
def test_mended(benchmark):
    assert SIDE == "head"
    benchmark(work, 1)
def test_skipped(benchmark):
    pytest.skip() if SIDE == "head" else benchmark(work, 1)
"""
    found = pair(f"SLOWED = 0\n{TESTS}{more}", rounds=2, run=PYTEST)

    assert found["bench.py::test_mended"].paired.verdict == "new"
    assert found["bench.py::test_skipped"].paired.verdict == "removed"
    assert found["bench.py::test_sized[1]"].paired.verdict == "unchanged"
    assert pair.had_turns


@pytest.mark.parametrize(
    ("ending", "keys", "status", "message"),
    [
        ("os.kill(os.getpid(), 9)", {}, "failed", "signal 9"),
        ("time.sleep(60)", {"timeout": "1s"}, "timeout", "within its timeout"),
    ],
)
def test_a_head_that_dies_or_hangs_in_its_turn_fails(pair, ending, keys, status, message):
    pair(f"{STEPS}if SIDE == 'head': {ending}\n{STEPS}", status=1, **keys)

    assert pair.case.status == status and message in pair.case.message
    assert not any(is_alive(line[2]) for line in pair.log if line[1] == "step")
    assert "one after the other" not in pair.said.stderr


def test_a_time_budget_counts_only_the_sides_own_turns(pair):
    found = pair("while True: step()", **{"run-for": "0.5s"})
    assert len(found["step"].values) == 2 and pair.had_turns
    assert min(launch.seconds for launch in pair.case.order) >= 0.5


def test_a_launch_with_no_step_fails(tmp_path):
    shard, _ = measure(tmp_path, "benchmarks: {b: {run: 'true', turns: true}}", expect=1)
    assert "it timed no step" in shard.cases[0].message


ONE_FITS = """
import fcntl
try:
    fcntl.flock(memory := open("../memory", "w"), fcntl.LOCK_EX | fcntl.LOCK_NB)
except OSError:
    sys.exit("torch.OutOfMemoryError: CUDA out of memory")
"""


@pytest.mark.parametrize(
    ("code", "keys", "cause"),
    [
        (ONE_FITS, {}, "the two do not fit together"),
        (ONE_FITS.replace("CUDA out of memory", "busy"), {}, "the two do not fit together"),
        ("", {"env": {"WORLD_SIZE": "2"}}, "several of its processes"),
        ("step(); child = os.fork() and os.wait()\n", {}, "several of its processes"),
        ("print('latency (ms)', 5, sep='\\n')\n", {"results": "stdout"}, "it times 'b latency'"),
        ("", {"metrics": {"peak_gpu_memory": {"gate": True}}}, "`metrics` gates peak_gpu_memory"),
    ],
)
def test_what_cannot_take_turns_is_measured_one_after_the_other(pair, code, keys, cause):
    found = pair(code + STEPS, **keys)

    assert pair.in_turns == [False] * 4 and len(found["step"].values) == 2
    assert f"one after the other, and not in turns: {cause}" in pair.said.stdout
    assert pair.said.stderr.count("in turns, ") == 1


def test_a_gpu_in_exclusive_process_mode_is_not_even_tried(pair, gpus):
    for index in (0, 1):
        gpus.set(index, **{"compute-mode": 3})
    pair(f"note('loads')\n{STEPS}", gpus=1)
    assert "exclusive-process mode" in pair.said.stdout
    assert sum(line[1] == "loads" for line in pair.log) == 4


def test_a_long_first_step_is_no_stall_and_a_lock_is(pair):
    pair(f"if SIDE == 'head' and not os.path.exists('../seen-2'): step(seconds=11)\n{COUNTED}")
    assert pair.had_turns
    pair(f"import fcntl; fcntl.flock(lock := open('../lock', 'w'), fcntl.LOCK_EX)\n{STEPS}")
    assert "one side stalled" in pair.said.stdout


def test_steps_that_overlap_keep_their_true_times(pair):
    code = """
        import asyncio
        note("loads")
        async def steps(name, count, seconds):
            for _ in range(count):
                with ghbench.timed(name): await asyncio.sleep(seconds)
        async def both(): await asyncio.gather(steps("long", 4, 0.06), steps("short", 40, 0.005))
        asyncio.run(both())
    """
    pair(code, rounds=2)
    assert min(pair.all["long time"].values + pair.all["long first_time"].values) >= 0.06


def test_a_program_may_wait_for_all_its_children(pair):
    pair(f"{STEPS}try: os.wait()\nexcept ChildProcessError: pass")
    assert pair.had_turns


LOADER = """
import queue, threading
batches = queue.Queue(1)
def load():
    while True: time.sleep(0.08 if SIDE == "head" else 0.01); batches.put(1)
threading.Thread(target=load, daemon=True).start()
for _ in range(8):
    with ghbench.timed("step"): note("step"); batches.get(); time.sleep(0.04)
"""
SLOWER = {
    "stall": "for n in range(20): step(seconds=0.005 + 0.2 * (SIDE == 'head' and n == 13))",
    "more steps": f"{STEPS}for _ in range(4 * (SIDE == 'head')): step(seconds=0.05)",
    "loader": LOADER,
    "memory": ONE_FITS.replace('sys.exit("', 'memory = None  # ("')
    + "for _ in range(6): step(seconds=(0.01 + 0.01 * (SIDE == 'head')) * (1 if memory else 5))",
}


@pytest.mark.parametrize("turns", [True, False])
@pytest.mark.parametrize("name", SLOWER)
def test_what_the_user_pays_more_for_regresses(pair, name, turns):
    assert pair(SLOWER[name], rounds=10, turns=turns)["step"].paired.verdict == "regressed"


@pytest.mark.parametrize(("seconds", "verdict"), [(0.05, "regressed"), (0, "inconclusive")])
def test_a_step_that_raises_counts_and_cannot_fake_a_gain(pair, seconds, verdict):
    code = f"""
        import contextlib
        for n in range(9):
            with contextlib.suppress(KeyError), ghbench.timed("step"):
                note("step")
                if SIDE == "head" and n % 3: time.sleep({seconds}); raise KeyError
                time.sleep(0.01)
    """
    finding = pair(code, rounds=10)["step"].paired
    assert (finding.verdict, finding.is_cleared) == (verdict, verdict == "regressed")
    assert "steps raised KeyError" in pair.said.stdout


def test_any_param_names_the_same_series_in_every_process(pair):
    code = "for _ in range(3): step(a=object(), b=(1, 2), c={'x', 'y'}, d=step, e={1: 2})"
    (name,) = pair(code, turns=False)
    assert name == "step a=<object object> b=(1, 2) c=['x', 'y'] d=<function step> e={1: 2}"


@pytest.mark.parametrize("glob", ["*", "first_time"])
def test_a_slow_first_step_is_named_and_gated_only_by_its_name(pair, glob):
    code = f"step(seconds=0.6 if SIDE == 'head' else 0.05)\n{STEPS}"
    pair(code, rounds=10, metrics={glob: {"max-change": "90%"}}, turns=False)
    is_named = "Head starts far more slowly in every pair: step first_time" in pair.said.stdout
    assert (pair.said.stdout.startswith("1 regression"), is_named) == (glob != "*", glob == "*")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_pair_leaves_no_process_and_the_next_job_no_folder(sides, tmp_path, number):
    sides(f"{STEPS}while os.path.exists(os.environ['GHBENCH_STEPS'] + '/asks'): step('endless')")
    (temp := tmp_path / "temp").mkdir()
    job, log = (
        start("run", "--baseline=../base", cwd=tmp_path / "head", env={"TMPDIR": temp}),
        tmp_path / "log",
    )
    wait_until(
        lambda: log.exists() and "base endless" in (t := log.read_text()) and "head endless" in t
    )
    job.send_signal(number)
    assert finish(job, None).returncode

    pids = {line.split()[2] for line in log.read_text().splitlines() if "endless" in line}
    wait_until(lambda: not any(map(is_alive, pids)))
    finish(start("run", "--run=true", cwd=tmp_path / "head", env={"TMPDIR": temp}))
    assert not any(temp.iterdir())


def test_a_loaded_framework_is_waited_for_and_none_is_imported(pair):
    code = """
        import types
        step("before")
        assert not {"torch", "jax", "cupy"} & set(sys.modules)
        queued = []
        def synchronize(device):
            assert device == 1
            while queued: time.sleep(queued.pop())
        cuda = types.SimpleNamespace(
            is_initialized=lambda: True, device_count=lambda: 2, synchronize=synchronize
        )
        native = types.SimpleNamespace(_cuda_hasPrimaryContext=bool)
        for _ in range(3):
            with ghbench.timed("kernel"):
                sys.modules["torch"] = types.SimpleNamespace(cuda=cuda, _C=native)
                queued.append(0.05)
            assert not queued
    """
    assert min(pair(code)["kernel"].samples) >= 0.05


def test_a_calibration_launches_pairs_of_head(sides, tmp_path, ghbench):
    sides(STEPS)
    ghbench("calibrate", "--launches=4", "--json=c.json", cwd=tmp_path / "head")

    (series,) = json.loads((tmp_path / "head/c.json").read_text())["series"]
    pids = {line.split()[2] for line in (tmp_path / "log").read_text().splitlines()[::2]}
    assert (len(series["values"]), len(pids)) == (4, 9)

"""No accident in a paired run passes a slowdown, and none fails the same code."""

import json
import signal

import pytest
from suites import shard_in, write_suite
from support import finish, start, wait_until

pytestmark = pytest.mark.slow

COUNT = "echo >> count; n=$(wc -l < count); "


@pytest.fixture
def gate(tmp_path, ghbench):
    """Runs a script on each side, beside a case that is the same. Returns the report."""
    head = tmp_path / "head"

    def lay_out(base_script, head_script, **keys):
        case = {"run": "bash b.sh", "results": {"unit": "s"}, **keys}
        suite = {"benchmarks": {"same": {"run": "echo 1", "results": {"unit": "s"}}, "b": case}}
        for side, script in {"base": base_script, "head": head_script}.items():
            write_suite(tmp_path / side, json.dumps(suite))
            if script is not None:
                (tmp_path / side / "b.sh").write_text(COUNT + script)

    def judge(*files, passes):
        options = ["--fail-on=regression", "--json", tmp_path / "c.json"]
        return ghbench("compare", *files, *options, cwd=head, expect=int(not passes)).stdout

    def measure(base_script, head_script, *options, passes, **keys):
        lay_out(base_script, head_script, **keys)
        ghbench("run", "--baseline=../base", *options, cwd=head, expect=None)
        return judge(passes=passes)

    measure.lay_out, measure.judge, measure.head = lay_out, judge, head
    return measure


@pytest.mark.parametrize(
    "accident", ["[ $n = 3 ] && exit 1", "[ $n = 1 ] && echo nan && exit", "[ $n = 3 ] && exit"]
)
@pytest.mark.parametrize("side", ["base", "head"])
def test_a_flake_is_outlived(gate, accident, side):
    base, head = (f"{accident}; " * (side == each) for each in ("base", "head"))
    assert gate(f"{base}echo 1", f"{head}echo 2", passes=False).startswith("1 regression")


def test_the_same_code_passes_a_flake_on_each_side_and_the_report_names_it(gate):
    flaky = "[ $n = 2 ] && exit 1; echo 1"
    assert "a launch of the base was retried" in gate(flaky, flaky, passes=True)


def test_a_head_that_keeps_crashing_now_and_then_is_broken(gate):
    assert "1 case failed" in gate("echo 1", "[ $((n % 2)) = 0 ]  || exit 1; echo 1", passes=False)


@pytest.mark.parametrize(("head", "passes"), [("echo 2", False), ("echo 1", True)])
def test_a_base_that_stops_working_leaves_what_was_measured(gate, head, passes):
    report = gate("[ $n -gt 2 ] && exit 1; echo 1", head, passes=passes)
    assert "on the base, it exited with status 1" in report


def test_a_base_that_never_works_fails_unless_the_change_adds_the_script(gate, tmp_path):
    assert gate("exit 1", "echo 1", passes=False).startswith("1 not examined")
    (tmp_path / "base/b.sh").unlink()
    assert "1 new" in gate(None, "echo 1", passes=True)


def test_a_change_that_mends_one_benchmark_of_many_is_still_compared(gate):
    base, head = "echo name,time_s; echo a,1; exit 1", "echo name,time_s; echo a,2; echo c,1"
    assert gate(base, head, passes=False).startswith("1 regression, 1 unchanged, 1 new")


@pytest.mark.parametrize(("head", "passes"), [("echo 1.2", False), ("echo 1", True)])
def test_too_few_rounds(gate, head, passes):
    assert "Raise --max-rounds" in gate("echo 1", head, "--max-rounds=1", passes=passes)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_a_job_that_is_ended(gate, number):
    gate.lay_out("echo 1", "[ $n = 3 ] && touch late && sleep 5; echo 2")
    job = start("run", "--baseline=../base", cwd=gate.head)
    wait_until((gate.head / "late").exists)
    job.send_signal(number)
    finish(job, None)
    assert "Run it again" in gate.judge(passes=False)


@pytest.mark.parametrize(
    ("head", "keys", "said"),
    [
        ("a,5,50", {"metrics": {"tokens": {"work": True}}}, "tokens 100 → 50"),
        ("a,0,100", {}, "a time of zero or less is no measurement"),
        ("a,10,100", {"metrics": {"p99": {"max": "1s"}}}, "it has a limit"),
        ("a,10,401", {"must-not-match": ",401$"}, "must-not-match"),
        ("a,10,401", {"must-match": ",100$"}, "no line of its output matches"),
    ],
)
def test_a_broken_benchmark_is_not_a_fast_one(gate, head, keys, said):
    table = "echo name,time_ms,tokens; echo "
    assert said in gate(f"{table}a,10,100", f"{table}{head}", passes=False, **keys)


def test_in_a_fixed_time_the_faster_side_may_do_more(gate):
    def client(completed):
        result = {"model_id": "m", "completed": completed, "output_throughput": completed}
        return f"echo '{json.dumps(result | {'backend': 'sglang'})}'"

    assert "requests 100 → 200" in gate(client(100), client(200), passes=False)
    assert "1 improvement" in gate(client(100), client(200), passes=True, **{"run-for": "1m"})


def test_neither_a_merge_nor_a_second_attempt_weakens_a_proof(gate, ghbench):
    gate.lay_out("echo 1", "echo 2")
    for name, options in {"proof": ["b"], "same": ["same"], "noisy": ["b"]}.items():
        ghbench(
            "run", *options, "--baseline=../base", "--run-id=1", "--output", name, cwd=gate.head
        )
    again = json.loads((gate.head / "noisy/run.json").read_text())
    again["shards"][0]["attempt"] = 2
    again["results"][0]["paired"] |= {"verdict": "inconclusive", "ending": "noise", "shows": None}
    (gate.head / "noisy/run.json").write_text(json.dumps(again))

    gate.judge("noisy", passes=True)
    ghbench("merge", "proof", "same", "noisy", cwd=gate.head)
    assert "proven by an earlier attempt" in gate.judge(passes=False)
    stored = shard_in(gate.head).shards[0]
    assert (stored.gate.passed, stored.gate.headline) == (False, "1 regression, 1 unchanged")
    assert stored.pairing.rule


def test_the_jobs_log_has_progress_and_the_output_only_on_request(gate, ghbench):
    gate.lay_out("echo chatter >&2; echo 1", "echo chatter >&2; echo 2")
    quiet, loud = (
        ghbench("run", "b", "--baseline=../base", flag, cwd=gate.head)
        for flag in ("--no-show-output", "--show-output")
    )
    assert "chatter" not in quiet.stderr and "chatter" in loud.stderr
    assert "+100.0%" in quiet.stderr and " left" in quiet.stderr
    assert "--baseline ../base -- b" in quiet.stdout

import signal
import sys
import tarfile
from collections import Counter

import pytest
import safetensors.numpy
from rig.nvml import GIB
from rig.tools import tools
from support import finish, start, wait_until

pytestmark = pytest.mark.slow

DOUBLE = 'return {"y": 2 * case.input("x", 5), "noise": np.random.rand()}'
LOGGED = 'print(case.name, os.getpid(), file=open("ran", "a"))\n'
FAULTS = """
    if case.name == "crash": os.abort()
    if case.name == "hang": time.sleep(600)
    if case.name == "memory": raise RuntimeError("CUDA out of memory")
    if case.name == "error": return {"y": "text"}
    if case.name == "skip": case.skip("no kernel")
    x = case.input("x", 5, high=2 if case.name == "inputs" else 1)
    return {"y": x}
"""


def ran(tmp_path):
    return [line.split() for line in (tmp_path / "ran").read_text().splitlines()]


def test_inputs_depend_on_the_case_alone_and_names_are_never_paths(record, compare, tmp_path):
    cases = ["../../up", "a/b", 'op(Tensor([2], "größe"))', "$(id) <x>", "A/B"]
    record("a", DOUBLE, cases)
    record("b", DOUBLE, ["# reversed", *cases[::-1], "", cases[0]], "--workers", 2)
    assert compare("--bitwise", expect=0) == dict.fromkeys(cases, "pass")
    assert compare.json["warnings"] == []
    (archive,) = tmp_path.glob("a/*.tar")
    with tarfile.open(archive) as tar:
        outputs = [safetensors.numpy.load(tar.extractfile(member).read()) for member in tar]
    assert len({each["y"].tobytes() for each in outputs}) == len(cases)


def test_a_fault_costs_one_case_and_recording_still_succeeds(record, compare, tmp_path):
    cases = ["first", "error", "skip", "inputs", "crash", "hang", "memory", "last"]
    record("a", 'return {"y": case.input("x", 5)}', cases)
    record("b", f"\n    {LOGGED}{FAULTS}", cases, "--timeout", "1s")

    assert list(compare(expect=1).values()) == [
        *("pass", "error", "skipped", "inputs-differ", "crash", "timeout", "out-of-memory", "pass")
    ]
    assert compare.cases["skip"]["message"] == "on the candidate: no kernel"
    assert list(Counter(pid for _, pid in ran(tmp_path)).values()) == [5, 1, 1, 1]
    assert "another version of the function" in compare.json["warnings"][0]


def test_another_seed_and_another_list_are_named(record, compare):
    record("a", DOUBLE, ["x", "y"], "--seed", 1)
    record("b", DOUBLE, ["x", "z"], "--seed", 2)
    assert compare(expect=1) == {
        "x": "inputs-differ",
        "z": "missing-reference",
        "y": "missing-candidate",
    }
    assert compare.json["warnings"] == [
        "The reference has another seed: 1, not 2.",
        "The reference is of another list of cases.",
    ]


def test_both_sides_can_be_sharded_and_a_missing_shard_fails(record, compare):
    cases = [f"op {n}" for n in range(12)]
    for side, shard in [("a", "1/2"), ("b", "1/3"), ("b", "2/3"), ("b", "3/3")]:
        record(side, DOUBLE, cases, "--shard", shard)
    assert set(compare(expect=1).values()) == {"pass", "missing-reference"}
    assert compare.json["missing_shards"] == ["the reference's shard 2/2"]
    record("a", DOUBLE, cases, "--shard", "2/2")
    assert sorted(
        name for n in (1, 2, 3) for name in compare("--shard", f"{n}/3", expect=0)
    ) == sorted(cases)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_job_resumes_and_repeats_the_case_that_was_cut_off(
    record, compare, tmp_path, number
):
    waits = 'while case.name == "cut" and os.path.exists("hold"): time.sleep(0.05)\n'
    body, cases = LOGGED + waits + DOUBLE, ["before", "cut", "after"]
    record("a", body, cases)
    (tmp_path / "ran").write_text("")
    (tmp_path / "hold").touch()
    arguments = ["ops.py", "--cases", "cases.txt", "--python", sys.executable, "--output", "b"]
    job = start("outputs", "record", *arguments, cwd=tmp_path, env={"TMPDIR": "/tmp"})
    wait_until(lambda: len(ran(tmp_path)) == 2 and (tmp_path / "b/cases.jsonl").read_text())
    job.send_signal(number)
    finish(job, None)
    assert compare(expect=1) == {
        "before": "pass",
        "cut": "missing-candidate",
        "after": "missing-candidate",
    }
    (tmp_path / "hold").unlink()

    assert "Resuming: 1 of 3" in record("b", body, cases).stderr

    assert [name for name, _ in ran(tmp_path)] == ["before", "cut", "cut", "after"]
    assert set(compare(expect=0).values()) == {"pass"}
    assert "Resuming" not in record("b", body, cases).stderr


def test_workers_spread_over_leased_gpus_as_their_memory_allows(record, gpus, tmp_path):
    gpus.set(1, total=15 * GIB)
    body = 'print(os.environ["CUDA_VISIBLE_DEVICES"], os.getpid(), file=open("ran", "a"))\n'
    body += 'while len(open("ran").readlines()) < 3: time.sleep(0.02)\nreturn 1'
    record("a", body, "abcdef", "--gpus", "all", "--workers", 2, "--gpu-memory", "10GiB")
    assert Counter(gpu for gpu, _ in set(map(tuple, ran(tmp_path)))) == {
        "0": 2,
        "1": 1,
    }


def test_cases_come_from_a_suites_matrix_or_a_command(ghbench, compare, tmp_path):
    (tmp_path / "suite.yml").write_text("benchmarks: {fill: {matrix: {n: [2, 3]}}}")
    (tmp_path / "ops.py").write_text(
        "def by_params(case): return case.params['n']\ndef by_name(case): return int(case.name[-1])"
    )
    own = ["outputs", "record", "--python", sys.executable]
    ghbench(*own, "ops.py:by_params", "--suite", "suite.yml", "--output", "a")
    ghbench(*own, "ops:by_name", "--cases-from", "seq -f 'fill n=%g' 2 3", "--output", "b")
    assert compare(expect=0) == {"fill n=2": "pass", "fill n=3": "pass"}


def test_a_function_that_cannot_be_imported_and_a_recording_that_is_too_large(record):
    assert "SyntaxError" in record("a", "return (", ["x"], expect=2).stderr
    assert (
        "over the max-size"
        in record("a", "return np.ones(999)", ["x"], "--max-size", "4kB", expect=1).stderr
    )


def test_a_cut_archive_costs_only_the_cases_that_are_gone(record, compare, tmp_path):
    for side in "ab":
        record(side, DOUBLE, ["first", "second"])
    (archive,) = tmp_path.glob("b/*.tar")
    archive.write_bytes(archive.read_bytes()[:-500])
    assert compare(expect=1) == {"first": "pass", "second": "error"}


EXPECTED = """
    import ml_dtypes
    x = case.input("x", (2, 3), "bfloat16")
    if case.name == "gradient":
        return {"y": [(x * x).T, x.max()], "grads": {"x": 2 * x}}
    return np.array([[1.5, -2], [0.25, 12]]).T.astype(getattr(ml_dtypes, case.name, case.name))
"""
TORCH = """
    import sys, torch
    assert "ghbench.errors" not in sys.modules
    x = torch.tensor(case.input("x", (2, 3), "bfloat16"), requires_grad=True)
    if case.name == "gradient":
        (x * x).sum().backward()
        return {"y": ((x * x).T, x.max()), "grads": {"x": x.grad, "unused": None}}
    return torch.tensor([[1.5, -2], [0.25, 12]]).to(getattr(torch, case.name)).T
"""
PADDLE = """
    import paddle
    x = paddle.to_tensor(case.input("x", (2, 3), "bfloat16"), stop_gradient=False)
    if case.name == "gradient":
        (x * x).sum().backward()
        return {"y": [(x * x).T, x.max()], "grads": {"x": x.grad}}
    return paddle.to_tensor([[1.5, -2], [0.25, 12]]).T.astype(case.name)
"""


@pytest.mark.parametrize(
    ("name", "body"), [("torch", TORCH), ("paddle", PADDLE)], ids=["torch", "paddle"]
)
def test_a_real_frameworks_tensors_keep_their_bits(record, compare, name, body):
    floats = [
        "float16",
        "bfloat16",
        "float8_e4m3fn",
        "float8_e5m2",
        "float64",
        "complex64",
        "complex128",
    ]
    cases = ["gradient", "int64", "bool", *floats]
    record("a", EXPECTED, cases)
    record("b", body, cases, python=tools() / "frameworks/bin/python")
    assert compare("--bitwise", expect=0) == dict.fromkeys(cases, "pass")
    assert name in compare.json["candidate"]["frameworks"]
    assert "More than the device differs" in compare.done.stdout

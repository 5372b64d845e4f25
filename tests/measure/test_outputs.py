"""A change's outputs against its base's, through the real command and to the exit status."""

import json
import sys
import textwrap

import pytest
from sides import suite

from ghbench import load

pytestmark = pytest.mark.slow

PRELUDE = """import os, random, sys, time
import ghbench
HEAD = {}
"""
NUMPY = "import numpy as np\nx = np.linspace(1, 2, 1000, dtype='float32')\n"


def program(code, run="", **keys):
    """The two commits of a program that prints its own time, which is 1 unless it sets `took`."""
    body = f"took = 1\n{textwrap.dedent(code)}\nprint(took)\n"
    files = suite(work={"run": f"{sys.executable} work.py {run}", **keys})
    return [files | {"work.py": PRELUDE.format(is_head) + body} for is_head in (False, True)]


def outputs(change):
    found = json.loads((change.folder / "c.json").read_text())["outputs"]
    return {each["name"]: each for each in found}


def statuses(change):
    return {name: each["status"] for name, each in outputs(change).items()}


def launches(change):
    return len(change.shard.cases[0].order)


def words(change):
    return " ".join(change.report.split())


def test_a_true_speed_up_is_the_headline_and_costs_no_launch(change):
    code = (
        NUMPY
        + """
took = random.gauss(0.5 if HEAD else 1, 0.001)
ghbench.check("y", {"y": x + 1e-6 * HEAD, "text": "hello", "ids": [1, 2, 3]}, batch=2)
"""
    )
    assert change(*program(code), passes=True) == {"work": "improved"}
    assert statuses(change) == {"y": "same"}
    assert "2.00 times as fast (" in change.report
    assert "), with the same outputs" in change.report
    assert launches(change) <= 10
    assert not (change.checkout / "ghbench-out/differing-outputs").exists()


def test_an_improvement_says_that_nothing_was_checked(change):
    change(*program("took = 0.5 if HEAD else 1"), passes=True)
    assert "2.00 times as fast (2.00 to 2.00), with no output checked" in change.report


def test_each_way_to_differ_is_named(change):
    code = (
        NUMPY
        + """
def either(name, base, head):
    ghbench.check(name, head if HEAD else base)
either("tail", x, np.where(np.arange(1000) < 999, x, 0))
either("nan", x, np.where(np.arange(1000) == 7, np.nan, x))
either("shape", x, x[:-1])
either("dtype", x, x.astype("float16"))
either("key", {"a": 1, "b": 2}, {"a": 1})
either("text", "one\\ntwo\\nthree\\n", "one\\nzwei\\nthree\\n")
either("records", *([{"id": n, "p": n / 3 + d * (n == 99)} for n in range(200)] for d in (0, 1)))
either("kept", x, x)
for step in range(9 if HEAD else 10):
    ghbench.check("steps", step)
ghbench.check("added" if HEAD else "dropped", 1.5)
"""
    )
    change(*program(code), passes=False)
    differing = ["tail", "nan", "shape", "dtype", "key", "text", "records", "steps"]
    others = {"kept": "same", "added": "new", "dropped": "missing"}
    assert statuses(change) == dict.fromkeys(differing, "differs") | others
    found = outputs(change)
    assert found["tail"]["closeness"]["largest_absolute"]["index"] == [999]
    assert found["nan"]["closeness"]["non_finite"] == 1
    assert found["shape"]["note"] == "its shape [1000] became [999]"
    assert found["dtype"]["note"] == "its dtype float32 became float16"
    assert (found["key"]["part"], found["key"]["note"]) == (".b", "only the base has it")
    assert found["text"]["diff"] == " one\n-two\n+zwei\n three"
    assert found["steps"]["note"] == "10 steps became 9"
    assert "8 outputs differ, 1 output is missing" in change.report
    kept = [f"ghbench-out/differing-outputs/{side}" for side in ("base", "head")]
    assert "shape-differs" in change.ghbench("outputs", "compare", *kept, expect=1).stdout


def test_the_tolerance_that_the_report_names_lets_it_pass(change):
    code = NUMPY + "ghbench.check('y', x * np.float32(1.001 if HEAD else 1))"
    change(*program(code), passes=False)
    rtol = outputs(change)["y"]["closeness"]["passing_rtol"]
    assert f"rtol {rtol:g}" in words(change)
    (change.checkout / "allowed.yml").write_text(f"- {{output: y, rtol: {rtol}}}")
    wider = program(code, outputs={"tolerances": "allowed.yml"})[1]
    (change.checkout / "ghbench.yml").write_text(wider["ghbench.yml"])
    change.gate(passes=True)
    assert "loosens or removes a limit: outputs.tolerances" in words(change)


@pytest.mark.parametrize("noise", [0, 0.002])
def test_a_loss_that_parts_late_is_found_at_its_step_and_drawn(change, noise):
    code = f"""
for step in range(400):
    loss = 1 + 5 * 0.99**step + random.uniform(0, {noise})
    ghbench.check("loss", loss + 0.2 * (HEAD and step >= 321))
"""
    change(*program(code), passes=False)
    assert outputs(change)["loss"]["step"] == 321
    assert "from step 321" in words(change)
    assert (change.checkout / "ghbench-out/logs/curves.png").read_bytes().startswith(b"\x89PNG")


def test_outputs_that_vary_are_held_against_the_bases_own_variation(change):
    code = (
        NUMPY
        + """
def noisy():
    return x + np.random.normal(0, 1e-3, 1000).astype("float32")
ghbench.check("atomics", noisy())
ghbench.check("sampled", str(random.random()))
ghbench.check("mixed", {"sampled": np.random.rand(100), "steady": x + 0.01 * HEAD * WRONG})
ghbench.check("biased", noisy() + 0.01 * HEAD * WRONG)
"""
    )
    change(*program("WRONG = int(os.environ.get('WRONG', 0))\n" + code), passes=True)
    right = {"atomics": "same", "sampled": "varies", "mixed": "varies", "biased": "same"}
    assert statuses(change) == right
    assert "2 outputs too varied to compare" in change.report
    change.env["WRONG"] = "1"
    change.gate(passes=False)
    assert statuses(change) == right | {"mixed": "differs", "biased": "differs"}
    assert outputs(change)["mixed"]["part"] == ".steady"


@pytest.mark.parametrize(("head", "status"), [("0", "same"), ("HEAD", "differs")])
def test_inputs_that_follow_the_seed_hide_no_difference(change, head, status):
    code = f"ghbench.check('y', random.Random(sys.argv[1]).random() + 0.01 * {head})"
    change(*program(code, "{{ seed }}"), passes=status == "same")
    assert statuses(change) == {"y": status}


def test_a_short_budget_does_not_let_a_difference_pass(change):
    change(*program("ghbench.check('y', HEAD)"), "--max-rounds=1", passes=False)
    assert (statuses(change), launches(change)) == ({"y": "differs"}, 4)


def test_files_of_any_language_are_compared_and_a_stale_one_is_not(change):
    def commit(word, writes):
        run = f"echo {word} > {{{{ out }}}}/a.txt; printf 'x\\0{word}' > {{{{ out }}}}/b.bin; "
        run += f"echo same > {{{{ out }}}}/c.txt; {'echo 1 > kept.csv; ' * writes}echo 1"
        globs = ["{{ out }}/*", "kept.csv", "typo.npy"]
        return suite(work={"run": run, "outputs": globs}) | {"kept.csv": "1\n"}

    change(commit("old", True), commit("new", False), passes=False)
    assert statuses(change) == {
        "a.txt": "differs",
        "b.bin": "differs",
        "c.txt": "same",
        "kept.csv": "missing",
        "typo.npy": "missing",
    }
    assert outputs(change)["b.bin"]["note"] == "it first differs at byte 2"
    assert "-old" in change.report


def test_tensor_files_get_their_dtypes_tolerance(change):
    code = (
        NUMPY
        + """
np.save(sys.argv[1] + "/near.npy", x + 1e-6 * HEAD)
np.savez(sys.argv[1] + "/far.npz", a=x, b=x + HEAD)
"""
    )
    change(*program(code, "{{ out }}", outputs="{{ out }}/*.np?"), passes=False)
    assert statuses(change) == {"near.npy": "same", "far.npz": "differs"}
    assert outputs(change)["far.npz"]["part"] == ".b"


def test_neither_history_nor_the_comment_quotes_an_output_and_nothing_a_secret(change):
    code = "ghbench.check('answer', f'PRIVATE {HEAD} ' + os.environ['MY_TOKEN'])"
    change.commit(*program(code))
    change.env["MY_TOKEN"] = "s3cr3t-value"
    options = ["--baseline=auto", "--fail-on=regression", "--history=h", "--markdown=comment.md"]
    assert "+PRIVATE True" in change.ghbench("ci", *options, expect=1).stdout
    change.ghbench("record", "ghbench-out/run.json", "--history=h")
    for path in filter(lambda path: path.is_file(), change.checkout.rglob("*")):
        place = path.relative_to(change.checkout).parts
        assert b"s3cr3t-value" not in path.read_bytes()
        if place[0] in ("h", "comment.md") or "site" in place:
            assert b"PRIVATE" not in path.read_bytes()
    assert "1 output differs" in (change.checkout / "comment.md").read_text()
    assert (
        "Failed: 1 output differs" in (change.checkout / "ghbench-out/site/index.html").read_text()
    )


def test_a_check_that_cannot_fail_gets_a_warning(change):
    code = NUMPY + "took = 0.5 if HEAD else 1; ghbench.check('y', x * 1e-9)"
    change(*program(code), passes=True)
    assert "The check cannot fail" in words(change)
    assert "with no output checked" in change.report


def test_outputs_beyond_the_limit_are_refused(change):
    files = suite(work={"run": "truncate -s 50G {{ out }}/y; echo 1", "outputs": "{{ out }}/y"})
    change(files, files | {"other": ""}, passes=False)
    assert "at most 2 GB of outputs" in change.shard.cases[0].message


@pytest.mark.parametrize("step", ["with ghbench.timed('step'):", "if True:"])
def test_saving_is_no_part_of_the_time(change, step):
    code = f"""
class Slow(dict):
    def __iter__(self):
        time.sleep(1)
        return super().__iter__()
{step}
    ghbench.check("y", Slow(y=1))
"""
    change.commit(*program(code, results=None))
    change.ghbench("run", "--baseline=auto", "--max-rounds=1")
    [gated] = [each for each in load(change.checkout / "ghbench-out/run.json").results if each.gate]
    assert max(gated.values) < 0.9


def test_a_program_needs_no_numpy_and_runs_without_a_base(change):
    code = "sys.modules['numpy'] = None; ghbench.check('y', [{'loss': 0.5, 'ids': [1, 2]}, 'text'])"
    change(*program(code), passes=True)
    assert statuses(change) == {"y": "same"}
    change.ghbench("run")


TESTS = """
def test_sum(benchmark):
    benchmark(sum, range(100 + {}))
def test_kept(benchmark):
    benchmark.pedantic(sorted, ([3, 1, 2],), rounds=5)
def test_unknown(benchmark):
    benchmark(object)
"""


def test_what_a_pytest_benchmark_returns_fails_only_if_asked_to(change):
    def commit(extra, **keys):
        run = f"{sys.executable} -m pytest -q --benchmark-max-time=0.02 test_it.py"
        keys |= {"run": run, "turns": True, "results": None, "metrics": {"time": {"gate": False}}}
        keys["metrics"] |= {"*kept time": {"gate": True, "max-change": "900%"}}
        return suite(work=keys) | {"test_it.py": TESTS.format(extra)}

    change(commit(0), commit(1), passes=True)
    assert statuses(change) == {"test_it.py::test_sum": "differs", "test_it.py::test_kept": "same"}
    assert "1 output differs (not gated)" in change.report
    (change.checkout / "ghbench.yml").write_text(commit(1, outputs={"gate": True})["ghbench.yml"])
    change.gate("--max-rounds=2", passes=False)


@pytest.mark.parametrize(
    ("took", "output", "expected", "said"),
    [
        (0.8, "1", "10%", "1.25 times as fast"),
        (0.97, "1", "2%", "1.03 times as fast"),
        (0.92, "1", "10%", "Not proven better by 10% (only by"),
        (1, "1", "10%", "Not proven better by 10%"),
        (0.8, "1 + HEAD", "10%", "1 output differs"),
    ],
)
def test_expect_faster(change, took, output, expected, said):
    code = f"took = random.gauss({took} if HEAD else 1, 0.001); ghbench.check('y', {output})"
    change.commit(*program(code))
    status = int("times" not in said)
    assert said in change.ghbench("ci", f"--expect-faster={expected}", expect=status).stdout
    change.ghbench("compare", f"--expect-faster={expected}", expect=status)


def test_bisect_finds_where_an_output_changed_and_passes_over_a_revert(change):
    answers = ["1", "1", "7", "7", "7", "1", "1", "2", "1/0", "2", "2", "3"]
    files = program("")[0]
    commits = [
        change.repository.commit(
            files | {"work.py": f"import ghbench\nghbench.check('y', {answer})\nprint(1) # {n}"}
        )
        for n, answer in enumerate(answers)
    ]
    change.repository.check_out(change.checkout, "refs/heads/main")
    done = change.ghbench("bisect", commits[0], commits[-1], "--json=b.json")
    found = json.loads((change.checkout / "b.json").read_text())
    assert [each["candidates"] for each in found["culprits"]] == [[commits[7]], [commits[11]]]
    assert "changed the output y" in done.stdout


def test_noise_in_large_values_or_in_the_length_hides_no_error(change):
    code = """
import numpy as np
for step in range(60):
    value = (20 + 50_000 * 0.7**step) * random.gauss(1, 1e-3)
    ghbench.check("perplexity", value * (1.2 if HEAD and step >= 50 else 1))
for step in range(1 if HEAD else random.randint(95, 105)):
    ghbench.check("tokens", step)
ragged = np.ones(random.randint(1, 1000))
ghbench.check("ragged", ragged * np.nan if HEAD else ragged)
ghbench.check("mixed", [10**8 + HEAD, 0.5])
ghbench.check("twice", {"a.b": int(HEAD), "a": {"b": 1}})
ghbench.check("words", np.array(["a", "b"]))
"""
    change(*program(code), passes=False)
    assert [name for name, status in statuses(change).items() if status != "differs"] == ["words"]
    assert outputs(change)["perplexity"]["step"] == 50


def test_a_demanded_speed_up_is_not_met_while_an_output_is_too_varied(change):
    code = 'took = 0.5 if HEAD else 1\nghbench.check("y", str(random.random()))'
    change(*program(code), passes=True)
    said = change.ghbench("compare", "--expect-faster=10%", expect=1).stdout
    assert "Faster, but not shown to give the same outputs" in said


def test_a_tensor_of_many_chunks_is_compared_in_its_place(change):
    code = """
import numpy as np
x = np.linspace(1, 2, 200_000, dtype="float32")
ghbench.check("near", x + 1e-6 * HEAD)
np.save(sys.argv[1] + "/far.npy", x + 1e-6 * HEAD + HEAD * (x == 2))
"""
    change(*program(code, "{{ out }}", outputs="{{ out }}/*.npy"), passes=False)
    assert statuses(change) == {"near": "same", "far.npy": "differs"}
    assert outputs(change)["far.npy"]["closeness"]["mismatched"] == 1

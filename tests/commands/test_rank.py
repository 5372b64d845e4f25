import json
import sys

import pytest
from suites import write_suite

pytestmark = pytest.mark.slow

READ = "results: {metric: time, unit: s}"


@pytest.fixture
def rank(ghbench, tmp_path):
    def ranked(text, *options, expect=0):
        """Each ranking's statuses by the candidates' values, best first."""
        write_suite(tmp_path, text)
        ranked.done = ghbench("rank", *options, "--json=r.json", expect=expect)
        if expect == 2:
            return ranked.done.stderr
        ranked.found = json.loads((tmp_path / "r.json").read_text())
        return [
            {",".join(c["values"].values()): c["status"] for c in each["candidates"]}
            for each in ranked.found["rankings"]
        ]

    return ranked


def test_a_variable_and_a_matrix_key_are_raced_for_each_other_setting(rank, tmp_path):
    suite = f"""
    vars: {{a: 1}}
    benchmarks:
      work:
        matrix: {{b: [1], size: [1, 100]}}
        run: a={{{{ a }}}} b={{{{ b }}}}; echo $((a * {{{{ size }}}} + 10 / (a + b) * 10))
        {READ}
      other: {{run: exit 1}}
    """
    small, large = rank(suite, "--over=a=1,2,3", "--over=b=1,2")
    assert [each["params"] for each in rank.found["rankings"]] == [{"size": 1}, {"size": 100}]
    assert list(small.items())[:3] == [("2,2", "best"), ("3,1", "tied"), ("3,2", "tied")]
    assert list(large.items())[:2] == [("1,2", "best"), ("1,1", "worse")]
    second = rank.found["rankings"][1]["candidates"][1]
    assert (second["estimate"], second["change"]) == (150, pytest.approx(20 / 130))
    assert second["interval"][0] <= second["change"] <= second["interval"][1]
    assert "--set a=2 b=2" in rank.done.stdout
    assert (tmp_path / "ghbench-out/ranking/ranking.png").exists()


def test_one_that_crashes_breaks_a_limit_or_gives_other_outputs_cannot_win(rank, tmp_path):
    (tmp_path / "work.py").write_text("""
import sys, ghbench
way = sys.argv[1]
if way == "crashes": sys.exit(3)
ghbench.check("y", [way == "wrong", int(sys.argv[2])])
print("time_s,memory_mb")
print({"usual": 3, "good": 2}.get(way, 1), 900 if way == "greedy" else 100, sep=",")
""")
    suite = f"""
    vars: {{way: usual}}
    benchmarks:
      work:
        run: {sys.executable} work.py {{{{ way }}}} {{{{ seed }}}}
        results: stdout
        metrics: {{memory: {{max: 500MB}}}}
    """
    [found] = rank(suite, "--over=way=wrong,crashes,greedy,good,usual", "--metric=time")
    failed = dict.fromkeys(["wrong", "crashes", "greedy"], "failed")
    assert found == {"good": "best", "usual": "worse"} | failed
    notes = {c["values"]["way"]: c["note"] for c in rank.found["rankings"][0]["candidates"]}
    assert "above its ceiling" in notes["greedy"]
    assert "its output y is not that of way=usual" in notes["wrong"]


def test_each_candidate_has_its_own_build(rank, tmp_path):
    suite = f"""
    vars: {{level: 1}}
    benchmarks:
      work:
        setup: test {{{{ level }}}} != 1; echo {{{{ level }}}} > built
        run: cat built
        {READ}
    """
    assert rank(suite, "--over=level=3,1,2") == [{"2": "best", "3": "worse", "1": "failed"}]
    assert not (tmp_path / "built").exists()


def test_a_param_that_echoes_the_raced_value_does_not_split_the_ranking(rank):
    suite = """
    vars: {n: 1}
    benchmarks:
      work:
        run: n={{ n }}; printf "benchmark,threads,time_s\\na,t$n,$n\\nb,t$n,$((9 - n))\\n"
        results: stdout
    """
    assert rank(suite, "--over=n=1,2") == [{"1": "best", "2": "worse"}, {"2": "best", "1": "worse"}]


def test_candidates_share_one_lease_of_which_each_gets_its_part(rank, gpus):
    suite = f"""
    benchmarks:
      work:
        matrix: {{tp: [1]}}
        gpus: "{{{{ tp }}}}"
        run: echo $((10 - ${{#CUDA_VISIBLE_DEVICES}}))
        {READ}
    """
    assert rank(suite, "--over=tp=1,2,4") == [{"2": "best", "1": "worse", "4": "failed"}]


def test_time_that_runs_out_leaves_candidates_undecided(rank):
    suite = f"vars: {{a: 1}}\nbenchmarks: {{work: {{run: 'sleep 1; echo {{{{ a }}}}', {READ}}}}}"
    [found] = rank(suite, "--over=a=1,2,3,4,5,6,7,8,9", "--max-time=4s")
    assert list(found.values()) == ["best", *["undecided"] * 8]
    assert "Best so far" in rank.done.stdout


def test_a_race_that_nobody_can_win_fails(rank):
    suite = "vars: {a: 1}\nbenchmarks: {work: {run: 'exit {{ a }}'}}"
    assert rank(suite, "--over=a=1,2", expect=1) == [{"1": "failed", "2": "failed"}]


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ([], "name the values to race"),
        (["--over=aa=1,2"], "Did you mean 'a'?"),
        (["--over=a=1"], "two or more different values"),
        (["--over=a=1,2", "--over=idle=1,2"], "nothing that is measured uses {{ idle }}"),
        (["--over=a=1,2", "--metric=tiem"], "Did you mean 'time'?"),
    ],
)
def test_mistakes_are_named(rank, options, said):
    suite = f"vars: {{a: 1, idle: 1}}\nbenchmarks: {{work: {{run: 'echo {{{{ a }}}}', {READ}}}}}"
    assert said in rank(suite, *options, expect=2)

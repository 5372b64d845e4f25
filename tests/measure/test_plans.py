import json

import pytest
from suites import measure, shard_in, statuses, values, write_suite

pytestmark = pytest.mark.slow

OVERHEAD = """
    benchmarks:
      train:
        run: printf '%s\\n' 99 $(({{ cost }} * 9)) $(({{ cost }} * 10)) $(({{ cost }} * 11))
        matrix: {task: [a, b], cost: [1, 3]}
        results: {path: stdout, metric: step, unit: ms, skip-first: 1}
        relative-to: {cost: 1}
"""


def test_one_command_needs_no_suite_file(ghbench, tmp_path):
    done = ghbench("run", "--run", "sleep 0.05", "--repeat", "2", "--testbed", "rig")
    [result] = shard_in(tmp_path).results
    assert (result.label, result.testbed) == ("sleep 0.05 wall_time", "rig")
    assert (result.unit, result.better, len(result.values)) == ("s", "lower", 2)
    assert min(result.values) >= 0.05
    assert "wall_time" in done.stdout
    assert "[1/1] sleep 0.05: launch 2 of 2" in done.stderr


def test_setup_warmup_repeat_env_and_set_in_the_suites_folder(ghbench, tmp_path):
    suite = """
        vars: {word: old}
        benchmarks:
          b:
            setup: echo setup >> trace
            run: echo $WORD $(ls -A {{ out }}) >> trace; touch {{ out }}/x; wc -l < trace
            env: {WORD: "{{ word }}{{ n }}"}
            matrix: {n: [1]}
            warmup: 1
            repeat: 2
            results: stdout
    """
    write_suite(tmp_path / "my suite", suite)
    ghbench("run", "--suite", "my suite/ghbench.yml", "--set", "word=new")
    assert (tmp_path / "my suite/trace").read_text().split() == ["setup", "new1", "new1", "new1"]
    shard = shard_in(tmp_path)
    assert values(shard) == {"b n=1 value": [3, 4]}
    assert shard.shards[0].overrides == {"word": "new"}
    logs = sorted(path.name for path in tmp_path.glob("ghbench-out/logs/*/*"))
    assert logs == ["launch-1.log", "launch-2.log", "setup.log", "warm-up-1.log"]


def test_a_selection_brings_its_partner_and_the_ratio_has_a_spread(tmp_path):
    shard, _ = measure(tmp_path, OVERHEAD, "cost=3", "--skip", "task=b")
    assert values(shard) == {
        "train task=a cost=1 step": [0.01],
        "train task=a cost=3 step": [0.03],
        "train task=a cost=3 step_ratio": [pytest.approx(3)],
    }
    assert shard.results[-1].spread == pytest.approx(3 * 0.1 * 2**0.5)


def test_shards_cover_the_plan_also_when_one_has_nothing_to_do(tmp_path):
    shards = [
        measure(tmp_path, OVERHEAD, "--shard", f"{index}/3", env={"PYTHONHASHSEED": index})[0]
        for index in (1, 2, 3)
    ]
    assert [list(statuses(shard)) for shard in shards] == [
        ["train task=a cost=1", "train task=a cost=3"],
        ["train task=b cost=1", "train task=b cost=3"],
        [],
    ]
    assert len({shard.shards[0].name for shard in shards}) == 3


def test_list_prints_the_plan_or_a_workflow_matrix_and_runs_nothing(ghbench, tmp_path):
    write_suite(tmp_path, OVERHEAD)
    assert "4 cases, 4 launches" in ghbench("run", "--list").stdout
    jobs = json.loads(ghbench("run", "--list", "--list-format", "matrix").stdout)["include"]
    assert [(job["shard"], job["params"]) for job in jobs] == [
        ("1/2", {"task": "a"}),
        ("2/2", {"task": "b"}),
    ]
    assert not (tmp_path / "ghbench-out").exists()


def test_an_unknown_placeholder_fails_before_anything_runs(ghbench, tmp_path):
    write_suite(tmp_path, "benchmarks:\n  a: {run: touch ran}\n  b:\n    run: ls {{ uot }}")
    assert "ghbench.yml:4: benchmarks.b.run: unknown placeholder" in ghbench("run", expect=2).stderr
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ([], "there is no suite file ghbench.yml"),
        (["--shard", "0/2"], "I counts from 1"),
        (["--max-time", "soon"], "Write it like 90s"),
        (["--run", "true", "--suite", "a.yml"], "not both"),
        (["--results", "a.csv"], "the command in --run"),
    ],
)
def test_bad_use_exits_with_2_and_the_fix(ghbench, arguments, advice):
    assert advice in ghbench("run", *arguments, expect=2).stderr


def test_a_suite_saved_on_windows_reads_the_same(ghbench, tmp_path):
    text = "benchmarks:\n  größe:\n    run: |\n      x=4\n      echo $x\n    results: stdout\n"
    (tmp_path / "ghbench.yml").write_text(text, encoding="utf-8-sig", newline="\r\n")
    ghbench("run")
    assert values(shard_in(tmp_path)) == {"größe value": [4]}


def test_awkward_names_stay_text(tmp_path):
    name = "a 'b' \"c\" | :: $(id) [é模] ../*"
    benchmark = {
        "run": "printf %s {{ p }} > seen; echo 1 > {{ out }}/n.txt",
        "matrix": {"p": [name]},
        "results": "{{ out }}/*.txt",
    }
    (scratch := tmp_path / "tmp [1] it's").mkdir()
    suite = json.dumps({"benchmarks": {name: benchmark}})
    shard, _ = measure(tmp_path, suite, name, env={"TMPDIR": scratch})
    assert (tmp_path / "seen").read_text(encoding="utf-8") == name
    assert values(shard) == {f"{name} p={name} value": [1]}
    assert len(list(tmp_path.glob("ghbench-out/logs/*/launch-1.log"))) == 1
    assert not list(scratch.iterdir())

import json

import pytest
from samples import lines
from suites import measure

from ghbench.errors import BadInput

LOG = lines(
    ["[rank0]: \x1b[1mfwd\x1b[0m bs=8 took 1,250.5 ms", "fwd bs=8 took 3 s", "bwd bs=8 took N/A ms"]
)
REPORT = {
    "model": "llama",
    "runs": [{"bs": 1, "stats": {"ms": [10, 20, 60]}}, {"bs": 2, "stats": {"ms": [40]}}],
    "by_name": {"gemm": {"tflops": 2.5}},
}


def test_a_patterns_groups_are_columns_and_its_matches_are_samples(read):
    pattern = r"^(?<benchmark>\w+) bs=(?P<bs>\d+) took (?P<value>\S+) (?P<unit>\w+)"
    forward, backward = read(LOG, pattern=pattern, metric="time").results
    assert (forward.label, forward.samples, forward.better) == (
        "fwd bs=8 time",
        [1.2505, 3],
        "lower",
    )
    assert (len(forward.values), backward.values) == (1, [])


def test_a_groups_name_gives_the_metric_and_its_unit(values):
    found = values("12 ms, 800 tok/s", pattern=r"(?P<ttft_ms>\d+) ms, (?P<tokens_per_s>\d+)")
    assert found == {"bench ttft": [0.012], "bench tokens_per_s": [800]}


def test_paths_reach_rows_the_document_and_samples(read):
    fields = {"benchmark": "$.model", "bs": "bs", "latency_ms": "stats.ms"}
    first, second = read(REPORT, rows="runs", fields=fields).results
    assert (first.label, first.values, first.samples) == (
        "llama bs=1 latency",
        [0.02],
        [0.01, 0.02, 0.06],
    )
    assert second.values == [0.04]


def test_paths_read_keyed_objects_and_json_lines(values):
    keyed = values(REPORT, rows="by_name", fields={"benchmark": "$key", "tflops": "tflops"})
    assert keyed == {"gemm tflops": [2.5e12]}
    assert values(lines(REPORT["runs"]), fields={"bs": "bs", "time_ms": "max(stats.ms)"}) == {
        "bench bs=1 time": [0.06],
        "bench bs=2 time": [0.04],
    }


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"pattern": "(?P<value>absent)"}, "no line matches"),
        ({"fields": {"value": "modle"}}, "the path of value, modle, finds nothing"),
        ({"fields": {"value": "a"}, "rows": "rns"}, "rns, finds nothing"),
        ({"fields": {"value": "by_name"}}, "no number or text"),
    ],
)
def test_what_finds_nothing_is_an_error(read, options, cause):
    with pytest.raises(BadInput, match=cause):
        read(REPORT, **options)


def test_show_takes_the_same_options(ghbench, tmp_path):
    (tmp_path / "out.log").write_text("took 12")
    options = ["--benchmark", "=b", "--param", "tp=8", "--unit", "ms", "--output-format", "csv"]
    shown = ghbench("show", "out.log", "--pattern", r"took (?P<step>\d+)", *options).stdout
    assert shown.splitlines()[1] == "'=b,8,step,default,s,lower,0.012,,1"
    assert "needs a named group" in ghbench("show", "out.log", "--pattern", "a", expect=2).stderr


def run_with(tmp_path, metrics, expect=0):
    case = {"run": "echo speed,cpu_load,time_ms; echo 2.5,0.5,4.5", "results": "stdout"}
    suite = json.dumps({"benchmarks": {"b": case | {"metrics": metrics}}})
    shard, _ = measure(tmp_path, suite, expect=expect)
    found = {r.metric: (r.value, r.unit, r.better) for r in shard.results if r.gate}
    return found, shard.cases[0]


def test_metrics_renames_drops_and_sets_unit_and_direction(tmp_path):
    metrics = {
        "sp*": {"name": "rate", "unit": "GB/s"},
        "cpu_*": False,
        "b time": {"better": "higher"},
    }
    found, _ = run_with(tmp_path, metrics)
    assert found == {"rate": (2.5e9, "B/s", "higher"), "time": (0.0045, "s", "higher")}


def test_a_list_picks_and_a_glob_that_matches_nothing_is_a_warning(tmp_path):
    found, case = run_with(tmp_path, ["speed", "tmie"])
    assert found == {"speed": (2.5, "", None)}
    assert case.warnings == ["`metrics`: nothing matches 'tmie'. Did you mean 'time'?"]


@pytest.mark.parametrize(
    ("metrics", "cause"),
    [({"*": "x"}, "both become 'b x'"), ({"time": {"unit": "B"}}, "reported in s")],
)
def test_metrics_never_collapses_two_or_relabels_a_unit(tmp_path, metrics, cause):
    assert cause in run_with(tmp_path, metrics, expect=1)[1].message


def test_like_files_of_one_launch_are_told_apart_by_their_names_less_dates(tmp_path):
    write = "cd {{ out }}; echo 1 > short_20260105-030000.txt; echo 9 > long_20260105-030001.txt"
    suite = json.dumps({"benchmarks": {"b": {"run": write, "results": "{{ out }}/*.txt"}}})
    shard, _ = measure(tmp_path, suite)
    assert {r.name: r.value for r in shard.results if r.gate} == {
        "b file=long": 9,
        "b file=short": 1,
    }

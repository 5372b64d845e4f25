"""A series keeps its name, whatever a launch happens to measure and wherever it runs."""

import pytest
import samples
from hypothesis import given
from hypothesis import strategies as st

from ghbench.readers import formats
from ghbench.readers.source import ReadOptions


def table(header, *rows):
    return "".join(f"{line}\n" for line in (header, *rows))


def timed(values):
    return {label: found for label, found in values.items() if label.endswith(" time")}


@pytest.mark.parametrize(
    ("header", "row", "launches"),
    [
        ("name,calls,time", "a,{},1.5", ["7013 7013", "7013 6922", "12 13", "7001 7002 7003"]),
        ("name,gflop,time", "a,{},1.5", ["1.2 1.3", "1.23 1.3"]),
        ("name,time,pauses", "a,1.5,{}", ["0 0", "0 1", "0 0 1 1", "3 9"]),
        ("name,samples,time", "a,{},1.5", ["97 97", "97 101"]),
        ("name,qps,time", "a,{},1.5", ["10 20", "10.37 20"]),
        ("name,generated_tokens,time", "a,{},1.5", ["37 37", "37 90"]),
        ("name,host,time", "a,{},1.5", ["n1 n1", "n1 n2"]),
        ("name,note,time", "a,{},1.5", ["ok ok", "ok slow"]),
        ("name,response,time", "a,{},1.5", ["Yes No", "Yes Yes"]),
        ("name,correct,time", "a,{},1.5", ["PASS", "skipped"]),
        ("name,result,time", "a,{},1.5", ["PASS", "OK"]),
    ],
)
def test_what_may_vary_between_launches_names_no_series(values, header, row, launches):
    for cells in map(str.split, launches):
        found = values(table(header, *map(row.format, cells)))
        assert timed(found) == {"a time": [1.5] * len(cells)}


@given(st.lists(st.integers(1000, 1200), min_size=6, max_size=6, unique=True))
def test_a_count_beside_a_sweep_never_joins_its_name(counts):
    rows = (f"a,768,{2 ** (n % 3)},{count},1.5" for n, count in enumerate(counts))
    run = formats.read("t", table("name,embd,width,calls,time", *rows), ReadOptions())
    assert {r.name for r in run.results} == {f"a embd=768 width={n}" for n in (1, 2, 4)}


@pytest.mark.parametrize(("column", "cells"), [("host", ("x", "y")), ("level", (101, 102))])
def test_the_user_says_whether_unlike_rows_are_repeats(read, column, cells):
    def gates(**options):
        run = read(table(f"name,{column},time", *(f"a,{cell},1.5" for cell in cells)), **options)
        return {r.name: r.gate for r in run.results}

    assert gates() == {"a": False}
    assert gates(param_columns=["none"]) == {"a": True}
    assert gates(param_columns=[column]) == {f"a {column}={cell}": True for cell in cells}


@pytest.mark.parametrize(
    ("column", "cells", "kept"),
    [
        ("device", ["cuda:3", "cpu"], ["cuda", "cpu"]),
        ("device", ["cuda:10", "cuda:9"], ["cuda:1", "cuda:0"]),
        ("gpu_id", ["4", "6"], ["0", "1"]),
        ("weights", ["/tmp/base/w.bin"], ["w.bin"]),
        ("weights", ["/tmp/base/7b/w.bin", "/tmp/base/13b/w.bin"], ["7b/w.bin", "13b/w.bin"]),
        ("model", ["acme/7b"], ["acme/7b"]),
        ("call", ["/v1/chat/completions", "GET /a/b"], ["/v1/chat/completions", "GET /a/b"]),
        ("endpoint", ["/users/list"], ["/users/list"]),
    ],
)
def test_a_launchs_devices_and_folders_stay_out_of_a_name(read, column, cells, kept):
    run = read(table(f"name,{column},time", *(f"a,{cell},1.5" for cell in cells)))
    assert [str(r.params[column]) for r in run.results] == kept


def test_a_benchmark_that_is_a_path_is_named_by_its_file(values):
    assert values("file,time\n/tmp/base/a.onnx,2\n") == {"a.onnx time": [2]}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("n,time,correct\n1,2,PASS\n", {"bench n=1 time": [2]}),
        ("name,time,error\na,2,0\nb,,OOM\nc,,lost\n", {"a time": [2]}),
        ("name,time,f1\na,2,.5\nb,OOM,\nc,OOM,\n", {"a time": [2]}),
    ],
)
def test_how_rows_ended_names_no_series(values, text, expected):
    assert timed(values(text)) == expected


def test_a_provider_of_tritons_that_did_not_run_stays_a_provider(values):
    assert values("N,cuBLAS,Ours\n8.000000,,2.5\n") == {
        "bench n=8 provider=cublas value": [],
        "bench n=8 provider=ours value": [2.5],
    }


def test_an_x_column_of_tritons_may_group_its_thousands(values):
    text = 'M,N,Ours\n8.000000,"1,024.000000",2.5\n'
    assert values(text) == {"bench m=8 n=1024 provider=ours value": [2.5]}


@pytest.mark.parametrize("label", ["Total", "totals", "Grand Total", "TOTAL:"])
@pytest.mark.parametrize("setting", ["batch_size", "width"])
def test_a_total_below_a_sweep_is_left_out(values, setting, label):
    sweep = f"{setting},time\n1,2.5\n8,9.5\n"
    assert values(f"{sweep}{label},12\n") == values(sweep)


@pytest.mark.parametrize(("total", "is_gated"), [("3.76", False), ("3.95", True)])
def test_a_total_that_only_adds_up_the_rows_is_not_gated(read, total, is_gated):
    run = read(f"name,time\na,1.25\nb,2.50\nTotal,{total}\n")
    assert {r.name: r.gate for r in run.results} == {"a": True, "b": True, "Total": is_gated}


@pytest.mark.parametrize(
    ("key", "totals", "params"),
    [
        ("total_input_tokens", (8000, 8200), [{}]),
        ("total_output_tokens", (14400, 14640), [{}]),
        ("total_input_tokens", (8000, 16000), [{"input_len": 100}, {"input_len": 200}]),
    ],
)
def test_a_measured_length_parts_only_runs_that_are_no_repeats(read, key, totals, params):
    run = read([samples.vllm_serve(**{key: total}) for total in totals])
    found = [r.params for r in run.results if r.metric == "mean_e2el"]
    assert found == [{"concurrency": 8, "num_prompts": 80} | each for each in params]

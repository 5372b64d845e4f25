import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import result, run

from ghbench.errors import BadInput
from ghbench.readers import formats
from ghbench.readers.source import ReadOptions
from ghbench.report.csv import run_csv

WIDE = "model,batch_size,latency_ms,std\nbert,8,12.5,0.25\ngpt é,32,1041.25,1.5\n"


def test_a_wide_table_gives_params_units_directions_and_spreads(read):
    assert [(r.label, r.values, r.unit, r.better, r.spread) for r in read(WIDE).results] == [
        ("bert batch_size=8 latency", [0.0125], "s", "lower", 0.00025),
        ("gpt é batch_size=32 latency", [1.04125], "s", "lower", 0.0015),
    ]


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + WIDE.replace("\n", "\r\n"),
        WIDE.replace("\n", "\r"),
        WIDE.replace(",", "\t"),
        WIDE.replace(",", ", "),
        WIDE.replace(",", ";").replace(".", ","),
        WIDE.replace(",", ";").replace(".", ",").replace("1041", "1.041"),
        WIDE.replace("1041.25", '"1,041.25"'),
        WIDE.replace("\n", ",,\n"),
        WIDE.replace("latency_ms", "Latency (ms)"),
        WIDE.replace("latency_ms", "Latency \uff08ms\uff09"),
        WIDE.replace("1041.25", "1041.25 ms"),
        WIDE.replace("\ngpt", "\n\nmodel,batch_size,latency_ms,std\ngpt"),
        "Nightly results,,,\n,,,\n" + WIDE,
        WIDE + "Total,40,1053.75,1.75\n",
        WIDE + "Total,,1053.75,\n",
        ",model,batch_size,latency_ms,std\n0,bert,8.0,12.5,0.25\n1,gpt é,32.0,1041.25,1.5\n",
        "model,variant,batch_size,latency_ms,std\nbert,,8,12.5,0.25\ngpt é,,32,1041.25,1.5\n",
        "model,batch_size,latency_ms,std,Remarks,date\n"
        "bert,8,12.5,0.25,looks slow,2026-01-05\ngpt é,32,1041.25,1.5,,2026-01-06\n",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(read, saved):
    assert read(saved).results == read(WIDE).results


def test_an_overhead_table_is_a_ratio_where_lower_is_better(read):
    [found] = read("task,method,overhead,std\nmy_net,monkey-patch,14.5,1.25\n").results
    assert (found.label, found.values) == ("my_net method=monkey-patch overhead", [14.5])
    assert (found.unit, found.better, found.spread) == ("", "lower", 1.25)


def test_a_long_table_says_metric_unit_direction_and_testbed_in_each_row(read):
    table = (
        "benchmark,tp,metric,value,unit,better,testbed\n"
        "llama,4,ttft_ms,120,,,h200\nllama,4,memory,2,GiB,lower,b200\nllama,4,score,0.5,,,\n"
    )
    assert [(r.label, r.values, r.unit, r.better, r.testbed) for r in read(table).results] == [
        ("llama tp=4 ttft", [0.12], "s", "lower", "h200"),
        ("llama tp=4 memory", [2**31], "B", "lower", "b200"),
        ("llama tp=4 score", [0.5], "", None, "default"),
    ]


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ("name,trial,time\na,1,1.5\na,2,2.5\n", {"a time": [1.5, 2.5]}),
        ("name,samples,time\na,10,1.5\nb,99,2.5\n", {"a time": [1.5], "b time": [2.5]}),
        (
            "name,samples,time\na,10,1.5\na,99,2.5\n",
            {"a samples=10 time": [1.5], "a samples=99 time": [2.5]},
        ),
        ("suite,name,time\nx,a,1\ny,a,2\n", {"a suite=x time": [1], "a suite=y time": [2]}),
        ("name,value,min,max\na,2.5,1.5,3.5\n", {"a value": [2.5]}),
        ("name,value,peak_mb\na,2.5,3\n", {"a value": [2.5], "a peak": [3e6]}),
        ("name,width,time\na,1,1.5\na,2,2.5\n", {"a width=1 time": [1.5], "a width=2 time": [2.5]}),
        ("name,weights,time\na,7B,1.5\n", {"a weights=7B time": [1.5]}),
        ("name,run_number,time\na,1,1.5\na,2,2.5\n", {"a time": [1.5, 2.5]}),
        ("drop,time\n0.1,9\n0.5,6\n", {"bench drop=0.1 time": [9], "bench drop=0.5 time": [6]}),
        ("loss,time\n0.1,9\n0.5,6\n", {"bench loss": [0.1, 0.5], "bench time": [9, 6]}),
        ("x,time\n2.317,9\n2.209,6\n", {"bench x": [2.317, 2.209], "bench time": [9, 6]}),
        ("name,blockSize,time\na,128,1\n", {"a blocksize=128 time": [1]}),
        ("name,branch,time\na,x,1\na,y,2\n", {"a branch=x time": [1], "a branch=y time": [2]}),
        ("name,trial,note,time\na,1,x,1\na,2,y,2\n", {"a time": [1, 2]}),
        ("name,python,lib,time\na,3.10,2.1.0,1.5\n", {"a python=3.10 lib=2.1.0 time": [1.5]}),
        ("name,time,speedup\na,1.5 ± 0.1,1.2x\n", {"a time": [1.5], "a speedup": [1.2]}),
        ("name,elapsed,time\na,0:01:23,2\n", {"a time": [2]}),
        ("name,metric,avg,p99\na,ttft_ms,1,2\n", {"a mean_ttft": [0.001], "a p99_ttft": [0.002]}),
        ("name,Time (old),Time (new)\na,1,2\n", {"a time_old": [1], "a time_new": [2]}),
        ("name,time,note\na,1,x\nb,2\nc,3,y\n", {"a time": [1], "b time": [2], "c time": [3]}),
        ("# bs,time\n1,10\n2,20\n", {"bench bs=1 time": [10], "bench bs=2 time": [20]}),
        ("# time, in ms\n1,5\n", {"bench value": [1.5]}),
        (
            "N,Triton-GB/s,Torch-GB/s\n8.000000,1.5,2.5\n",
            {
                "bench n=8 provider=triton bandwidth": [1.5e9],
                "bench n=8 provider=torch bandwidth": [2.5e9],
            },
        ),
        (
            "N,Triton [FP16],Triton [FP8]\n8.000000,1.5,2.5\n",
            {
                "bench n=8 provider=triton [fp16] value": [1.5],
                "bench n=8 provider=triton [fp8] value": [2.5],
            },
        ),
        ("M,cuBLAS\n512.0,31.25\n", {"bench m=512 cublas": [31.25]}),
        ("stage,bs,time\nfwd,8,1\ntotal,8,3\n", {"fwd bs=8 time": [1], "total bs=8 time": [3]}),
    ],
)
def test_each_column_finds_its_role(values, table, expected):
    assert values(table) == expected


@pytest.mark.parametrize(
    ("title", "metric", "value", "unit", "better"),
    [
        ("tok_s", "tok_per_s", 2, "tok/s", "higher"),
        ("decode_tokens_sec", "decode_tokens_per_s", 2, "tok/s", "higher"),
        ("copy_gb_s", "copy_gb_per_s", 2e9, "B/s", "higher"),
        ("Copy GB/s", "copy_gb_per_s", 2e9, "B/s", "higher"),
        ("tokensPerSecond", "tokens_per_second", 2, "tok/s", "higher"),
        ("QPS", "qps", 2, "req/s", "higher"),
        ("errors_per_s", "errors_per_s", 2, "errors/s", None),
        ("time_s", "time", 2, "s", "lower"),
        ("prefill_s", "prefill", 2, "s", "lower"),
        ("time_saved_s", "time_saved", 2, "s", None),
        ("latencyMs", "latency", 0.002, "s", "lower"),
        ("ms_per_token", "ms_per_token", 0.002, "s", "lower"),
        ("ms_median", "ms_median", 0.002, "s", "lower"),
        ("latency_ms (p99)", "latency_p99", 0.002, "s", "lower"),
        ("Latency (p99)", "latency_p99", 2, "", "lower"),
        ("peakMemoryMiB", "peak_memory", 2**21, "B", None),
        ("topAccuracy", "topaccuracy", 2, "", None),
    ],
)
def test_a_title_gives_the_unit_and_the_direction(read, title, metric, value, unit, better):
    [found] = read(f"name,{title}\na,2\n").results
    assert (found.metric, found.value, found.unit, found.better) == (metric, value, unit, better)


@pytest.mark.parametrize(
    ("table", "settling"),
    [
        ("name,iter_s\na,2.5\n", {"unit": "it/s"}),
        ("name,calls,time_ms\na,7013,1.5\na,6922,2.5\n", {"param_columns": ["none"]}),
        ("name,time_ms,level\na,1.5,3\na,2.5,4\n", {"param_columns": ["level"]}),
    ],
)
def test_what_can_be_read_in_two_ways_is_not_gated_until_the_user_says(read, table, settling):
    assert all(not r.gate and "may be" in r.warnings[0] for r in read(table).results)
    assert all(r.gate and not r.warnings for r in read(table, **settling).results)


def test_options_settle_what_the_table_leaves_open(values):
    assert values("name,rate,p99\na,0.5,3\n", param_columns=["rate"]) == {"a rate=0.5 p99": [3]}
    assert values('name,time\na,"1,234"\n', decimal="point") == {"a time": [1234]}
    assert values('name,time\na,"1,234"\n', decimal="comma") == {"a time": [1.234]}


@pytest.mark.parametrize("spread", ["time_std\na,2000,100", "std (s)\na,2000,0.1", "sd\na,2000,5%"])
def test_a_spread_is_converted_to_its_metrics_unit(read, spread):
    assert read(f"name,time_ms,{spread}\n").results[0].spread == pytest.approx(0.1)


@pytest.mark.parametrize("cell", ["", "NaN", "n/a", "inf"])
def test_an_absent_value_is_shown_and_is_never_zero(read, cell):
    absent = read(f"name,time\na,1\nb,{cell}\n").results[1]
    assert absent.values == []
    assert "absent" in absent.warnings[0]


def test_a_failed_row_is_a_failed_case(read):
    found = read("name,time,status\na,1,ok\nb,0,OOM\n")
    assert [r.benchmark for r in found.results] == ["a"]
    assert [case.name for case in found.failed_cases] == ["b"]


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("name,time\na,1\nb,2\nc,#DIV/0!\n", "line 4: '#DIV/0!' in the column 'time'"),
        ('name,time\na,"1,234"\n', "line 2: in '1,234' the comma may mark decimals or thousands"),
        ("name;time\na;1.5\nb;2,5\n", "line 3: .* one decimal mark"),
        ("name,tp,time\na,1,1\nb,1,2\nc,1", "line 4 has 2 of the header's 3 cells"),
        ("name,time\na,1\nb,2\nc,3,5\n", "line 4 has more cells"),
        ("name,time\na,1\n,2\n", "line 3: the benchmark's name is empty"),
        ("name,time_ms,time_s\na,1,2\n", "'time_ms' and 'time_s' have one name"),
        ("name,value,better\na,1,up\n", "`better` must be lower, higher or empty"),
        ("name,value,unit\na,1,s\na,1,B\n", "occurs in 's' and in 'B'"),
        ("name,a,b\nx,1,2\n\nname,c\ny,3\n", "line 4 is no row of the table"),
        ("name,time\n", "holds only 'name,time'"),
        ("name,time (µs)\na,1\n".encode("cp1252"), "Save the file as UTF-8"),
        (WIDE.encode("utf-16"), "Save it as UTF-8"),
    ],
)
def test_a_bad_table_is_refused_with_its_file_and_the_cause(read, table, cause):
    with pytest.raises(BadInput, match=f"bench.out: .*{cause}"):
        read(table)


@given(
    name=st.sampled_from(["a b", 'say "x"', "a|b::c", "$(id)", "größe", "=1+1", "-O2", "a,b;c"]),
    value=st.floats(-1e99, 1e99),
    param=st.sampled_from([8, 0.5, "3.10", "fp16", True, "-O3"]),
)
def test_an_export_reads_back(name, value, param):
    written = run(result(name, [value], params={"opt": param}, testbed="h200"))
    [found] = formats.read("x.csv", run_csv(written), ReadOptions()).results
    assert [found.model_copy(update={"rounding": 0})] == written.results


def test_a_row_of_only_numbers_under_units_is_a_table(read):
    results = read("throughput (MB/s),size (B)\n2.529,100\n").results
    assert [(r.metric, r.values) for r in results] == [("throughput", [2529e3]), ("size", [100])]


@pytest.mark.parametrize(
    ("column", "good", "bad"),
    [
        ("errors", "0", "96"),
        ("error", "", "OOM"),
        ("success", "true", "false"),
        ("exit_code", "0", "1"),
        ("load_ms", "3", "OOM"),
    ],
)
def test_a_tables_own_mark_of_failure_fails_its_row(read, column, good, bad):
    run = read(f"name,time_ms,{column}\na,1,{good}\nb,2,{bad}\n")
    assert ({r.benchmark for r in run.results}, [c.name for c in run.failed_cases]) == (
        {"a"},
        ["b"],
    )


def test_an_error_that_is_a_measurement_is_no_failure(read):
    assert not read("name,time_ms,error\na,1,0.003\n").failed_cases


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        (
            ",time,f1\nold,9,.5\nnew,3,.5\n",
            {"bench index=old time": [9], "bench index=new time": [3]},
        ),
        (",time,f1\n1,9,.5\n8,3,.5\n", {"bench index=1 time": [9], "bench index=8 time": [3]}),
        (",time,f1\n1,9,.5\n2,3,.5\n", {"bench time": [9, 3]}),
        (",time,f1\n0,9,.5\n5,3,.5\n", {"bench time": [9, 3]}),
        (",name,time\nx,a,9\ny,b,3\n", {"a time": [9], "b time": [3]}),
        ("name,run,time\na,old,9\na,new,3\n", {"a run=old time": [9], "a run=new time": [3]}),
        ("name,run,time\na,1,9\na,2,3\na,mean,6\n", {"a time": [9, 3], "a run=mean time": [6]}),
        ("name,run,time\na,run-1,9\na,run-2,3\n", {"a time": [9, 3]}),
        ("name,run_id,time\na,f3a,9\na,c07,3\n", {"a time": [9, 3]}),
        ("name,buffer_kb,time\na,4,3\na,64,9\n", {"a buffer=4 time": [3], "a buffer=64 time": [9]}),
        ("name,buffer_kb,time\na,61,3\na,64,9\n", {"a time": [3, 9]}),
        ("name,peak_kb,time\na,4,3\na,64,9\n", {"a time": [3, 9]}),
    ],
)
def test_only_like_rows_are_pooled(values, table, expected):
    assert {k: v for k, v in values(table).items() if k.endswith(" time")} == expected


@pytest.mark.parametrize(
    ("table", "column"),
    [
        ("qps,ttft_ms\n1,20.5\n8,90.5\n", "qps"),
        ("name,generated_tokens,time\na,37,1.5\na,90,2.5\n", "generated_tokens"),
    ],
)
def test_a_load_that_may_have_been_measured_is_left_to_the_user(read, table, column):
    assert [r.gate for r in read(table).results] == [False, False]
    assert [r.gate for r in read(table, param_columns=[column]).results] == [True, True]


def test_generated_text_stays_out_of_the_identity(values):
    table = "name,time,response\na,2,Once upon a time there was a very small fox\n"
    assert values(table) == {"a time": [2]}


@pytest.mark.parametrize("column", ["correct", "Validation", "result"])
def test_a_check_that_failed_in_words_fails_its_row(read, column):
    found = read(f"name,time_ms,{column}\na,1,PASS\nb,2,FAIL\n")
    assert [case.name for case in found.failed_cases] == ["b"]


def test_a_column_of_mostly_failures_does_not_become_identity(read):
    found = read("n,old_ms,new_ms\n1,1.5,0.5\n2,OOM,2.5\n4,OOM,9.5\n")
    assert [result.label for result in found.results] == ["bench n=1 old", "bench n=1 new"]
    assert [case.name for case in found.failed_cases] == ["bench n=2", "bench n=4"]


def test_minus_one_is_absent_unless_it_can_be_a_value(values):
    table = "name,time_s,delta_s,reward\na,-1.00,-1,-1\n"
    assert values(table) == {"a time": [], "a delta": [-1], "a reward": [-1]}
    assert values("name,skew_s\na,-1\nb,-2\n") == {"a skew": [-1], "b skew": [-2]}


@pytest.mark.parametrize("title", ["ttft_samples", "latency_count"])
def test_a_count_of_measurements_has_no_direction(read, title):
    assert read(f"name,{title}\na,8\n").results[0].better is None

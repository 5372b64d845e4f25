"""A tool's CSV and Markdown give the series of its JSON, or are refused."""

import json

import pytest
import samples
from samples import lines

from ghbench.errors import BadInput

LLAMA = {
    "build_commit": "abc1234",
    "gpu_info": "NVIDIA L4",
    "backends": "CUDA",
    "model_type": "acme 7B Q4_0",
    "flash_attn": True,
    "use_mmap": False,
    "n_prompt": 512,
    "n_gen": 0,
    "n_depth": 0,
    "avg_ts": 2000.5,
    "stddev_ts": 10.25,
}
LLAMA_ROWS = [
    LLAMA,
    LLAMA | {"use_mmap": True, "avg_ts": 1900.5},
    LLAMA | {"n_prompt": 0, "n_gen": 128, "n_depth": 64, "avg_ts": 50.5},
    LLAMA | {"n_gen": 16, "flash_attn": False, "avg_ts": 900.5},
]
LLAMA_MARKDOWN = """\
ggml_cuda_init: found 1 CUDA devices:
  Device 0: NVIDIA L4, compute capability 8.9, VMM: yes
| model        |     size | params | backend  | ngl | fa | mmap |        test |             t/s |
| ------------ | -------: | -----: | -------- | --: | -: | ---: | ----------: | --------------: |
| acme 7B Q4_0 | 3.50 GiB | 7.00 B | CUDA,RPC |  99 |  1 |    0 |       pp512 | 2000.50 ± 10.25 |
llama-bench: benchmark 2/4: starting
| acme 7B Q4_0 | 3.50 GiB | 7.00 B | CUDA,RPC |  99 |  1 |    1 |      pp 512 | 1900.50 ± 10.25 |
| acme 7B Q4_0 | 3.50 GiB | 7.00 B | CUDA,RPC |  99 |  1 |    0 | tg128 @ d64 |   50.50 ± 10.25 |
| acme 7B Q4_0 | 3.50 GiB | 7.00 B | CUDA,RPC |  99 |  0 |    0 |  pp512+tg16 |  900.50 ± 10.25 |

build: abc1234 (5000)
"""
GOOGLE_HEADER = (
    "name,iterations,real_time,cpu_time,time_unit,bytes_per_second,items_per_second,label,"
    'error_occurred,error_message,"size","flops"\n'
)
GOOGLE_REPETITIONS = "".join(f'"BM_copy/64",900,{n},1,us,,,,,,64,\n' for n in (1, 2, 6))
GOOGLE_AGGREGATES = "".join(
    f'"BM_copy/64_{kind}",3,{value},1,us,,,,,,64,\n'
    for kind, value in {"mean": 3, "median": 2, "stddev": 2.5, "cv": 8e5, "max": 6}.items()
)
HYPERFINE_CSV = """\
command,mean,stddev,median,user,system,min,max,parameter_N
"sort -k 1,1 | cat",0.25,0.01,0.24,0.1,0.1,0.2,0.3,1
"sort -k 2,2 | cat",0.5,0.01,0.49,0.1,0.1,0.4,0.6,2
"""
PYTEST_CSV = """\
name,param:n,min,max,mean,stddev,median,iqr,outliers,ops,rounds,iterations
test_a.py::test_sum[one],1,0.2,0.9,0.25,0.01,0.21,0.01,3;9,4.0,50,1
"""


def llama_csv(rows):
    cells = ([int(v) if isinstance(v, bool) else v for v in row.values()] for row in rows)
    return lines([",".join(rows[0]), *(",".join(f'"{v}"' for v in row) for row in cells)])


def failures(run):
    return [(case.name, case.status, case.message) for case in run.cases]


@pytest.mark.parametrize(
    "text",
    [
        llama_csv(LLAMA_ROWS),
        llama_csv(LLAMA_ROWS).replace(",", ";").replace(".", ","),
        LLAMA_MARKDOWN,
        LLAMA_MARKDOWN.replace("±", "┬▒"),
        LLAMA_MARKDOWN * 2 + lines(LLAMA_ROWS),
    ],
    ids=["csv", "csv of a spreadsheet", "markdown", "a console on Windows", "beside the JSON"],
)
def test_llama_benchs_tables(read, text):
    run = read(text)
    assert (run.results, run.cases) == (read(LLAMA_ROWS).results, [])
    first = run.results[0]
    assert (first.label, first.value, first.spread, first.testbed) == (
        "acme 7B Q4_0 backend=CUDA n_prompt=512 flash_attn=true use_mmap=false input_throughput",
        *(2000.5, 10.25, "nvidia-l4"),
    )


@pytest.mark.parametrize("end", ["llama-bench: benchmark 2", "\n\nbuild", "| acme 7B"])
def test_llama_benchs_markdown_with_no_last_line_has_failed(read, end):
    ((name, status, message),) = failures(read(LLAMA_MARKDOWN.partition(end)[0]))
    assert (name, status, "`build:`" in message) == ("llama-bench", "failed", True)


def test_llama_benchs_rows_are_repeats_only_in_later_tables_of_the_same_build(read):
    assert [len(result.values) for result in read(LLAMA_MARKDOWN * 2).results] == [2] * 4
    assert len(read(LLAMA_MARKDOWN + LLAMA_MARKDOWN.replace("abc1234", "def5678")).results) == 8
    twins = LLAMA_MARKDOWN.replace("|    1 |      pp 512", "|    0 |       pp512")
    assert [result.params["block"] for result in read(twins).results[:2]] == [1, 2]


def test_llama_benchs_older_and_newer_builds_continue_one_series(read, values):
    row = {key: value for key, value in LLAMA.items() if key != "backends"}
    old = row | {"cuda": True, "metal": False, "gpu_blas": True, "flash_attn": False}
    assert values([old]) == values(llama_csv([old])) == values([LLAMA | {"flash_attn": -1}])
    assert values([LLAMA | {"flash_attn": 1}]) == values([LLAMA])
    assert read([old | {"cuda": False, "gpu_blas": False}]).results[0].params["backend"] == "CPU"
    every = read([LLAMA | {"flash_attn": each} for each in (-1, 0, 1)])
    assert [result.params.get("flash_attn") for result in every.results] == [-1, None, True]


def test_llama_benchs_other_statistics_need_its_samples(read):
    row = LLAMA | {"samples_ts": [1000.5, 2400.5, 2600.5]}
    found = [read([row], reduce=each).results[0].value for each in (None, "median", "max")]
    assert found == [2000.5, 2400.5, 2600.5]
    with pytest.raises(BadInput, match="gives only the mean"):
        read(LLAMA_MARKDOWN, reduce="median")


def test_google_benchmarks_csv_in_the_logs_of_two_programs(read):
    context = "Running ./bench\nLoad Average: 0.10, 0.20, 0.30\n"
    run = read(
        f"{context}{GOOGLE_HEADER}{GOOGLE_REPETITIONS}{GOOGLE_AGGREGATES}"
        '"BM_copy_BigO",,0.7,0.3,N,,,,,,,\n"BM_copy_RMS",,0.1,0.1,,,,,,,,\n'
        '"BM_broken",,,,,,,,true,"no device, again"\n"BM_small",,,,,,,,false,"too small"\n'
        f'{context}{GOOGLE_HEADER}"BM_copy/64_fast",7,5,4,ms,2e+09,,"a, b",,,64,1.25e+11\n'
    )
    assert {result.label: result.value for result in run.results} == {
        "BM_copy arg0=64 time": 2e-6,
        "BM_copy arg0=64 cpu_time": 1e-6,
        "BM_copy/64_fast time": 0.005,
        "BM_copy/64_fast cpu_time": 0.004,
        "BM_copy/64_fast bandwidth": 2e9,
        "BM_copy/64_fast flops": 1.25e11,
    }
    assert failures(run) == [
        ("BM_broken", "failed", "no device, again"),
        ("BM_small", "skipped", "too small"),
    ]


@pytest.mark.parametrize("rows", [GOOGLE_REPETITIONS + GOOGLE_AGGREGATES, GOOGLE_AGGREGATES])
def test_google_benchmarks_statistic_is_of_its_repetitions_or_an_aggregate(read, rows):
    found = [read(GOOGLE_HEADER + rows, reduce=each).results[0] for each in (None, "mean", "max")]
    assert [result.value for result in found] == pytest.approx([2e-6, 3e-6, 6e-6])


def test_hyperfines_csv_gives_a_sweep_one_name(values):
    assert values(HYPERFINE_CSV, reduce="median") == {
        "sort -k {N},{N} | cat N=1 time": [0.24],
        "sort -k {N},{N} | cat N=2 time": [0.49],
    }


@pytest.mark.parametrize(
    "table",
    [
        "| Command | Mean [ms] | Min [ms] | Max [ms] | Relative |\n|:---|---:|---:|---:|---:|\n"
        "| `ls \\| wc` | 250.0 ± 10.0 | 200.0 | 300.0 | 1.00 |\n",
        "| Command | Mean [s] | Min…Max [s] |\n|:---|---:|---:|\n"
        "| `ls \\| wc` | 0.250 ± 0.010 | 0.200…0.300 |\n\n"
        "| machine | cores | load |\n|---|---|---|\n| a | 8 | 0.5 |\n",
    ],
)
@pytest.mark.parametrize("reduce", [None, "min", "max"])
def test_hyperfines_markdown(read, table, reduce):
    row = {"command": "ls | wc", "mean": 0.25, "stddev": 0.01, "min": 0.2, "max": 0.3}
    assert read(table, reduce=reduce).results == read({"results": [row]}, reduce=reduce).results


def test_pytest_benchmarks_csv_of_one_run(read, values):
    assert values(PYTEST_CSV) == {"test_a.py::test_sum[one] time": [0.25]}
    assert values("name,min\ntest_a.py::t,0.2\n", reduce="min") == {"test_a.py::t time": [0.2]}
    with pytest.raises(BadInput, match="no column 'mean'"):
        read("name,min\ntest_a.py::t,0.2\n")
    with pytest.raises(BadInput, match=r"which run.*--benchmark-json"):
        read(PYTEST_CSV + PYTEST_CSV.partition("\n")[2])


def test_a_users_own_table_of_statistics_is_not_a_tools(read):
    assert read("name,mean,stddev\nsort,0.25,0.01\n").results[0].unit == ""


@pytest.mark.parametrize(
    "text",
    [
        llama_csv(LLAMA_ROWS)[:-3],
        LLAMA_MARKDOWN.partition("50 ± 10.25 |\n\n")[0],
        GOOGLE_HEADER + GOOGLE_REPETITIONS[:-12],
        GOOGLE_HEADER + GOOGLE_REPETITIONS + '"BM_copy/128",9\nKilled\n',
        HYPERFINE_CSV[:-9],
    ],
)
def test_a_cut_row_is_named(read, text):
    with pytest.raises(BadInput, match=r"line \d is cut off"):
        read(text)


def test_nvbenchs_csv_is_refused_with_the_option_for_json(read):
    with pytest.raises(BadInput, match="--json"):
        read(
            "Benchmark,Device,Device Name,Size,Skipped,Samples,GPU Time (sec),Noise\n"
            "copy,0,NVIDIA L4,64,No,100,0.002,0.01\n"
        )


def test_nvbench_fails_on_one_device_alone(read):
    failed = samples.nvbench_state(device=9, is_skipped=True, skip_reason="Unexpected error: oom")
    report = json.loads(samples.nvbench([samples.nvbench_state(), failed]))
    report["devices"] = [*report["devices"], {"id": 9, "name": "NVIDIA T4"}]
    run = read(report)
    assert [(result.testbed, result.value) for result in run.results] == [("nvidia-h200", 0.002)]
    assert failures(run) == [("copy Size=64", "failed", "on nvidia-t4: Unexpected error: oom")]


def test_nvbenchs_other_statistics_are_of_its_cold_times(read):
    times = {"cold/time/gpu/mean": 3, "cold/time/gpu/min": 1, "batch/time/gpu/mean": 2}
    summaries = [
        {"tag": f"nv/{tag}", "data": [{"name": "value", "value": str(value)}]}
        for tag, value in times.items()
    ]
    report = samples.nvbench([samples.nvbench_state(summaries=summaries)])
    found = {result.metric: result.value for result in read(report, reduce="min").results}
    assert found == {"gpu_time": 1, "batch_gpu_time": 2}
    with pytest.raises(BadInput, match="gives only the mean, min"):
        read(report, reduce="median")


def test_gos_repeated_lines_are_reduced(read):
    text = lines([f"BenchmarkSum-8 \t 100\t {time} ns/op" for time in (1, 2, 6)])
    found = [read(text, reduce=each).results[0].value for each in (None, "min")]
    assert found == [2e-9, 1e-9]


def test_a_bencher_measure_that_may_be_a_time_or_a_rate_is_not_gated(read):
    assert not read({"decode": {"token_s": {"value": 50}}}).results[0].gate

"""Each format of profile, through `ghbench explain`. All numbers are invented."""

import gzip
import json
import marshal
import subprocess
import sys

import pytest
from pytest import approx


def span(cat, name, ts, dur, tid=1, **args):
    pid = 0 if cat.startswith(("kernel", "gpu")) else 9
    return {
        "ph": "X",
        "cat": cat,
        "name": name,
        "pid": pid,
        "tid": tid,
        "ts": ts,
        "dur": dur,
        "args": args,
    }


def trace(*events):
    return json.dumps({"displayTimeUnit": "ms", "traceEvents": events, "rest": [{}, {}]})


OPERATORS = [
    span("cpu_op", "mm", 10, 60),
    span("user_annotation", "ProfilerStep#3", 0, 150),
    span("cpu_op", "linear", 0, 100),
    span("cpu_op", "copy", 20, 5),
    span("cpu_op", "mm", 10, 30, tid=2),
    {"ph": "M", "name": "process_name"},
]


def frame(phase, name, ts):
    about = {"args": {"filename": "a.py", "line": 1}, "cat": "py-spy", "pid": 1, "tid": 1}
    return about | {"name": name, "ph": phase, "ts": ts}


PY_SPY = [frame("B", "m", 0), frame("B", "f", 10), frame("E", "f", 40), frame("E", "m", 50)]
SELF_TIMES = {"mm": 85e-6, "linear": 40e-6, "copy": 5e-6}
NCU = '==PROF== Connected\n"ID","Kernel Name",'
READINGS = {
    "trace": (trace(*OPERATORS), SELF_TIMES),
    "gzip": (gzip.compress(trace(*OPERATORS).encode()), SELF_TIMES),
    "bare array": (json.dumps(OPERATORS), SELF_TIMES),
    "many pieces": (
        trace(*(span("cpu_op", "a}, {b", 2 * n, 1, rows=[{}, {}]) for n in range(30_000))),
        {"a}, {b": 0.03},
    ),
    "unescaped quote": (
        trace(span("python_function", "QUOTE", 0, 1), *OPERATORS).replace("QUOTE", 'a"b'),
        SELF_TIMES,
    ),
    "old nsys": (
        "Time(%),Total Time (ns),Instances,Average,Name\n60,3000,1,3000,k\n40,2000,1,2000,k\n",
        {"k": 5e-6},
    ),
    "nsys on stdout": (
        "Processing [a]...\nTime (%),Total Time (ns),Num Calls,Name\n100,9,1,cudaMalloc\n\n"
        'Processing [b]...\nTime (%),Total Time (us),Instances,Name\n100,7,2,"k<1, 2>"\n\n'
        "Time (%),Total Time (ns),Count,Operation\n100,50,1,[CUDA memset]\n",
        {"k<1, 2>": 7e-6, "[CUDA memset]": 5e-8},
    ),
    "nsys with gaps": (
        "Time (%),Total Time (ns),Instances,Name\n50,5,1,a\n,,,\n\nWARNING: x\n<1,4,1,b\n"
        " 9,3,1,c\nStart (ns),Duration (ns),Stream,Name\n1,2,3,a\n",
        {"a": 5e-9, "b": 4e-9, "c": 3e-9},
    ),
    "half a surrogate pair": (trace(span("kernel", "a\ud800", 1, 5)), {"a?": 5e-6}),
    "py-spy's trace": (json.dumps(PY_SPY), {"f (a.py)": 30e-6, "m (a.py)": 20e-6}),
    "ncu details": (
        NCU + '"Metric Name","Metric Unit","Metric Value","Rule Name"\n'
        '0,k,Duration,usecond,"1,500"\n0,k,gpu__time_duration.sum,ms,1.5\n1,k,Duration,ms,1\n',
        {"k": 2.5e-3},
    ),
    "ncu raw": (NCU + "gpu__time_duration.sum\n,,us\n0,k,4\n1,k,n/a\n", {"k": 4e-6}),
    "rocprof": (
        '"Name","Calls","TotalDurationNs","AverageNs","Percentage"\nk<a, b>,2,800,400,100\n',
        {"k<a, b>": 8e-7},
    ),
    "rocprofv3 trace": (
        "Kind,Kernel_Name,Start_Timestamp,End_Timestamp\nK,k,91000000000000001,91000000000000004\n",
        {"k": 3e-9},
    ),
    "folded": ("m (a.py:1);f (x/a.py:7) 3\nm (a.py:1);f (x/a.py:8) 2\n", {"f (a.py)": 0.05}),
    "perf": ("go;main;grow 250000\n", {"grow": 2.5e-4}),
    "cProfile": (marshal.dumps({("/x/a.py", 3, "f"): (1, 2**40, 0.5, 0.9, {})}), {"f (a.py)": 0.5}),
}
REFUSALS = {
    "empty": ("", "it is empty"),
    "cut trace": (trace(*OPERATORS)[:300], "cut off"),
    "cut gzip": (READINGS["gzip"][0][:-20], "gzip data is cut off"),
    "no events": (trace(), "it times no"),
    "odd event": (trace({"ph": "X", "cat": "cpu_op"}), "an event lacks"),
    "no moment": (trace(span("kernel", "a", float("nan"), 5)), "a number in `ts`"),
    "endless": (trace(span("cpu_op", "a", 0, float("inf"))), "a number in `ts`"),
    "unbalanced": (json.dumps(PY_SPY[2:]), "not as py-spy writes them"),
    "foreign": ('{"benchmarks": []}', "no profile that ghbench knows"),
    "database": (b"SQLite format 3\0", "nsys stats"),
    "cut table": ("Time (%),Total Time (ns),Instances,Name\n100,5", "cut off"),
    "failed ncu": ("==ERROR== ERR_NVGPUCTRPERM\n", "ERR_NVGPUCTRPERM"),
    "cut cProfile": (READINGS["cProfile"][0][:-9], "cut off"),
    "code": (marshal.dumps({("a", 1, "f"): compile("1", "a", "eval")}), "more than cProfile's"),
}


@pytest.fixture
def explain(ghbench, tmp_path):
    def call(content, expect=0):
        (tmp_path / "p").write_bytes(content.encode() if isinstance(content, str) else content)
        done = ghbench("explain", "p", "--json", "out.json", expect=expect)
        return done.stderr if expect else json.loads((tmp_path / "out.json").read_text())

    return call


@pytest.mark.parametrize("name", READINGS)
def test_a_format_is_known_by_its_content(explain, name):
    content, seconds = READINGS[name]
    parts = explain(content)["parts"]
    assert [(p["name"], p["old"]) for p in parts] == [(each, None) for each in seconds]
    assert [p["new"] for p in parts] == approx(list(seconds.values()))


@pytest.mark.parametrize("name", REFUSALS)
def test_a_bad_file_is_refused_with_the_cause(explain, name):
    content, cause = REFUSALS[name]
    assert cause in explain(content, expect=2)


def test_a_gpu_trace_has_kernels_with_their_operators_and_the_idle_time(explain):
    found = explain(
        trace(
            *OPERATORS,
            span("cuda_runtime", "cudaLaunchKernel", 30, 2, correlation=7),
            span("kernel", "gemm", 50, 40, tid=7, correlation=7),
            span("gpu_memcpy", "Memcpy HtoD", 80, 20, tid=8, correlation=8),
            span("gpu_user_annotation", "step", 50, 50, tid=7),
        )
    )
    assert [(p["name"], p["operator"]) for p in found["parts"]] == [
        ("gemm", "mm"),
        ("Memcpy HtoD", ""),
    ]
    assert found["unaccounted"]["new"] == approx(100e-6)


def test_launches_that_ncu_did_not_time_are_counted(explain):
    assert explain(READINGS["ncu raw"][0])["notes"] == [
        "Left out for lack of a duration: 1 launch."
    ]


@pytest.mark.parametrize("has_gpu", [False, True])
def test_the_work_of_a_trace_is_under_the_frames_that_started_it(ghbench, tmp_path, has_gpu):
    for name, length in [("old", 10), ("new", 50)]:
        events = [
            span("python_function", "/x/net.py(30): main", 0, 100),
            span("python_function", "/x/net.py(9): forward", 1, 70),
            span("python_function", "/x/net.py(4): forward", 2, 60),
            span("python_function", "contextlib.py(7): inner", 3, 58),
            span("cpu_op", "mm", 5, 5 if has_gpu else length),
            span("cpu_op", "add", 80, 5),
        ]
        if has_gpu:
            events += [
                span("cuda_runtime", "cudaLaunchKernel", 6, 1, correlation=1),
                span("cuda_runtime", "cudaLaunchKernel", 81, 1, correlation=2),
                span("kernel", "sum", 90, 5, correlation=2),
                span("kernel", "gemm", 95, length, correlation=1),
            ]
        else:
            events.append(span("cpu_op", "last", 100 + length, 1))
        (tmp_path / name).write_text(trace(*events))
    ghbench("explain", "new", "--baseline=old", "--json=out.json")
    (caller,) = json.loads((tmp_path / "out.json").read_text())["callers"]
    assert caller["name"] == "forward (net.py)"
    assert (caller["old"], caller["new"]) == approx((10e-6, 50e-6))


def test_what_cprofile_itself_writes_is_read(explain, tmp_path):
    (tmp_path / "a.py").write_text("import time\nfor _ in range(3): time.sleep(0.05)")
    subprocess.run([sys.executable, "-m", "cProfile", "-o", "a", "a.py"], cwd=tmp_path, check=True)
    first = explain((tmp_path / "a").read_bytes())["parts"][0]
    assert ("time.sleep" in first["name"], first["new_calls"]) == (True, 3)

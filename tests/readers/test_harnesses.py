"""Catch2, JMH, BenchmarkDotNet, benchmark.js, BenchmarkTools and asv, and their old histories."""

import json
import math

import pytest
from samples import data_js
from samples_of_harnesses import (
    RULE,
    SAMPLES,
    asv,
    benchmarkjs,
    catch2,
    catch2_rows,
    catch2_test,
    dotnet,
    dotnet_row,
    jmh,
    julia,
    julia_group,
    julia_leaf,
)

from ghbench.errors import BadInput
from ghbench.history.imported_series import successors
from ghbench.model.result import IMPORTED

JMH_CSV = """\
"Benchmark","Mode","Threads","Samples","Score","Score Error (99.9%)","Unit","Param: n"
"a.B.sort","avgt",1,3,1.500,NaN,"ms/op",10
"a.B.sort:·gc.alloc.rate","avgt",1,3,900.500,1.500,"MB/sec",10
"a.B.sort:·gc.alloc.rate.norm","avgt",1,3,64.000,0.500,"B/op",10
"a.B.copy","thrpt",4,3,2.500,0.250,"ops/ms",
"""


def statuses(run):
    return {case.name: case.status for case in run.cases}


def test_catch2_tells_twins_apart_and_knows_minutes_and_decimal_commas(values):
    first = catch2_test("Sort\n  small", catch2_rows("a", "1.5 m"))
    generated = [catch2_test("Sum", catch2_rows("a", mean)) for mean in ("2,5 s", "1e-05 s")]
    assert values(catch2(first, *generated)) == {
        "a test_case=Sort/small time": [90],
        "a test_case=Sum block=1 time": [2.5],
        "a test_case=Sum block=2 time": [1e-5],
    }


@pytest.mark.parametrize(
    ("above", "last", "name"),
    [
        ("a name of many words that goes on", "to 1 2", "a name of many words that goes on to 1 2"),
        ("x" * 34 + "-", "yz", "x" * 34 + "yz"),
        ("std::vector<std::pair<int,long>>::", "at", "std::vector<std::pair<int,long>>::at"),
        (
            "std::unordered_map<std::string,std:",
            ":any>",
            "std::unordered_map<std::string,std::any>",
        ),
        (
            "sort a vector of random elements -",
            "stable",
            "sort a vector of random elements - stable",
        ),
        (f"{'größe':35}printed\nmore", "", "größe"),
        (f"{'fill':37}printed\nand more", "", "fill"),
        (" " * 79 + "printed\nand more\n", "fill", "fill"),
    ],
)
def test_catch2_joins_a_wrapped_name_and_leaves_out_what_is_printed(read, above, last, name):
    (result,) = read(catch2(catch2_test("T", f"{above}\n", catch2_rows(last)))).results
    assert (result.benchmark, result.value, result.spread) == (name, 0.25, 0.0005)


@pytest.mark.parametrize(
    ("heading", "name"),
    [
        (
            "Scenario: a long\n          name\n  Given: a long\n         one",
            "Scenario: a long name/Given: a long one",
        ),
        (f"T\n  {'word ' * 15}\n  more\n  inner", f"T/{'word ' * 15}more/inner"),
    ],
)
def test_catch2_joins_a_wrapped_heading(read, heading, name):
    (result,) = read(catch2(catch2_test(heading, catch2_rows("a")))).results
    assert result.params == {"test_case": name}


def test_catch2_without_analysis_has_the_mean_in_its_one_row(values):
    header = f"benchmark name{'samples':>35}    iterations          mean\n{RULE}"
    rows = [f"{name:46}100            39      1.5 ms \n" for name in "ab"]
    assert values(catch2(catch2_test("T", *rows, header=header))) == {
        "a test_case=T time": [0.0015],
        "b test_case=T time": [0.0015],
    }


def test_catch2_fails_what_threw_or_shares_a_test_case_with_a_failed_check(read):
    tests = [
        catch2_test("A", catch2_rows("good"), f"{'threw':37}Benchmark failed (no GPU) \n"),
        catch2_test("B", catch2_rows("wrong"), "b.cpp:9: FAILED:\n  CHECK( a == b )\n"),
        catch2_test("C", "b.cpp(9): SKIPPED:\nexplicitly\n", header=""),
    ]
    run = read(catch2(*tests, tally="test cases: 3 | 1 passed | 1 failed | 1 skipped\n"))
    assert [result.benchmark for result in run.results] == ["good"]
    assert statuses(run) == {
        "threw test_case=A": "failed",
        "wrong test_case=B": "failed",
        "C": "skipped",
    }
    assert not read(catch2(tests[1], tally="test cases: 1 | 1 failed as expected\n")).cases


def test_catch2_cut_anywhere_is_no_clean_result(read):
    text = SAMPLES["catch2"](2)
    for end in range(text.index("Run with"), text.index("test cases:"), 7):
        assert "failed" in statuses(read(text[:end])).values()


def test_jmh_keeps_modes_threads_and_params_of_the_same_names_apart(values):
    rows = [jmh(), jmh(mode="thrpt", score=2, unit="ops/ms"), jmh(mode="ss")]
    rows += [jmh(threads=4, params={"threads": "2"})]
    rows += [jmh(1, jdkVersion=version) for version in ("17.0.1", "21.0.1")]
    assert values(rows) == {
        "a.B.sort n=0 time": [0.25],
        "a.B.sort n=0 throughput": [2000],
        "a.B.sort n=0 mode=ss time": [0.25],
        "a.B.sort threads=2 jmh_threads=4 time": [0.25],
        "a.B.sort n=1 jdk=17.0.1 time": [0.25],
        "a.B.sort n=1 jdk=21.0.1 time": [0.25],
    }


@pytest.mark.parametrize(("delimiter", "mark"), [",.", ",,", ";.", ";,"])
def test_jmh_tables_give_the_series_of_its_json(values, delimiter, mark):
    def cell(text):
        text = text.replace(".", mark) if text[:1].isdigit() or "%" in text else text
        return f'"{text}"' if delimiter in text and text[0] != '"' else text

    table = "".join(
        f"{delimiter.join(map(cell, row.split(',')))}\r\n" for row in JMH_CSV.split("\n")
    )
    rows = [
        jmh(10, 1.5, secondaryMetrics={"gc.alloc.rate.norm": {"score": 64}}),
        jmh(score=2.5, unit="ops/ms", benchmark="a.B.copy", mode="thrpt", threads=4, params={}),
    ]
    assert values(table) == values(rows)
    assert values(table) == {
        "a.B.sort n=10 time": [0.0015],
        "a.B.sort n=10 allocated_memory": [64],
        "a.B.copy threads=4 throughput": [2500],
    }


def test_jmh_columns_are_found_by_their_titles(values):
    table = (
        "Param: N,Unit,Note,Mean Error (99.9%),Mean,Mode,Benchmark\n8,s/op,new,0.5,2.5,avgt,a.b\n"
    )
    assert values(table) == {"a.b N=8 time": [2.5]}


def test_a_cut_jmh_table_is_refused(read):
    with pytest.raises(BadInput, match="cut off"):
        read(JMH_CSV[: JMH_CSV.rindex("500,0.250")])


def test_dotnet_names_a_job_only_where_there_are_several_and_fails_a_row_without_statistics(read):
    memory = {"TotalOperations": 8, "BytesAllocatedPerOperation": 24}
    run = read(
        dotnet(
            dotnet_row(0, "Job-ABCDEF(Runtime=.NET 8.0)"),
            dotnet_row(0, "Job-GHIJKL(Runtime=.NET 9.0)"),
            dotnet_row(FullName='A.B.Sum(text: "a, b", N: 1)', Memory=memory),
            dotnet_row(2, FullName=None, Memory=dict.fromkeys(memory, 0)),
            dotnet_row(3, Statistics=None, Memory=memory),
        )
    )
    assert {result.label: result.value for result in run.results} == {
        "A.B.Sum N=0 job=Runtime=.NET 8.0 time": 0.25,
        "A.B.Sum N=0 job=Runtime=.NET 9.0 time": 0.25,
        "A.B.Sum text=a, b N=1 time": 0.25,
        "A.B.Sum text=a, b N=1 allocated_memory": 24,
        "A.B.Sum N=2 time": 0.25,
    }
    assert statuses(run) == {"A.B.Sum N=3": "failed"}


@pytest.mark.parametrize(
    "table",
    [
        "Method;Job;AnalyzeLaunchVariance;N;Mean;Error\nSum;Default;False;8;1.5 ns;0.1 ns\n",
        "| Method | N |   Mean |  Error |\n|---|--|---:|---:|\n| Sum | 8 | 1.5 ns | 0.1 ns |\n",
    ],
)
def test_dotnet_tables_are_refused_with_the_way_to_its_json(read, table):
    with pytest.raises(BadInput, match="--exporters json"):
        read(table)


def test_benchmarkjs_reads_odd_names_twins_and_errors(read):
    lines = ["Platform: node\n", benchmarkjs("  2 x 2  ", " 8.25"), benchmarkjs("a"), "threw: \n"]
    lines += [benchmarkjs("a", "1,000,000"), "empty x 0.00 ops/sec ±0.00% (0 runs sampled)\n"]
    run = read("".join(lines) + "Fastest is a\n")
    assert {result.name: (result.value, result.spread) for result in run.results} == {
        "2 x 2": (8.25, 0.165),
        "a block=1": (1250, 25),
        "a block=2": (1_000_000, 20_000),
    }
    assert statuses(run) == {"threw": "failed", "empty": "failed"}


def test_benchmarkjs_that_is_cut_or_crashed_is_no_clean_result(read):
    assert read(benchmarkjs("a") + "TypeError: f is not a function\n").cases[0].failed
    for end in (6, 13, -5):
        with pytest.raises(BadInput, match="line 2 is cut off"):
            read(benchmarkjs("a") + benchmarkjs("b")[:end])


def test_julia_reads_trials_however_they_were_saved(values):
    group = julia_group(a=julia_leaf("BenchmarkTools.Trial", times=[9e9, 1e9, 2e9]))
    expected = {"a time": [2], "a allocated_memory": [64], "a allocations": [2]}
    assert values(julia(group)) == values(group) == expected
    assert values({"julia_commit": "a", "benchmarkgroup": json.dumps(julia(group))}) == expected
    assert values(julia(julia_leaf(time=1e9)), benchmark="alone")["alone time"] == [1]


def test_julia_refuses_tuned_parameters_and_a_statistic_of_estimates(read):
    with pytest.raises(BadInput, match="no trials"):
        read(julia(julia_group(a=["Parameters", {"samples": 10}])))
    with pytest.raises(BadInput, match="holds estimates"):
        read(SAMPLES["julia-benchmarktools"](1), reduce="min")


@pytest.mark.parametrize("version", [1, 2])
def test_asv_follows_the_product_of_its_params_and_tells_failed_from_skipped(read, version):
    result, params = [1, None, math.nan, 4], [["10", "20"], ["'a'", "<function f at 0x7f3a5c>"]]
    sweep = [result, params] if version == 2 else {"result": result, "params": params}
    plain = {"time_a.mem_b": 64, "a.PeakMemB": 128, "time_a.track_b": 7, "a.time_broken": None}
    stored = {name: [value and [value]] for name, value in plain.items()} if version == 2 else plain
    run = read(asv({"a.time_b": sweep} | stored, version))
    assert {r.label: (r.value, r.unit, r.better) for r in run.results} == {
        "a.time_b param1=10 param2=a time": (1, "s", "lower"),
        "a.time_b param1=20 param2=<function f> time": (4, "s", "lower"),
        "time_a.mem_b memory": (64, "B", "lower"),
        "a.PeakMemB peak_memory": (128, "B", "lower"),
        "time_a.track_b value": (7, "", None),
    }
    assert statuses(run) == {
        "a.time_b param1=10 param2=<function f>": "failed",
        "a.time_b param1=20 param2=a": "skipped",
        "a.time_broken": "failed",
    }
    assert (run.commit_sha, run.run_date.year) == ("a" * 40, 2026)


@pytest.mark.parametrize(
    ("content", "reduce", "usual", "chosen"),
    [
        ([jmh()], "median", 0.25, 0.2),
        (dotnet(dotnet_row()), "median", 0.25, 0.2),
        (julia(julia_leaf("Trial", times=[9e9, 1e9, 2e9])), "min", 2, 1),
        (asv({"a.renamed": [[2], [], "v", [1], [3], [[1, 2, 9]]]}), "mean", 2, 4),
    ],
)
def test_reduce_chooses_the_statistic(read, content, reduce, usual, chosen):
    first, second = (read(content, reduce=each).results[0] for each in (None, reduce))
    assert (first.metric, first.value, second.value) == ("time", usual, chosen)


@pytest.fixture
def continued(read):
    """The label that each imported series goes on as, where it does."""

    def continued(tool, benches, *files):
        rows = [{"name": name, "value": 1, "unit": unit} for name, unit in benches]
        olds = [r.model_copy(update={"case": IMPORTED}) for r in read(data_js(tool, rows)).results]
        found = successors([*olds, *(result for file in files for result in read(file).results)])
        return {old.label: found[old.key].label for old in olds if old.key in found}

    return continued


def test_an_imported_series_goes_on_in_its_own_unit_and_with_params_that_it_lacked(continued):
    rows = [jmh(threads=4, params={}), jmh(threads=4, params={}, mode="thrpt", unit="ops/s")]
    assert continued("jmh", [("a.B.sort", "ms/op"), ("a.B.sort", "ops/ms")], rows) == {
        "a.B.sort unit=s value": "a.B.sort threads=4 time",
        "a.B.sort unit=op/s value": "a.B.sort threads=4 throughput",
    }
    assert not continued("jmh", [("a.B.sort", "ops/ms")], rows[:1])


def test_imported_twins_go_on_only_where_their_order_is_sure(continued):
    assert continued("benchmarkjs", [("a", "ops/sec")] * 2, benchmarkjs("a") * 2) == {
        f"a block={n} value": f"a block={n} throughput" for n in (1, 2)
    }
    tests = catch2(*(catch2_test(heading, catch2_rows("a")) for heading in "ABB"))
    assert not continued("catch2", [("a", "ns")] * 3, tests)
    assert not continued("catch2", [("a", "ns")], tests)


def test_a_history_that_went_on_in_custom_json_stays_there(continued):
    custom = [{"name": "sum/b0", "value": 1, "unit": "ns"}]
    assert not continued("julia", [("sum/b0", "ns")], custom, SAMPLES["julia-benchmarktools"](1))


def test_a_name_that_looks_like_a_call_goes_on_whole(continued):
    file = benchmarkjs("f(n: 3)")
    assert continued("benchmarkjs", [("f(n: 3)", "ops/sec")], file) == {
        "f(n: 3) value": "f(n: 3) throughput"
    }

"""Files of other languages' harnesses, as in `samples`, and their first results."""

import json

RULE = "-" * 79 + "\n"
CATCH2_BANNER = "bench is a Catch2 v3.5.0 host application.\nRun with -? for options\n\n"
CATCH2_HEADER = f"""\
benchmark name                       samples       iterations    est run time
                                     mean          low mean      high mean
                                     std dev       low std dev   high std dev
{RULE}"""
CATCH2_TALLY = "=" * 79 + "\ntest cases: 1 | 1 passed\nassertions: - none -\n"
ASV_COLUMNS = ["result", "params", "version", "stats_q_25", "stats_q_75", "samples"]


def catch2_rows(name, mean="250 ms"):
    rows = [(name, 100, 1, "25 s"), ("", mean, "1 ns", "9 s"), ("", "500 us", "1 us", "2 ms")]
    return "".join("{:36}{:>14}{:>14}{:>14} \n".format(*row) for row in rows) + "\n"


def catch2_test(heading, *rows, header=CATCH2_HEADER):
    return f"{RULE}{heading}\n{RULE}/home/a/b.cpp:5\n{'.' * 79}\n\n{header}{''.join(rows)}\n"


def catch2(*tests, tally=CATCH2_TALLY):
    return CATCH2_BANNER + "".join(tests) + tally


def jmh(n=0, score=250.0, unit="ms/op", **changes):
    metric = {
        "score": score,
        "scoreError": "NaN",
        "scoreUnit": unit,
        "rawData": [[100, 200], [450]],
    }
    row = {"benchmark": "a.B.sort", "mode": "avgt", "threads": 1, "params": {"n": str(n)}}
    return row | {"jvm": "/home/a/java", "primaryMetric": metric} | changes


def dotnet_row(n=0, job="DefaultJob", **changes):
    return {
        **{"DisplayInfo": f"B.Sum: {job} [N={n}]", "Namespace": "A", "Type": "B", "Method": "Sum"},
        **{"MethodTitle": "Sum", "Parameters": f"N={n}", "FullName": f"A.B.Sum(N: {n})"},
        "Statistics": {"Mean": 2.5e8, "Median": 2e8, "StandardDeviation": 1e6},
    } | changes


def dotnet(*rows):
    return {"Title": "A.B-20260105-030000", "HostEnvironmentInfo": {}, "Benchmarks": rows}


def benchmarkjs(name, rate="1,250"):
    return f"{name} x {rate} ops/sec ±2.00% (90 runs sampled)\n"


def julia_group(**data):
    return ["BenchmarkGroup", {"data": data, "tags": []}]


def julia_leaf(kind="TrialEstimate", **times):
    return [kind, {"memory": 64, "allocs": 2, "params": ["Parameters", {}]} | times]


def julia(*values):
    return [{"Julia": "1.11.0", "BenchmarkTools": "1.5.0"}, values]


def asv(results, version=2):
    report = {"commit_hash": "a" * 40, "date": 1767225600000, "params": {"machine": "node7"}}
    columns = {"result_columns": ASV_COLUMNS} if version == 2 else {}
    return report | columns | {"results": results, "version": version}


def _julia_suite(count):
    return julia_group(sum=julia_group(**{f"b{n}": julia_leaf(time=2.5e8) for n in range(count)}))


SAMPLES = {
    "catch2": lambda count: catch2(
        catch2_test("Sum", *(catch2_rows(f"b{n}") for n in range(count)))
    ),
    "jmh": lambda count: json.dumps([jmh(n) for n in range(count)], indent=4),
    "benchmarkdotnet": lambda count: json.dumps(dotnet(*map(dotnet_row, range(count)))),
    "benchmarkjs": lambda count: "".join(benchmarkjs(f"b{n}") for n in range(count)),
    "julia-benchmarktools": lambda count: json.dumps(julia(_julia_suite(count))),
    "asv": lambda count: json.dumps(asv({f"b.time_{n}": [[0.25], []] for n in range(count)})),
}
FIRST_RESULT = {
    "catch2": ("b0 test_case=Sum time", 0.25, "s", "lower"),
    "jmh": ("a.B.sort n=0 time", 0.25, "s", "lower"),
    "benchmarkdotnet": ("A.B.Sum N=0 time", 0.25, "s", "lower"),
    "benchmarkjs": ("b0 throughput", 1250, "op/s", "higher"),
    "julia-benchmarktools": ("sum/b0 time", 0.25, "s", "lower"),
    "asv": ("b.time_0 time", 0.25, "s", "lower"),
}

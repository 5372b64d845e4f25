"""A value with too few digits for the margin is pointed out, whatever its format."""

import pytest

from ghbench.readers import formats
from ghbench.readers.source import ReadOptions
from ghbench.verdict.baseline import Baseline
from ghbench.verdict.comparison import compare

JMH = '"Benchmark","Mode","Threads","Samples","Score","Score Error (99.9%)","Unit"\n'


def read(text, **options):
    return formats.read("bench.out", text, ReadOptions(**options))


@pytest.mark.parametrize(
    ("text", "shares"),
    [
        (JMH + '"a.B.run","avgt",1,25,0.000002,0.000000,"s/op"\n', [0.5]),
        (JMH + '"a.B.run","avgt",1,25,2.000000,0.000000,"us/op"\n', [0]),
        ("name,time_s\na,0.02\nb,20.00\n", [0.5, 0]),
        ("name;time_s\na;0,020\n", [0.05]),
        ("name,time_s\na,2\nb,2.0001\n", [0, 0]),
        ("name,time_s\na,2.5e-07\n", [0.04]),
        ("name,tok_s\na,0.00\n", [1]),
        ("name,retries,peak_gb,speedup\na,2.0,2,1.25x\n", [0, 0.5, 0.008]),
        ("4 ms\n5 ms\n5 ms\n", [0.2]),
        ("test a ... bench: 4 ns/iter (+/- 0)\n", [0.25]),
        ("BenchmarkA-8 \t 100 \t 0.50 ns/op \t 2 allocs/op\n", [0.02, 0]),
        ("a x 0.10 ops/sec ±1.00% (5 runs sampled)\n", [0.1]),
        ('[{"name": "a", "value": 0.004, "unit": "s"}]', [0.25]),
    ],
)
def test_a_result_knows_what_its_last_digit_is_worth(text, shares):
    assert [result.rounding for result in read(text).results] == shares


@pytest.mark.parametrize(
    ("limits", "is_said"), [({}, False), ({"margin": 0.01}, True), ({"max_change": 0.01}, True)]
)
def test_the_warning_goes_by_the_margin(limits, is_said):
    warnings = compare(read("name,time_ms,level\na,50,0.5\n"), Baseline(), **limits).warnings
    assert [each.partition(" for")[0] for each in warnings] == ["a time: too few digits"] * is_said

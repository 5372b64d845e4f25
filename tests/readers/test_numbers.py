import pytest

from ghbench.errors import BadInput


@pytest.mark.parametrize(
    ("reduce", "value"),
    [("median", 2), ("mean", 3), ("min", 1), ("max", 6), ("sum", 9), ("last", 2)],
)
def test_the_lines_after_the_warm_up_become_one_value(read, reduce, value):
    [found] = read("100\n1\n6\n2\n", skip_first=1, reduce=reduce).results
    assert (found.label, found.values, found.samples) == ("bench value", [value], [1, 6, 2])


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("1.5\n2.5\n3.5", {"metric": "step", "unit": "ms"}),
        ("step_ms\r\n1.5\r\n\r\n# warm\r\n2.5\r\n35e-1\r\n", {}),
        ("Step (ms)\n1,5\n2,5\n3,5\n", {}),
        ("1500 us\n2.5ms\n0.0035 s\n", {"metric": "step"}),
    ],
)
def test_the_unit_comes_from_an_option_a_heading_or_the_line(read, text, options):
    [found] = read(text, **options).results
    assert (found.metric, found.values, found.unit, found.better) == (
        "step",
        [0.0025],
        "s",
        "lower",
    )
    assert found.spread == pytest.approx(0.001)


@pytest.mark.parametrize("text", ["1\nnan\n3\n", "1\n3\n2.5e-"])
def test_an_absent_or_cut_number_is_left_out_with_a_warning(read, text):
    [found] = read(text).results
    assert found.values == [2]
    assert "absent" in found.warnings[0]


def test_a_long_file_is_reduced_whole_and_stored_thinned(read):
    [found] = read("1\n" * 5000, reduce="sum").results
    assert (found.values, len(found.samples)) == ([5000], 1000)


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("1\n2\n3\nKilled\n", {}, "line 4: expected one number, found 'Killed'"),
        ("1\n2\n", {"skip_first": 2}, "skip-first drops 2 numbers and it has only 2"),
        ("1 s\n2 MB\n", {}, "different units"),
        ("1,234\n", {}, "decimals or thousands"),
    ],
)
def test_bad_numbers_are_refused_with_the_cause(read, text, options, cause):
    with pytest.raises(BadInput, match=cause):
        read(text, **options)

import pytest
from support import result

from ghbench.model.units import format_value, infer_direction, parse_duration


@pytest.mark.parametrize(
    ("value", "unit", "stored"),
    [
        (9, "ms", (0.009, "s")),
        (5, " Milliseconds ", (0.005, "s")),
        (3, "µs", (3e-6, "s")),
        (2, "min", (120, "s")),
        (250, "ns/op", (2.5e-7, "s")),
        (4, "ms/token", (0.004, "s/tok")),
        (2, "MiB", (2 * 2**20, "B")),
        (2, "GB/s", (2e9, "B/s")),
        (2, "Gb/s", (2, "Gb/s")),
        (2, "Gbps", (2, "Gbps")),
        (7, "TFLOPS", (7e12, "FLOP/s")),
        (60, "tokens/min", (1, "tok/s")),
        (30, "fps", (30, "frame/s")),
        (8, "widgets", (8, "widgets")),
    ],
)
def test_a_unit_is_made_canonical_once(value, unit, stored):
    first = result(values=[value], unit=unit, spread=value, samples=[value])
    assert (first.value, first.unit) == stored
    assert (first.spread, first.samples) == (first.value, first.values)
    assert result(**first.model_dump()) == first


@pytest.mark.parametrize(
    ("arguments", "text"),
    [
        ((0.012345, "s", 0.00021), "12.35 ± 0.21 ms"),
        ((0, "s"), "0 s"),
        ((-0.002, "s"), "-2 ms"),
        ((3 * 2**30, "B"), "3 GiB"),
        ((2.5e9, "B/s"), "2.5 GB/s"),
        ((41025.2, "tok/s"), "41,025 tok/s"),
        ((1.5, "x"), "1.5×"),
        ((100, ""), "100"),
    ],
)
def test_values_are_scaled_for_people(arguments, text):
    assert format_value(*arguments) == text


@pytest.mark.parametrize(
    ("metric", "unit", "better"),
    [
        ("step", "ms", "lower"),
        ("output", "tok/s", "higher"),
        ("mean_ttft", "", "lower"),
        ("free", "GiB", None),
        ("throughput_overhead", "", None),
    ],
)
def test_a_direction_is_inferred_only_beyond_doubt(metric, unit, better):
    assert infer_direction(metric, unit) == better


@pytest.mark.parametrize(
    ("text", "seconds"),
    [("90", 90), (1.5, 1.5), ("10m", 600), ("1h 30m", 5400), ("500ms", 0.5), ("2 Hours", 7200)],
)
def test_durations(text, seconds):
    assert parse_duration(text) == seconds


@pytest.mark.parametrize("text", ["", "0", "-5s", "1:30", "1h30", "soon", "5 MB", "1,5h"])
def test_what_is_no_duration_is_refused_with_an_example(text):
    with pytest.raises(ValueError, match="like 90s"):
        parse_duration(text)

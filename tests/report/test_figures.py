"""Figures are judged by what is drawn: bars, lines and the boxes of texts."""

import io
import itertools
import random
import subprocess
import sys
from datetime import datetime, timedelta, timezone
from pathlib import Path
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from matplotlib.image import imread
from matplotlib.transforms import Bbox

import ghbench
from ghbench.errors import BadInput
from ghbench.model.result import Result, Series
from ghbench.model.run import Run, RunHeader, Shard
from ghbench.model.trend import Trend
from ghbench.report.figures.choice import run_panels
from ghbench.report.figures.options import FigureOptions
from ghbench.report.figures.sheet import compose, render, sheet_title
from ghbench.report.figures.style import house_style
from ghbench.report.figures.trends import trend_panels

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")


def result(benchmark, value, spread=None, metric="time", unit="s", testbed="default", **params):
    return Result(
        benchmark=benchmark,
        params=params,
        metric=metric,
        unit=unit,
        testbed=testbed,
        better="lower",
        values=[] if value is None else [value],
        spread=spread,
    )


def panels_of(results, **options):
    return run_panels(Run(results=results), FigureOptions(**options))


def trend(count, level=1.0, first=0, step=1, **params):
    start, noise = datetime(2026, 1, 1, tzinfo=timezone.utc), random.Random(count)
    days = range(first, first + count * step, step)
    runs = [
        RunHeader(run_id=str(day), commit_sha=f"{day:07x}", run_date=start + timedelta(day))
        for day in days
    ]
    values = [level * noise.uniform(0.95, 1.05) for _ in days]
    series = Series(benchmark="train", metric="time", unit="s", params=params)
    return Trend(series, runs, values, [level / 30] * count)


def texts(artists):
    return [artist.get_text() for artist in artists]


def drawn(panels):
    """The Axes of each panel, after checking that every text is legible."""
    with house_style():
        figure = compose(panels, "A title for the sheet · commit 1234567")
        figure.draw_without_rendering()
        boxes = [(text.get_text(), text.get_window_extent()) for text in figure.texts]
        for axes in figure.axes:
            check_values_are_clear(axes)
            legend = axes.get_legend()
            around = [axes._left_title, axes.xaxis.label, axes.yaxis.label]
            around += [*axes.get_xticklabels(), *axes.get_yticklabels()]
            around += [*legend.get_texts(), legend.get_title()] if legend else []
            for text in filter(lambda text: text.get_text(), [*around, *axes.texts]):
                box = text.get_window_extent()
                assert text in axes.texts or not box.overlaps(axes.bbox), text
                boxes.append((text.get_text(), box))
    assert all(inside(box, figure.bbox) for _, box in boxes)
    for index, (text, box) in enumerate(boxes):
        assert not box.count_overlaps([other for _, other in boxes[:index]]), text
    return figure.axes


def inside(box, frame):
    return frame.padded(0.5).contains(*box.min) and frame.padded(0.5).contains(*box.max)


def check_values_are_clear(axes):
    marks = [bar.get_window_extent() for bar in axes.patches]
    marks += [
        Bbox(axes.transData.transform(segment))
        for whiskers in axes.collections
        if hasattr(whiskers, "get_segments")
        for segment in whiskers.get_segments()
    ]
    marks += [line.get_window_extent() for line in axes.lines if line.get_gid() == "reference"]
    assert all(inside(mark, axes.bbox) for mark in marks)
    for label in axes.texts:
        box = label.get_window_extent()
        assert inside(box, axes.bbox), label
        assert not box.count_overlaps(marks), label


@pytest.mark.parametrize("seed", range(12))
def test_nothing_overlaps_or_leaves_the_axes(seed):
    rng = random.Random(seed)
    decades, length = rng.choice([0.1, 2, 7]), rng.choice([1, 6, 90])
    signs = rng.choice([[1], [1], [1, 1, -1, 0]])
    results = [
        result(f"{'w' * length}{group}", value, abs(value) * rng.uniform(0, 1.3), method=f"m{hue}")
        for group, hue in itertools.product(range(rng.randint(1, 10)), range(rng.randint(1, 4)))
        for value in [rng.choice(signs) * 10 ** rng.uniform(-decades / 2, decades / 2)]
    ]
    (axes,) = drawn(panels_of(results, log=[None, True, False][seed % 3], reference_line=1))
    assert len(axes.patches) == len(axes.texts) == len(results)


def test_crowded_value_labels_turn():
    results = [result(f"b{n}", 123456 + n, method=m) for n in range(12) for m in "abcd"]
    (axes,) = drawn(panels_of(results))
    assert {label.get_rotation() for label in axes.texts} == {90}


@pytest.mark.parametrize("absent", [[], [result("b", None, method="x")]])
def test_a_missing_bar_leaves_a_gap(absent):
    cells = [("a", "x", 1), ("a", "y", 2), ("b", "y", 3), ("c", "x", 4), ("c", "y", 5)]
    (axes,) = drawn(panels_of([result(b, v, method=m) for b, m, v in cells] + absent))
    centres = {bar.get_height(): bar.get_center()[0] for bar in axes.patches}
    assert sorted(centres) == [1, 2, 3, 4, 5]
    assert centres[3] == pytest.approx(centres[2] + 1)
    assert centres[4] == pytest.approx(centres[1] + 2)


def test_bars_show_the_median_and_deviation_in_a_readable_unit():
    launches = Result(benchmark="a", metric="t", unit="ms", better="lower", values=[10, 12, 14])
    (axes,) = drawn(panels_of([launches]))
    assert axes.get_ylabel() == "t (ms)\nlower is better"
    assert texts(axes.texts) == ["12"]
    assert axes.collections[0].get_segments()[0][:, 1] == pytest.approx([10, 14])


@pytest.mark.parametrize(
    ("values", "log", "scale"),
    [
        ([1, 40], None, "linear"),
        ([1, 60], None, "log"),
        ([1, 60], False, "linear"),
        ([1, 1.01], True, "log"),
        ([-5, 0, 1, 900], None, "symlog"),
        ([-5, -700], True, "symlog"),
        ([0, 0], True, "linear"),
    ],
)
def test_the_scale_suits_the_values(values, log, scale):
    (axes,) = drawn(panels_of([result(f"b{n}", v) for n, v in enumerate(values)], log=log))
    assert axes.get_yscale() == scale
    assert len(axes.texts) == len(values)
    assert len(axes.get_yticks()) >= 2


def test_a_log_axis_over_three_decades_marks_the_powers_of_ten():
    (axes,) = drawn(panels_of([result("a", 0.5, unit=""), result("b", 140, unit="")]))
    assert texts(axes.get_yticklabels()) == ["1", "10", "100"]


def test_a_linear_axis_has_three_ticks_or_more():
    (axes,) = drawn(panels_of([result("a", v, n=n) for n, v in enumerate([7.6, 40, 141])]))
    assert len(axes.get_yticks()) >= 3


def test_ratios_come_first_and_have_a_line_at_one():
    both = [result("a", 0.002), result("a", 3, metric="time_ratio", unit="x")]

    def references(**options):
        return [
            [line.get_ydata()[0] for line in axes.lines if line.get_gid() == "reference"]
            for axes in drawn(panels_of(both, **options))
        ]

    assert references() == [[1], []]
    assert references(metric=("time",), reference_line=0.005) == [[5]]


def test_labels_rename_and_order():
    results = [result(b, 1, method=m) for b in ("a", "b") for m in ("x", "y", "z")]
    run = Run(results=results, shards=[Shard(name="s", benchmark_column="task")])
    labels = {"z": "Z", "x": "X", "b": "B", "method": "How", "time": "Wall"}
    (axes,) = drawn(
        run_panels(run, FigureOptions(x="task", hue="method", label=tuple(labels.items())))
    )
    assert texts(axes.get_legend().get_texts()) == ["Z", "X", "y"]
    assert axes.get_legend().get_title().get_text() == "How"
    assert texts(axes.get_xticklabels()) == ["B", "a"]
    assert (axes.get_xlabel(), axes.get_title("left")) == ("task", "Wall")


@pytest.mark.parametrize(
    ("sizes", "scale"), [([64, 1, 2, 4, 8], "log"), ([*range(10, 400, 10)], "linear")]
)
def test_a_numeric_param_gives_lines(sizes, scale):
    results = [result("a", n * tp, 0.5, n=n, prompts=n * 5, tp=tp) for n in sizes for tp in (8, 4)]
    (axes,) = drawn(panels_of(results))
    assert (axes.get_xscale(), axes.get_xlabel()) == (scale, "n, prompts")
    assert texts(axes.get_legend().get_texts()) == ["4", "8"]
    assert list(axes.lines[0].get_xdata()) == sorted(sizes)


def test_a_point_with_no_value_breaks_its_line():
    (axes,) = drawn(panels_of([result("a", v, n=n) for n, v in enumerate([1, None, 3, None])]))
    assert np.isnan(axes.lines[0].get_ydata()).tolist() == [False, True, False, True]
    assert axes.get_xlim()[1] > 3


def test_many_long_names_lie_sideways_over_several_panels():
    results = [result(f"tests/test_kernels.py::test_matmul[{n}]", n + 1) for n in range(130)]
    panels = panels_of(results)
    assert [len(panel.ticks) for panel in panels] == [44, 44, 42]
    (axes,) = drawn(panels[:1])
    assert texts(axes.get_yticklabels()) == [one.benchmark for one in results[:44]]


def test_benchmarks_with_different_params_get_their_own_panels():
    results = [result("a", 1, n=n) for n in (1, 2, 4)] + [result("b", 1, mode=m) for m in "xy"]
    panels = panels_of(results, x="n")
    assert [(panel.title, panel.x_label) for panel in panels] == [
        ("a · time", "n"),
        ("b · time", "mode"),
    ]
    drawn(panels)


@pytest.mark.parametrize("seed", range(40))
def test_every_series_gets_a_mark_of_its_own(seed):
    rng = random.Random(seed)
    choices = {"n": [1, 2, 4, 8], "mode": ["x", "y", "", None], "suite": [*"abcdefghij"]}
    names = rng.sample(sorted(choices), rng.randint(1, 3))
    found = {}
    for value in range(1, rng.choice([4, 30, 120])):
        params = {name: rng.choice(choices[name]) for name in names}
        one = result(rng.choice("abc"), value, unit="", testbed=rng.choice("gh"), **params)
        found[one.key] = one
    x, hue = (rng.choice([None, None, "benchmark", "testbed", *names]) for _ in range(2))
    kind = rng.choice(["auto", "bars", "lines"])
    panels = panels_of(list(found.values()), x=x, hue=hue, kind=kind)
    traces = [trace for panel in panels for trace in panel.traces]
    assert sorted(v for t in traces for v in t.values) == sorted(r.value for r in found.values())
    assert all(len(set(trace.places)) == len(trace.places) for trace in traces)
    assert all(len({t.look for t in panel.traces}) == len(panel.traces) for panel in panels)
    assert len({panel.name for panel in panels}) == len(panels)


def test_a_name_outlasts_a_new_benchmark():
    results = [result(name, 1, metric="a/b c") for name in "abc"]
    (before,), (after,) = panels_of(results[:2]), panels_of(results)
    assert before.name == after.name
    assert before.name.replace("-", "").isalnum()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"x": "methd"}, "Did you mean 'method'"),
        ({"hue": "zzz"}, "Choose from: benchmark, method"),
        ({"metric": ("t*", "tme")}, "Did you mean 'time'"),
        ({"metric": ("memory",)}, "No result of memory has a value"),
    ],
)
def test_bad_options_are_explained(options, message):
    with pytest.raises(BadInput, match=message):
        panels_of([result("a", 1, method="x"), result("a", None, metric="memory")], **options)


@pytest.mark.parametrize("results", [[], [result("a", None)]])
def test_a_run_without_values_is_bad_input(results):
    with pytest.raises(BadInput, match="no values"):
        panels_of(results)


@pytest.mark.parametrize("count", [1, 2, 9, 2000])
def test_a_history_of_any_length_ends_at_its_newest_commit(count):
    panels = trend_panels([trend(count, tp, tp=tp) for tp in (1, 2)], FigureOptions())
    (axes,) = drawn(panels)
    assert [len(line.get_xdata()) for line in axes.lines] == [count, count]
    assert len(axes.collections) == 2
    assert axes.get_xticklabels()[-1].get_text().startswith(f"{count - 1:07x}\n20")
    assert len(render(panels, "", "svg")) < 200_000


def test_trends_share_one_order_of_runs():
    even, odd = trend(3, step=2, tp=1), trend(2, first=1, step=2, tp=2)
    (panel,) = trend_panels([even, odd], FigureOptions())
    assert [trace.places for trace in panel.traces] == [[0, 2, 4], [1, 3]]


def test_a_commit_measured_late_keeps_its_place():
    late = trend(3)
    late.runs[0].run_date += timedelta(100)
    (panel,) = trend_panels([late], FigureOptions())
    assert list(panel.traces[0].values) == late.values


def test_many_trends_are_split():
    panels = trend_panels([trend(2, n=n) for n in range(10)], FigureOptions())
    assert [len(panel.traces) for panel in panels] == [5, 5]
    assert panels[0].name != panels[1].name
    assert trend_panels([], FigureOptions()) == []


@pytest.mark.parametrize("format", ["png", "svg"])
def test_the_same_data_gives_the_same_bytes(format, monkeypatch):
    results = [result(b, 1, 0.1, method=m) for b in "ab" for m in "xy"]
    first = render(panels_of(results), "title", format)
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "0")
    with matplotlib.rc_context({"font.size": 30, "axes.facecolor": "red"}):
        assert render(panels_of(results), "title", format) == first


def test_text_stays_text():
    names = ["$\\bad{$", "_hidden", "吞吐 <b>&", "bell\a"]
    panels = panels_of([result(b, 1, method=m) for b in "ab" for m in names])
    svg = ElementTree.fromstring(render(panels, "$5 to $6", "svg"))
    assert {*names[:3], "$5 to $6"} <= set(svg.itertext())
    assert imread(io.BytesIO(render(panels, "$5 to $6", "png"))).shape[1] > 400


@pytest.mark.parametrize(
    ("run", "title", "expected"),
    [
        (RunHeader(commit_sha="a9fe391" + "0" * 33), "Overhead", "Overhead · commit a9fe391"),
        (RunHeader(commit_sha="a9fe391", dirty=True), None, "commit a9fe391+dirty"),
        (RunHeader(dirty=True), "Overhead", "Overhead"),
        (RunHeader(), None, ""),
    ],
)
def test_the_title_names_the_measured_commit(run, title, expected):
    assert sheet_title(run, FigureOptions(title=title)) == expected


def test_options_import_nothing_heavy():
    code = "import sys, ghbench.report.figures.options; sys.exit('matplotlib' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], cwd=Path(ghbench.__file__).parents[1], check=True)


@pytest.mark.parametrize(("unit", "ends"), [("s", [5, 14]), ("", [-4, 14])])
def test_an_error_bar_does_not_point_to_a_time_below_zero(unit, ends):
    (axes,) = drawn(panels_of([result("a", 5, 9, unit=unit)]))
    assert axes.collections[0].get_segments()[0][:, 1] == pytest.approx(ends)

"""Damaged input gives a result or our own error. tests/readers does the same for each format."""

import contextlib
import io
import json
import math

import numpy as np
import pytest
import safetensors.numpy
import story
from adoptable import OLD_ACTION, lay_out
from doc_samples import SUITES_IN_DOCS
from history_runs import dashboard_of
from hypothesis import given, settings
from hypothesis import strategies as st

from ghbench.errors import BadInput
from ghbench.files import read_tree
from ghbench.github.bench_requests import selection_in
from ghbench.history.history import History, open_history
from ghbench.model import units
from ghbench.outputs.comparison import compare_sides
from ghbench.outputs.rules import Rules, parse_known_failures, parse_overrides
from ghbench.outputs.sides import read_side
from ghbench.scaffold import old_action
from ghbench.scaffold.draft import Draft
from ghbench.suite.cases import expand_suite
from ghbench.suite.document import parse_document
from ghbench.suite.selection import select

JUNK = [
    "",
    "null",
    '"',
    "'",
    "[]",
    "{}",
    "{{",
    "}}",
    "\n",
    ": ",
    "- ",
    "*",
    "-1",
    "0",
    "9" * 400,
    "é",
]


@st.composite
def damaged(draw, whole):
    """A piece is cut out, and junk or another piece is put in its place."""
    start, other = (draw(st.integers(0, len(whole))) for _ in range(2))
    junk = draw(st.sampled_from(JUNK))
    junk = junk.encode() if isinstance(whole, bytes) else junk
    filling = draw(st.sampled_from([junk, junk, whole[other : other + 8]]))
    return whole[:start] + filling + whole[start + draw(st.integers(0, 10)) :]


def cases_of(text):
    return expand_suite(parse_document("ghbench.yml", text), {}, {}).cases


@pytest.mark.parametrize("name", SUITES_IN_DOCS)
@given(data=st.data())
def test_a_suite(name, data):
    with contextlib.suppress(BadInput):
        assert all(case.definition for case in cases_of(data.draw(damaged(SUITES_IN_DOCS[name]))))


@given(damaged("'ser*' tp=1,8 batch=[0-9]*"))
def test_a_request(words):
    cases = cases_of("benchmarks: {serve: {run: x, matrix: {tp: [1, 8], batch: [1, 64]}}}")
    with contextlib.suppress(BadInput):
        assert select(cases, selection_in(words))


@pytest.mark.parametrize("kind", ["duration", "size", "share", "quantity"])
@given(text=st.sampled_from(["1h30m", "10.5GiB", "5%", "-2e3 tok/s"]).flatmap(damaged))
def test_an_amount(kind, text):
    with contextlib.suppress(ValueError):
        parsed = getattr(units, f"parse_{kind}")(text)
        assert not math.isnan(parsed[0] if kind == "quantity" else parsed)


@given(damaged("- {case: 'mat*', dtype: float32, rtol: 1e-3}\n"), damaged("fft *  # later\n"))
def test_tolerances_and_known_failures(overrides, known):
    with contextlib.suppress(BadInput):
        rules = Rules(parse_overrides("a", overrides), parse_known_failures("b", known))
        assert rules.tolerance("matmul", "y", "float32").rtol >= 0
        assert rules.known_as("fft 1") in (None, *rules.known_failures)


def saved(save):
    save(file := io.BytesIO(), np.arange(6.0).reshape(2, 3))
    return file.getvalue()


@pytest.mark.parametrize("suffix", ["npy", "npz", "safetensors"])
@given(data=st.data())
def test_a_tensor_file(tmp_path_factory, suffix, data):
    whole = {"npy": saved(np.save), "npz": saved(np.savez_compressed)}.get(suffix)
    whole = whole or safetensors.numpy.save({"y": np.arange(6.0).reshape(2, 3)})
    folders = [tmp_path_factory.mktemp("side") for _ in range(2)]
    for folder, content in zip(folders, [whole, data.draw(damaged(whole))], strict=True):
        (folder / f"case.{suffix}").write_bytes(content)
    assert len(compare_sides(*map(read_side, folders), Rules(), (1, 1)).cases) == 1


@given(damaged(OLD_ACTION[".github/workflows/bench.yml"]))
def test_a_workflow_to_take_over(tmp_path_factory, text):
    lay_out(folder := tmp_path_factory.mktemp("repository"), {".github/workflows/a.yml": text})
    with contextlib.suppress(BadInput):
        old_action.find(folder, draft := Draft())
        assert json.dumps(draft.benchmarks)


class Stored(dict):
    def paths(self):
        return self.keys()

    def read(self, paths):
        return {path: self[path] for path in paths if path in self}


@pytest.fixture(scope="module")
def two_runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("history")
    runs = [(story.trunk_run(story.DISTURBED_AT), True), (story.proposal(100, 7, 1.2), False)]
    open_history(folder).record(runs)
    return read_tree(folder)


@settings(max_examples=100)
@given(data=st.data())
def test_a_stored_run(two_runs, data):
    path = data.draw(st.sampled_from([path for path in two_runs if "T" in path]))
    first, second = two_runs[path].splitlines()
    history = History(Stored(two_runs | {path: data.draw(damaged(first)) + b"\n" + second}))
    timeline = history.timeline([])
    assert len(timeline.trunk) + len(timeline.others) + len(history.damaged) == 2
    assert dashboard_of(history, story.trunk_run(0))

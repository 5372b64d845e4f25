import json

import pytest

import ghbench.loading
from ghbench.readers.source import ReadOptions


@pytest.fixture
def read(tmp_path):
    """Reads text, bytes or JSON data from a real file named `bench.out`."""

    def read(content, **options):
        if not isinstance(content, str | bytes):
            content = json.dumps(content)
        path = tmp_path / "bench.out"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        run = ghbench.loading.load_with(path, ReadOptions(**options)).run
        for result in run.results:  # a tool's forms differ in their digits: see test_digits
            result.rounding = 0
        return run

    return read


@pytest.fixture
def values(read):
    """Each series' values, by its label."""
    return lambda content, **options: {r.label: r.values for r in read(content, **options).results}

import json
import sys
import textwrap

import pytest


@pytest.fixture
def record(ghbench, tmp_path):
    """Records `cases` with a function whose body is `body`."""

    def run(side, body, cases, *options, python=sys.executable, **settings):
        source = "import os, sys, time\nimport numpy as np\ndef run(case):\n"
        (tmp_path / "ops.py").write_text(source + textwrap.indent(textwrap.dedent(body), "    "))
        (tmp_path / "cases.txt").write_text("\n".join(cases), encoding="utf-8")
        arguments = ["ops.py", "--cases", "cases.txt", "--python", python, "--output", side]
        return ghbench("outputs", "record", *arguments, *options, **settings)

    return run


@pytest.fixture
def compare(ghbench, tmp_path):
    """Compares the folders a and b. Returns each case's status, and keeps the rest."""

    def run(*options, expect):
        run.done = ghbench(
            "outputs", "compare", "a", "b", "--json", "c.json", *options, expect=expect
        )
        run.json = json.loads((tmp_path / "c.json").read_bytes())
        run.cases = {case["name"]: case for case in run.json["cases"]}
        assert sum(run.json["counts"].values()) == len(run.cases)
        return {name: case["status"] for name, case in run.cases.items()}

    return run

import json

import pytest
from support import result, run, save

from ghbench.model.run import CaseRecord


def verdicts(path):
    series = json.loads(path.read_bytes())["series"]
    return {each["benchmark"]: (each["verdict"], each["change"]) for each in series}


def test_each_series_shows_its_change_or_that_it_came_or_went(ghbench, tmp_path):
    old = [result("kept", [2]), result("zero", [0]), result("gone"), result("lost")]
    new = [result("kept", [3000], unit="ms"), result("zero"), result("added"), result("lost", [])]
    save(run(*old), tmp_path / "old.json")
    save(run(*new), tmp_path / "new.json")

    ghbench(
        "compare",
        "new.json",
        "--baseline",
        "old.json",
        "--json",
        "c.json",
        "--markdown",
        "c.md",
        "--fail-on",
        "never",
    )

    assert verdicts(tmp_path / "c.json") == {
        "kept": ("inconclusive", 0.5),
        "zero": ("inconclusive", None),
        "added": ("new", None),
        "gone": ("removed", None),
        "lost": ("missing", None),
    }
    assert "+50.0%" in (tmp_path / "c.md").read_text()


@pytest.mark.parametrize(("level", "status"), [("never", 0), ("error", 1), ("suspect", 1)])
def test_a_failed_case_fails_every_level_but_never(ghbench, tmp_path, level, status):
    failed = CaseRecord(benchmark="crash", status="failed", message="it exited with status 9")
    save(run(result(), cases=[failed]), tmp_path / "run.json")

    finished = ghbench("compare", "run.json", "--history", "h", "--fail-on", level, expect=status)

    assert "crash: it exited with status 9" in finished.stdout


@pytest.mark.slow
def test_a_second_ci_call_shows_the_change_from_the_first(ghbench, tmp_path):
    def measure(seconds):
        (tmp_path / "time.txt").write_text(f"{seconds} s\n")
        return ghbench("ci", "--run", "cat time.txt", "--results", "stdout").stdout

    assert "1 new" in measure(2)
    assert "+50.0%" in measure(3)
    assert "+50.0%" in (tmp_path / "ghbench-out/site/index.html").read_text()

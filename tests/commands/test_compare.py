import json

import pytest
from rig.loopback import serving
from support import result, run, save

from ghbench.model.result import Rule
from ghbench.model.run import CaseRecord

pytestmark = pytest.mark.slow


def verdicts(path):
    series = json.loads(path.read_bytes())["series"]
    return {each["benchmark"]: (each["verdict"], each["change"]) for each in series}


def test_each_series_shows_its_change_or_that_it_came_or_went(ghbench, tmp_path):
    old = [result("kept", [2]), result("zero", [0], unit="B"), result("gone"), result("lost")]
    new = [
        result("kept", [3000], unit="ms"),
        result("zero", unit="B"),
        result("added"),
        result("lost", []),
    ]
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


def test_a_second_ci_call_shows_the_change_from_the_first(ghbench, tmp_path):
    def measure(seconds):
        (tmp_path / "time.txt").write_text(f"{seconds} s\n")
        return ghbench("ci", "--run", "cat time.txt", "--results", "stdout").stdout

    assert "1 new" in measure(2)
    assert "+50.0%" in measure(3)
    assert "+50.0%" in (tmp_path / "ghbench-out/site/index.html").read_text()


def test_the_baseline_may_be_a_stored_commit_or_another_testbed(ghbench, tmp_path):
    for sha, seconds in {"aaaaaaa1": 2, "bbbbbbb2": 4}.items():
        stored = run(result(values=[seconds], testbed="h100"), run_id=sha[-1], commit_sha=sha)
        ghbench("record", save(stored, tmp_path / "old.json"), "--history", "h")
    save(run(result(values=[3], testbed="b200")), tmp_path / "new.json")
    options = ["compare", "new.json", "--history", "h", "--json", "c.json", "--baseline"]

    assert "--baseline-testbed h100" in ghbench(*options, "aaaaaaa").stdout
    ghbench(*options, "aaaaaaa", "--baseline-testbed", "h100")

    assert verdicts(tmp_path / "c.json") == {"train": ("inconclusive", 0.5)}
    assert "no run or commit" in ghbench(*options, "ccccccc", expect=2).stderr


def test_a_comment_that_cannot_be_posted_does_not_lose_the_verdict(ghbench, tmp_path):
    (tmp_path / "event.json").write_text('{"pull_request": {"number": 7}}')
    save(run(result(rule=Rule(max=0.5))), tmp_path / "run.json")
    with serving(lambda *_: (403, {"message": "Resource not accessible"})) as url:
        job = {"ACTIONS": "true", "REPOSITORY": "a/b", "API_URL": url, "EVENT_PATH": "event.json"}
        env = {
            f"GITHUB_{name}": value for name, value in (job | {"STEP_SUMMARY": "summary"}).items()
        }
        done = ghbench(
            "compare", "run.json", "--history", "h", "--fail-on", "regression", env=env, expect=1
        )
    assert "::warning::could not comment on #7" in done.stderr
    assert "above its ceiling of 500 ms" in (tmp_path / "summary").read_text()


def test_a_mistyped_baseline_testbed_is_an_error(ghbench, tmp_path):
    save(run(result(testbed="nvidia-h200")), tmp_path / "a.json")
    done = ghbench("compare", "a.json", "--baseline=a.json", "--baseline-testbed=h200-x", expect=2)
    assert "nvidia-h200" in done.stderr

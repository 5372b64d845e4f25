"""What the page says of a commit: the stored verdicts, and the newest result of each series."""

import csv
import io
from datetime import datetime, timedelta, timezone

import pytest
from support import result

from ghbench.app.checks import with_a_check
from ghbench.app.job import Job
from ghbench.history.history import open_history
from ghbench.model.run import Gate, Run, Shard
from ghbench.publish.latest import find_states
from ghbench.readers import formats
from ghbench.readers.source import ReadOptions
from ghbench.report import page
from ghbench.report.figures.options import FigureOptions

START = datetime(2026, 1, 1, tzinfo=timezone.utc)
CRASH = {"benchmark": "decode", "status": "failed", "message": "exit 9", "log_tail": "no memory"}


class Story:
    def __init__(self, folder):
        self.folder, self.count = folder, 0

    def add(self, commit, *results, cases=(), day=0, shard=None, trunk=True, **fields):
        self.count += 1
        run = Run(
            run_id=self.count,
            run_date=START + timedelta(days=day, minutes=self.count),
            commit_sha=commit * 40,
            results=list(results),
            cases=list(cases),
            shards=[Shard(**{"name": "job"} | (shard or {}))],
            **fields,
        )
        open_history(self.folder).record([(with_a_check(Job(), run), trunk)])
        return run

    def files(self, run=None, **options):
        history = open_history(self.folder)
        trends = history.trends()
        latest = find_states(history, run or history.latest(), trends, True, []).latest
        files = page.page_files(latest, trends, FigureOptions(**options))
        return {name: content.decode() for name, content in files.items()}

    def page(self, run=None, **options):
        return self.files(run, **options)["index.md"]

    def rows(self, *columns):
        rows = csv.DictReader(io.StringIO(self.files()["results.csv"]))
        return sorted(tuple(row[column][:7] for column in columns) for row in rows)


@pytest.fixture
def story(tmp_path, monkeypatch):
    monkeypatch.setattr(page, "render", lambda panels, title, _: title.encode())
    return Story(tmp_path / "history")


def suite(name, /, **fields):
    return {"name": name, "source": f"{name}.yml", "arguments": ["--suite", name]} | fields


@pytest.mark.slow
@pytest.mark.parametrize(
    ("ceiling", "options", "status", "expected"),
    [
        ("410ms", [], 1, ["Failed: 1 regression", "regressed: above its ceiling of 410 ms"]),
        (
            "9s",
            ["--max-change=200%"],
            0,
            ["No regression found: 1 unchanged", "within its allowed change"],
        ),
        ("9s", ["--max-change=20%"], 1, ["Failed: 1 regression", "beyond its largest allowed"]),
    ],
)
def test_publish_says_what_ci_said(ghbench, tmp_path, ceiling, options, status, expected):
    for time, ending in [("400 ms", 0), ("798 ms", status)]:
        (tmp_path / "time.txt").write_text(time)
        (tmp_path / "ghbench.yml").write_text(
            "benchmarks:\n  step:\n    run: cat time.txt\n"
            "    results: {path: stdout, metric: time}\n"
            f"    metrics: {{time: {{max: {ceiling}}}}}\n"
        )
        ghbench("ci", "--fail-on=regression", *options, expect=ending)
    assert expected[0] in ghbench("publish", "--site-dir=site").stdout
    for site in ("ghbench-out/site", "site"):
        text = (tmp_path / site / "index.html").read_text()
        assert all(words in text for words in [*expected, "+99.5%"])


def test_a_verdict_stands_when_its_baseline_is_gone(story):
    verdicts = {0: ("regressed", 0.5)}
    gate = Gate(fail_on="suspect", passed=False, headline="1 suspect", verdicts=verdicts)
    story.add("a", result(values=[3]), shard={"gate": gate})
    assert "**Failed: 1 suspect**" in story.page()
    assert "| 3 s | +50.0% | 2 s | regressed |" in story.page()


def test_a_broken_limit_shows_without_a_stored_verdict(story):
    story.add("a", result("other"), result(values=[0.798], rule={"max": 0.41}))
    assert "**1 regressed, 2 series measured**" in story.page()
    assert (
        "--- |\n| train · time | 798 ms | regressed: above its ceiling of 410 ms |" in story.page()
    )


def test_a_run_that_nothing_judged_has_a_change_and_no_verdict(story):
    story.add("a", result(values=[2]))
    story.add("b", result(values=[3]))
    assert "**1 series measured**" in story.page()
    assert "| train · time | 3 s | +50.0% | 2 s | lower is better |" in story.page()


@pytest.mark.parametrize("others", [[], [result("prefill", testbed="h100")]])
@pytest.mark.parametrize("second", [suite("second"), suite("first", name="first b200")])
def test_a_failure_in_another_suite_or_testbed_is_on_the_page(story, others, second):
    story.add("a", *others, cases=[CRASH], shard=suite("first", name="first h100"))
    story.add("a", result("decode", testbed="b200"), shard=second)
    assert "**Failed: 1 case failed" in story.page()
    assert ")\n\n```text\nno memory" in story.page().partition("decode: exit 9 (")[2]
    assert {("decode", "failed"), ("decode", "ok")} <= set(story.rows("benchmark", "status"))


@pytest.mark.parametrize("others", [[], [result("prefill", testbed="h100")]])
def test_a_later_run_of_a_case_replaces_its_failure(story, others):
    story.add("a", *others, cases=[CRASH], shard=suite("first", name="first h100"))
    story.add("a", result("decode", testbed="h100"), shard=suite("first", name="decode h100"))
    assert "Failed" not in story.page()


def test_a_failed_case_does_not_show_its_old_value(story):
    story.add("a", result("decode", [7]), result())
    story.add("b", result(), cases=[CRASH])
    assert "| decode · time | failed |" in story.page()
    assert story.rows("benchmark", "value", "status", "commit") == [
        ("decode", "", "failed", "bbbbbbb"),
        ("train", "1.0", "ok", "bbbbbbb"),
    ]


def test_a_partial_run_keeps_the_rest_and_says_that_it_is_old(story):
    story.add("a", result("decode"), result(), shard=suite("all"))
    story.add("b", result(values=[2]), shard=suite("all", left_out=["decode"]))
    assert "1 case left out; 1 series from earlier commits" in story.page()
    assert "Left out of this commit's runs: decode." in story.page()
    assert "| old: commit aaaaaaa of 2026-01-01 |" in story.page()
    assert story.rows("benchmark", "commit") == [("decode", "aaaaaaa"), ("train", "bbbbbbb")]


def test_partial_runs_of_one_commit_add_up(story):
    story.add("a", result("decode"), shard=suite("all", left_out=["train"]))
    story.add("a", result(), shard=suite("all", left_out=["decode"]))
    assert "**2 series measured**" in story.page()


def test_a_case_that_left_the_suite_leaves_the_table(story):
    story.add("a", result("decode"), result(), shard=suite("all"))
    story.add("b", result(), shard=suite("all"))
    assert story.rows("benchmark") == [("train",)]
    assert "No longer in the suite: decode time." in story.page()


@pytest.mark.parametrize(
    ("runs", "day", "is_kept"), [(11, 40, False), (11, 20, True), (1, 36, False)]
)
def test_a_series_that_has_long_stopped_is_left_out(story, runs, day, is_kept):
    story.add("a", result("decode"))
    story.add("b", result("decode"))
    for _ in range(runs):
        story.add("c", result(), day=day)
    story.add("d", result(), day=day)
    assert ("decode" in "".join(story.files().values())) == is_kept


def test_a_pull_requests_page_has_only_its_own_commit(story):
    story.add("a", result("trunks"))
    story.add("b", result("first"), trunk=False, pr={"number": 7})
    text = story.page(story.add("b", result("second"), trunk=False, pr={"number": 7}))
    assert "| first" in text
    assert "trunks" not in text


def test_another_testbed_renames_no_plot(story):
    def results(testbed):
        return [result(params={"task": t, "way": w}, testbed=testbed) for t in "ab" for w in "xy"]

    story.add("a", *results("h100"))
    (name,) = (name for name in story.files(x="task", hue="way") if name.endswith(".svg"))
    story.add("b", *results("b200"))
    files = story.files(x="task", hue="way")
    assert files[name] == "commit bbbbbbb"
    assert "commit aaaaaaa" in files.values()


def test_the_table_comes_first_unless_the_user_chose_a_plot(story):
    story.add("a", result(), result(metric="memory", unit="B"))
    usual, chosen = story.page(), story.page(metric=("memory",))
    assert usual.index("results.csv") < usual.index("| now") < usual.index("![")
    assert chosen.index("![") < chosen.index("train · memory |") < chosen.index("train · time |")
    assert ("data-opens" in usual, "data-opens" in chosen) == (False, True)


@pytest.mark.parametrize("home", ["https://example.com/r", "javascript:alert(1)"])
def test_the_commit_and_the_machine_are_named(story, home):
    shard = {"environment": {"cpu": "EPYC 9654", "gpu": "NVIDIA H200"}}
    story.add("a", result(), shard=shard, subject="Use <b>", repository_url=home)
    text = story.page()
    assert "CPU: EPYC 9654 · GPU: NVIDIA H200" in text
    assert "Use &#60;b&#62;" in text
    assert (f"/commit/{'a' * 40})" in text) == home.startswith("https")


def test_a_deviation_beyond_the_value_is_explained(story):
    story.add("a", result(values=[64.81], unit="x", spread=126), result("b", [1, 2, 3]))
    assert "± 126" not in story.page()
    assert "very noisy: deviation 126" in story.page()
    assert "one standard deviation" in story.page()


def test_the_csv_keeps_its_columns_and_reads_back(story):
    written = story.add("a", result(params={"n": 8}), cases=[CRASH])
    text = story.files()["results.csv"]
    earlier = "benchmark,n,metric,testbed,unit,better,value,spread,launches"
    assert text.startswith(f"{earlier},status,commit,date\n")
    read = formats.read("results.csv", text, ReadOptions())
    assert [(r.key, r.values) for r in read.results] == [(r.key, r.values) for r in written.results]
    assert [case.name for case in read.failed_cases] == ["decode"]


def test_a_param_keeps_its_heading_in_the_csv(story):
    story.add("a", result(params={"status": "warm"}))
    assert story.rows("status", "run_status") == [("warm", "ok")]

"""The site repeats what the checks said, and a commit is all of its runs."""

import json
import re

import pytest
from git_remotes import git
from history_runs import dashboard_of, run, sha
from playwright.sync_api import expect
from story import judged
from support import result

from ghbench.app.checks import with_a_check
from ghbench.app.job import Job
from ghbench.history.history import open_history
from ghbench.model.trend import Trend
from ghbench.verdict.baseline import Baseline

CRASH = {"benchmark": "train", "status": "failed", "message": "exit 1", "log_tail": "no memory"}
CEILING = {"rule": {"max": 0.41}}
PR = {"number": 7, "head_sha": sha(1)}


def job(number, *results, name="job", commit=None, source="ghbench.yml", left_out=(), **fields):
    shard = {"name": name, "source": source, "left_out": list(left_out)}
    return run(
        number, results=list(results), shard=shard, commit_sha=sha(commit or number), **fields
    )


def paired(name, ratio):
    return result(name, [ratio + n / 1e4 for n in range(30)], base_values=[1.0] * 30)


def proposed(number, *results, name="job", max_change=None, is_paired=True, **fields):
    measured = job(number, *results, name=name, commit=1, pr=PR, **fields)
    if is_paired:
        measured.shards = [
            run(0, shard={"name": name, "pairing": {"commit_sha": sha(0)}}).shards[0]
        ]
    return judged(measured, max_change)


@pytest.fixture
def site(tmp_path):
    def files(*runs):
        history = open_history(tmp_path / "history")
        history.record([(each, not each.pr) for each in runs])
        return dashboard_of(history, runs[-1])

    return files


def data(files, name):
    return json.loads(files[f"data/{name}.js"].partition(b",")[2].removesuffix(b");\n"))


def badges(files):
    svgs = (content.decode() for path, content in files.items() if path.startswith("badges/"))
    return dict(re.search("<title>(.*?): (.*)</title>", svg).groups() for svg in svgs)


def broken(number, **fields):
    return judged(job(number, result(values=[0.8], **CEILING), result("other"), **fields))


def sound(number, *names, **fields):
    return judged(job(number, *(result(name, [0.4]) for name in names), **fields))


@pytest.mark.parametrize(
    ("runs", "status"),
    [
        ([broken(1)], "1 regression"),
        ([job(1, result())], "complete"),
        ([job(1, result(values=[float("nan")]))], "1 without a value"),
        ([judged(job(1, result(values=[float("nan")], **CEILING)))], "1 not examined"),
        ([job(1, cases=[CRASH]), sound(2, "b", name="other suite", commit=1)], "1 case failed"),
        ([job(1, cases=[CRASH]), sound(2, "train", name="other gpu", commit=1)], "1 case failed"),
        ([job(1, cases=[CRASH]), sound(2, "train", commit=1)], "passed"),
        ([job(1, cases=[CRASH]), sound(2, "b")], "passed"),
        ([job(1, cases=[CRASH]), sound(2, "b", left_out=["train"])], "1 case failed"),
        ([broken(1), sound(2, "b", name="hourly", left_out=["train", "other"])], "1 regression"),
        ([broken(1), sound(2, "train", name="a selection")], "passed"),
        ([broken(1), sound(2000, "b", name="what replaced it", source="new.yml")], "passed"),
    ],
)
def test_a_failure_stands_until_what_failed_has_run_again(site, runs, status):
    assert badges(site(*runs))["benchmarks"] == status


def test_shards_that_are_recorded_one_by_one_are_red_while_one_is_missing(site):
    def part(index):
        split = {"plan": "ghbench.yml", "index": index, "count": 2}
        own = run(
            1,
            results=[result(f"b{index}", [0.4], **CEILING)],
            shard={"name": str(index), "split": split},
        )
        return with_a_check(Job(), own)

    assert badges(site(part(1)))["benchmarks"] == "1 shard missing or rejected"
    assert badges(site(part(2)))["benchmarks"] == "complete"


def test_a_merge_that_got_nothing_is_not_cleared_by_the_jobs_next_merge(site):
    nothing = judged(run(1, results=[], shards=[], expected=2, merged_by="merge"))
    assert (
        badges(site(nothing, sound(1, "b", merged_by="merge")))["benchmarks"]
        == "2 shards missing or rejected"
    )
    assert badges(site(sound(2, "b")))["benchmarks"] == "2 shards missing or rejected"
    assert badges(site(sound(3, "b", merged_by="merge")))["benchmarks"] == "passed"


def test_a_suspect_is_called_that_on_its_badge(site):
    measured = job(20, result(values=[2]))
    earlier = [job(n, result(values=[1 + n / 1e4])) for n in range(12)]
    trend = Trend(result(), earlier, [each.results[0].value for each in earlier], [None] * 12)
    found = badges(site(*earlier, judged(measured, baseline=Baseline({result().key: trend}))))
    assert (found["benchmarks"], found["train time"]) == ("1 suspect", "2 s, suspect")


def test_a_recorded_value_does_not_clear_a_regression(site):
    assert (
        badges(site(broken(1), job(2, result(), result("other"))))["benchmarks"] == "1 regression"
    )


def test_a_crash_is_on_the_badge_of_its_own_testbed_only(site):
    good = [job(n, result(testbed=gpu, metric=gpu), name=gpu) for n, gpu in enumerate("ab", 1)]
    found = badges(site(*good, job(3, name="a", cases=[CRASH])))
    assert (found["train a"], found["train b"]) == ("failed", "1 s")


@pytest.mark.parametrize(
    ("runs", "states"),
    [
        (
            [proposed(1, paired("a", 1.3)), proposed(2, paired("b", 1), name="second")],
            ["passed", "failed"],
        ),
        ([proposed(1, paired("a", 1.3)), proposed(2, paired("a", 1))], ["passed"]),
        ([proposed(1, paired("a", 1.08), max_change=0.2)], ["passed"]),
        ([proposed(1, result(**CEILING), is_paired=False)], ["failed"]),
        ([proposed(1, result())], ["failed"]),
    ],
)
def test_a_pull_request_has_the_verdicts_of_its_checks(site, runs, states):
    [listed] = data(site(*runs), "prs")
    assert listed["commits"] == 1
    assert [check["state"] for check in listed["latest"]["checks"]] == states
    assert listed["latest"]["checks"][0]["headline"] == runs[-1].shards[0].gate.headline


def test_shards_that_were_judged_together_are_one_check(site):
    results = [result(name, shard=name) for name in "ab"]
    files = site(judged(run(1, results=results, shards=[{"name": "a"}, {"name": "b"}])))
    assert len(data(files, "overview")["checks"]) == 1


def test_a_run_of_trunk_that_passes_stores_no_table_of_its_series():
    [check] = sound(1, "train").checks
    assert "train" not in json.dumps(check.report)


def test_one_more_run_rewrites_few_series_files(site):
    runs = [run(n, {f"case-{k}": 1 for k in range(100)}) for n in range(61)]
    before, after = site(*runs[:-1]), site(runs[-1])
    changed = [path for path in after if "series/" in path and before.get(path) != after[path]]
    assert len(changed) == 5 + 4  # the shared ones, and one in 25 of the others


@pytest.mark.slow
def test_a_broken_ceiling_reaches_a_site_that_is_published_later(page, ghbench, publish, tmp_path):
    suite = "benchmarks:\n  train:\n    run: sleep 0.05\n    metrics: {wall_time: {max: 10ms}}\n"
    (tmp_path / "ghbench.yml").write_text(suite)
    ghbench("ci", "--history=history", "--trunk", "--fail-on=regression", expect=1)
    publish()
    expect(page.locator(".card")).to_contain_text(re.compile("Failed: 1 regression.*ceiling of 10"))


@pytest.mark.slow
def test_a_pull_requests_page_says_what_its_comment_says(page, publish):
    measured = proposed(1, paired("<b>slow", 1.3), cases=[CRASH])
    publish(job(0, result()), measured, query="?view=pr&number=7")
    for words in [f"paired with {sha(0)[:7]}", "interval", "<b>slow", "launches", "no memory"]:
        expect(page.locator(".card")).to_contain_text(words)


@pytest.mark.slow
def test_compare_takes_all_runs_of_a_commit_and_one_testbed(page, publish, downloaded_rows):
    plan = [(1, "a", "x"), (1, "b", "x"), (2, "a", "y"), (3, "a", "x"), (3, "b", "x")]
    runs = [
        job(n, result(name, [commit], testbed=gpu), commit=commit)
        for n, (commit, name, gpu) in enumerate(plan)
    ]
    publish(*runs, query="?view=compare")
    assert [(row["old"], row["new"]) for row in downloaded_rows()] == [("1", "3")] * 2
    page.get_by_label("Old").fill(sha(2))
    page.keyboard.press("Enter")
    rows = [f"from {sha(1)[:7]}", f"from {sha(1)[:7]}", "only in old"]
    expect(page.locator("section tbody tr")).to_contain_text(rows)


@pytest.mark.slow
def test_a_long_history_loads_its_older_runs_on_request(page, publish, downloaded_rows):
    publish(*(run(n, {"a": 1}) for n in range(1600)), query="?view=benchmark&benchmark=a")
    expect(page.locator(".chart canvas")).to_be_visible()
    assert not [url for url in page.requested if re.search(r"series/.*/0\.js", url)]
    assert len(downloaded_rows()) == 1000
    page.get_by_role("button", name="All runs").click()
    expect(page).to_have_url(re.compile(f"since={sha(0)[:7]}"))
    assert [row["run_id"] for row in downloaded_rows()] == list(map(str, range(1600)))


@pytest.mark.slow
def test_a_commit_that_was_not_measured_leads_to_the_one_before(page, publish, tmp_path):
    git(tmp_path, "init")
    for number in range(3):
        git(tmp_path, "commit", "--allow-empty", f"--message={number}")
    last, skipped, first = git(tmp_path, "rev-list", "HEAD").split()
    runs = run(1, commit_sha=first), run(2, commit_sha=last)
    publish(*runs, query=f"?view=compare&old={skipped}")
    page.get_by_role("alert").get_by_role("link", name=first[:7]).click()
    expect(page.locator("section tbody")).to_contain_text("+100.0%")

"""`ghbench plot`, judged by the files that it writes. tests/report checks the layout."""

import json
from xml.etree import ElementTree

import pytest
from git_remotes import git, working_repository
from matplotlib.image import imread
from support import result, run, save

pytestmark = pytest.mark.slow

OVERHEAD = """task,method,overhead,std
bert,systrace,3200,900
bert,selective,1.25,0.08
gan,systrace,180,20
gan,selective,1.02,0.04
mlp,selective,1.61,0.1
"""


def words(path):
    return {text.strip() for text in ElementTree.parse(path).getroot().itertext()}


@pytest.fixture
def overhead(tmp_path):
    (tmp_path / "overhead.csv").write_text(OVERHEAD)
    return "overhead.csv"


def test_a_table_becomes_labelled_bars(ghbench, tmp_path, overhead):
    ghbench(
        *("plot", overhead, "--output", "new/bars.svg", "--x", "task", "--hue", "method"),
        *("--log", "--reference-line", "1", "--title", "Overhead", "--commit-sha", "91c675a0000"),
        *("--label", "systrace=settrace"),
    )
    shown = words(tmp_path / "new/bars.svg")
    assert {"Overhead · commit 91c675a", "bert", "gan", "mlp", "settrace", "selective"} <= shown
    assert {"3,200", "1.25", "180", "1.02", "1.61", "10", "100"} <= shown
    assert "systrace" not in shown
    assert 'id="reference"' in (tmp_path / "new/bars.svg").read_text()


def test_with_no_options_each_metric_gets_a_png_and_the_job_hears_of_it(ghbench, tmp_path):
    metrics = [result(params={"n": n}, metric=name) for n in (1, 2, 4) for name in ("a/b", "c")]
    save(run(*metrics), tmp_path / "ghbench-out/run.json")
    for name in ("outputs", "summary"):
        (tmp_path / name).touch()
    job = {"GITHUB_ACTIONS": "true", "GITHUB_OUTPUT": "outputs", "GITHUB_STEP_SUMMARY": "summary"}
    ghbench("plot", env=job)
    lines = (tmp_path / "outputs").read_text().splitlines()
    files = [tmp_path / name for name in json.loads(next(x for x in lines if x.startswith("[")))]
    assert sorted(files) == sorted((tmp_path / "ghbench-out/figures").iterdir())
    assert [imread(file).shape[1] > 600 for file in files] == [True, True]
    assert "2 plots drawn" in (tmp_path / "summary").read_text()


def test_the_title_names_the_measured_commit_and_not_the_checkouts(ghbench, tmp_path):
    checkout = working_repository(tmp_path / "checkout")
    save(run(result(), commit_sha="abc1234" + "0" * 33), checkout / "run.json")
    head = git(checkout, "rev-parse", "HEAD")
    ghbench("plot", "run.json", "--output", "a.svg", "--commit-sha", head, cwd=checkout)
    assert "commit abc1234" in words(checkout / "a.svg")


def test_an_incomplete_run_is_drawn_with_a_warning(ghbench, tmp_path):
    failed = {"benchmark": "eval", "status": "failed"}
    save(run(result(), cases=[failed]), tmp_path / "run.json")
    assert "incomplete run" in ghbench("plot", "run.json", "--output", "a.svg").stderr
    assert "train" in words(tmp_path / "a.svg")


def test_a_history_gives_trends_of_its_newest_runs(ghbench, tmp_path):
    for day in (1, 2, 3):
        header = {"commit_sha": f"{day}" * 40, "run_date": f"2026-01-0{day}T00:00:00Z"}
        save(run(result(values=[day]), run_id=day, **header), tmp_path / f"{day}.json")
    ghbench("record", "1.json", "2.json", "3.json", "--history", "history")
    ghbench("plot", "--history", "history", "--last", "2", "--output", "trend.svg")
    shown = words(tmp_path / "trend.svg")
    assert {"2222222", "3333333", "2026-01-03", "2 runs"} <= shown
    assert "1111111" not in shown


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["overhead.csv", "--output", "a.pdf"], "Name a .png file, an .svg file or a folder"),
        (["overhead.csv", "--hue", "methd"], "Did you mean 'method'"),
        (["overhead.csv", "--reference-line", "nan"], "not a finite number"),
        (["overhead.csv", "--trends"], "Name only one"),
        (["absent.json"], "absent.json"),
        (["--trends"], "ghbench record"),
    ],
)
def test_bad_input_is_explained_and_draws_nothing(ghbench, tmp_path, overhead, arguments, message):
    assert message in ghbench("plot", *arguments, expect=2).stderr
    assert [path.name for path in tmp_path.iterdir()] == [overhead]


def test_any_metric_is_drawn_against_any_other(ghbench, tmp_path):
    rows = "concurrency,requests_per_s,p99_latency_ms\n1,10.5,110\n4,31.5,160\n16,41.5,410\n"
    (tmp_path / "r.csv").write_text(rows)
    ghbench("plot", "r.csv", "--x=p99_latency", "--metric=requests_per_s", "--output=c.svg")
    shown = words(tmp_path / "c.svg")
    assert {"p99_latency (ms), lower is better", "requests_per_s (req/s)", "16"} <= shown

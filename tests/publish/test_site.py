"""The page and the site that `ghbench publish` leaves on disk."""

import shutil
from pathlib import Path

import pytest
from rig.browser import chromium, watched_page
from support import result

pytestmark = pytest.mark.slow

EXAMPLE = Path(__file__).parents[2] / "examples/traincheck"


def test_a_project_gets_the_page_in_its_docs_and_keeps_its_config(team):
    config = "site_name: !ENV [NAME, Tracer]\ndocs_dir: manual\nnav: [index.md]\n"
    (team.checkout / "mkdocs.yml").write_text(config)
    (team.checkout / "docs").rename(team.checkout / "manual")
    (team.checkout / "public").mkdir()
    (team.checkout / "public/CNAME").write_text("docs.example.com")
    team.record(1)
    assert "add its index.md to nav" in team.publish("--site-dir", "public")
    assert (team.checkout / "mkdocs.yml").read_text() == config
    assert (team.checkout / "manual/benchmarks/results.csv").exists()
    assert "1111111" in (team.checkout / "public/benchmarks/index.html").read_text()
    assert (team.checkout / "public/CNAME").exists()


def test_a_failed_case_is_on_the_page_even_if_its_figure_cannot_be_drawn(team):
    failed = {"benchmark": "decode", "status": "failed", "message": "out of memory"}
    team.record(1, cases=[failed])
    team.publish("--metric", "throughput")
    assert "out of memory" in (team.checkout / "docs/benchmarks/index.md").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--metric", "tme"], "Did you mean 'time'"),
        (["--site-dir", "docs/site"], "inside the docs"),
        (["--docs-dir", "docs"], "holds index.md, which ghbench did not write"),
        (["--deploy", "--deploy-dir", "../up"], "must be a folder of the branch"),
        (["--history", "absent"], "ghbench record"),
    ],
)
def test_bad_input_is_explained_and_writes_nothing(team, arguments, message):
    team.record(1)
    assert message in team.publish(*arguments, expect=2)
    assert list((team.checkout / "docs").iterdir()) == [team.checkout / "docs/index.md"]
    assert (team.checkout / "docs/index.md").read_text() == "# Home\n"


@pytest.mark.parametrize(
    ("options", "folder"), [(["--standalone"], "site"), ([], "site/benchmarks")]
)
def test_the_page_fits_a_phone_and_follows_the_dark_theme(team, options, folder):
    shutil.copy(EXAMPLE / "mkdocs.yml", team.checkout)
    for day in (1, 2):
        name = "a_benchmark_with_a_name_that_is_wider_than_a_phone"
        team.record(day, result(name, [day, 3]), result(metric="memory", unit="B"))
    team.publish("--site-dir=site", *options)
    phone = {"viewport": {"width": 375, "height": 800}, "color_scheme": "dark"}
    with chromium() as browser, watched_page(browser, **phone) as page:
        page.goto(f"{(team.checkout / folder / 'index.html').as_uri()}?view=latest")
        for text in ("2.5 ± 0.71 s", "+25.0%"):
            box = page.get_by_text(text).bounding_box()
            assert box["x"] + box["width"] <= 375
            assert box["height"] < 30
        plots = page.locator("img[src^=figures]")
        assert "invert" in plots.first.evaluate("(plot) => getComputedStyle(plot).filter")
        page.set_viewport_size({"width": 1280, "height": 4000})
        if options:  # Material's column has room for one
            page.wait_for_function("[...document.images].every((plot) => plot.complete)")
            assert plots.nth(2).bounding_box()["y"] == plots.nth(3).bounding_box()["y"]

"""The page and the site that `ghbench publish` leaves on disk."""

import csv
import shutil

import pytest
from support import result

ODD_NAMES = ['a | "b" `c`', "<b>bold</b> $(id) ::x::", "[link](x) *größe* {{ y }}", "=1+1"]


@pytest.fixture
def page():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        quiet = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]
        yield playwright.chromium.launch(executable_path=chromium, args=quiet).new_page()


@pytest.mark.slow
def test_its_own_site_opens_from_disk_with_odd_names_as_text(team, page):
    (team.checkout / "mkdocs.yml").unlink()
    for day in (1, 2):
        team.record(day, *(result(name, [day]) for name in ODD_NAMES))
    team.publish("--site-dir", "my site", env=team.job(2))
    site = team.checkout / "my site"
    assert "my site" in (team.folder / "output").read_text()

    requested = []
    page.on("request", lambda request: requested.append(request.url))
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto((site / "index.html").as_uri())
    assert page.locator("tbody td:first-child").all_inner_texts() == ODD_NAMES
    loaded = page.eval_on_selector_all("article img", "all => all.map(i => i.naturalWidth > 0)")
    assert loaded == [True] * (1 + len(ODD_NAMES))
    assert all(url.startswith(site.as_uri()) for url in requested)
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    link = page.get_by_role("link", name="Download as CSV").get_attribute("href")
    rows = csv.DictReader((site / link).read_text(encoding="utf-8").splitlines())
    assert [row["benchmark"] for row in rows] == [*ODD_NAMES[:3], "'=1+1"]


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

"""The dashboard in the places where it has to work, and on the least of histories."""

import functools
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from history_runs import in_trunk, run
from playwright.sync_api import expect
from rig.browser import watched_page
from support import result

from ghbench.files import read_tree
from ghbench.history.history import open_history

pytestmark = pytest.mark.slow
ODD_NAMES = ['a | "b" `c`', "<b>bold</b> $(id) ::x::", "[link](x) *größe* {{ y }}", "=1+1"]


@pytest.fixture
def server(tmp_path):
    handler = functools.partial(SimpleHTTPRequestHandler, directory=tmp_path / "served")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as running:
        threading.Thread(target=running.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{running.server_port}"
        running.shutdown()


def test_inside_a_material_site_under_a_sub_path(page, ghbench, tmp_path, told, server):
    theme = "{name: material, font: false, features: [navigation.instant, navigation.tracking]}"
    config = f"site_name: Serve\nsite_url: {server}/serve/\ntheme: {theme}\n"
    (tmp_path / "mkdocs.yml").write_text(config)
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/index.md").write_text("# Home\n[The figures](benchmarks/index.md)")
    ghbench("publish", "--history", told / "history", "--site-dir", "served/serve")
    assert not list((tmp_path / "docs").rglob("*.js"))

    page.goto(f"{server}/serve/")
    for _ in range(2):  # the theme swaps pages in place, and runs our script again
        page.get_by_role("link", name="The figures").click()
        page.locator(".benchmark").get_by_role("link", name="llama").click()
        expect(page.locator(".chart canvas").first).to_be_visible()
        page.mouse.wheel(0, 600)
        page.locator(".md-header .md-logo").click()
    page.get_by_role("link", name="The figures").click()
    expect(page.locator(".card").first).to_be_visible()
    page.get_by_role("link", name="Results").last.click()
    expect(page.get_by_role("link", name="Download as CSV")).to_be_visible()


def test_a_history_of_one_run_with_odd_names_and_values(page, browser, ghbench, tmp_path):
    results = [
        result(name, [value]) for name, value in zip(ODD_NAMES, [1, 0, -2, 1e99], strict=True)
    ]
    only = run(1, results=results, repository_url="javascript:alert(1)")
    open_history(tmp_path / "history").record(in_trunk(only))
    ghbench("publish", "--history=history", "--site-dir=site")
    address = (tmp_path / "site/index.html").as_uri()

    for name in ODD_NAMES:
        page.goto(address)
        expect(page.locator("section")).to_contain_text("No lasting change in 1 run")
        expect(page.locator("a[href^=javascript]")).to_have_count(0)
        page.get_by_role("link", name=name, exact=True).click()
        page.locator(".canvas").press("ArrowLeft")
        expect(page.locator("figcaption")).to_contain_text("2026-01-01 01:00")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").click()
    assert ",'=1+1," in download.value.path().read_text()
    for tab, text in {"Events": "0 events", "Compare": "two stored", "Pull": "No run"}.items():
        page.get_by_role("link", name=tab).click()
        expect(page.locator("section")).to_contain_text(text)

    with watched_page(browser, java_script_enabled=False) as plain:
        plain.goto(address)
        expect(plain.locator("tbody td:first-child")).to_contain_text(ODD_NAMES)
        expect(plain.locator("img").first).to_be_visible()
        for target in plain.locator("a").all():
            assert (tmp_path / "site" / target.get_attribute("href")).is_file()


def test_a_site_with_a_chosen_plot_opens_on_it(page, ghbench, tmp_path):
    open_history(tmp_path / "h").record(in_trunk(run(1)))
    ghbench("publish", "--history=h", "--site-dir=site", "--metric=time")
    page.goto((tmp_path / "site/index.html").as_uri())
    expect(page.get_by_role("heading", name="The latest commit")).to_be_visible()


def test_the_same_history_gives_the_same_bytes(ghbench, tmp_path, told):
    (tmp_path / "history").symlink_to(told / "history")  # the command that bisects names it
    ghbench("publish", "--history=history", "--site-dir=again")
    assert read_tree(tmp_path / "again") == read_tree(told / "my site")

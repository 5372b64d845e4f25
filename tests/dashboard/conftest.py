import csv

import pytest
import story
import support
from rig.browser import chromium, watched_page

from ghbench.history.history import open_history


@pytest.fixture(scope="session")
def told(tmp_path_factory):
    """A folder with the story's history and its site."""
    folder = tmp_path_factory.mktemp("story")
    story.tell(folder / "history")
    arguments = ("publish", "--history=history", "--site-dir=my site")
    support.ghbench(*arguments, cwd=folder, env={"GITHUB_ACTIONS": ""})
    return folder


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def page(browser):
    with watched_page(browser) as watched:
        yield watched


@pytest.fixture
def visit(page, told):
    """Opens a view of the story's site from disk."""
    return lambda query="": page.goto((told / "my site/index.html").as_uri() + query)


@pytest.fixture
def publish(page, ghbench, tmp_path):
    """Adds runs to the test's history, and opens a view of its site."""

    def opened(*runs, query=""):
        open_history(tmp_path / "history").record([(run, not run.pr) for run in runs])
        ghbench("publish", "--history=history", "--site-dir=site")
        page.goto((tmp_path / "site/index.html").as_uri() + query)

    return opened


@pytest.fixture
def downloaded_rows(page):
    def rows():
        with page.expect_download() as download:
            page.get_by_role("button", name="Download CSV").click()
        return list(csv.DictReader(download.value.path().read_text(encoding="utf-8").splitlines()))

    return rows

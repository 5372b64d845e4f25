import pytest
import story
import support
from rig.browser import chromium, watched_page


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

from contextlib import ExitStack

import pytest
from git_remotes import bare_repository

from ghbench.git.branch import RemoteBranch
from ghbench.git.remote import Remote
from ghbench.history.history import open_history


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "history"


@pytest.fixture
def history(folder):
    return open_history(folder)


@pytest.fixture(params=["directory", "branch"])
def reopen(request, folder):
    """Opens the same history anew at each call, as another job would."""
    if request.param == "directory":
        yield lambda: open_history(folder)
        return
    remote = Remote(str(bare_repository(folder)))
    with ExitStack() as stack:
        yield lambda: open_history(stack.enter_context(RemoteBranch(remote, "data")))

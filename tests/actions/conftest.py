import pytest
from rig.act import Act
from rig.api import FakeApi
from rig.repository import Repository
from rig.tools import RIG, export_actions
from rig.worker import Worker


@pytest.fixture(scope="session")
def actions(tmp_path_factory):
    """The folder behind each repository that a `uses:` may name."""
    return {
        "ghbench/ghbench": export_actions(tmp_path_factory.mktemp("ghbench")),
        "actions/checkout": RIG / "checkout",  # with no `ref`, act copies the checkout by itself
        "actions/upload-artifact": RIG / "artifacts/upload",
        "actions/download-artifact": RIG / "artifacts/download",
    }


@pytest.fixture
def repository(tmp_path):
    return Repository(tmp_path / "repository")


@pytest.fixture
def worker(tmp_path, repository, actions):
    return Worker(tmp_path / "worker", repository, actions)


@pytest.fixture
def act(tmp_path, repository, actions):
    return Act(tmp_path / "act", repository, actions)


@pytest.fixture
def api(repository):
    with FakeApi(repository).running() as fake:
        yield fake

import pytest
from git_remotes import git, working_repository

from ghbench.errors import MachineError
from ghbench.files import read_tree
from ghbench.git.ancestry import ancestors
from ghbench.git.checkout import find_checkout
from ghbench.git.command import git as run_git
from ghbench.git.remote import Remote


@pytest.fixture
def work(tmp_path):
    return working_repository(tmp_path / "work", commits=3)


@pytest.fixture
def shallow(work, tmp_path):
    git(tmp_path, "clone", "--depth=1", work.as_uri(), "shallow")
    return tmp_path / "shallow"


def log(repository):
    return git(repository, "rev-list", "HEAD").split()


def test_a_checkout_is_found_from_a_folder_inside_it(work):
    (work / "deep").mkdir()
    checkout = find_checkout(work / "deep")
    assert (checkout.root, checkout.head, checkout.subject) == (work, log(work)[0], "Commit 2")
    assert (checkout.branch, checkout.default_branch, checkout.origin) == ("main", "main", None)


def test_a_merge_commit_has_its_parents_at_depth_1(work, tmp_path):
    git(work, "switch", "-c", "side", "HEAD~")
    git(work, "commit", "--allow-empty", "-m", "Side")
    git(work, "merge", "main", "-m", "Fusionné\n\nparent of nothing")
    git(tmp_path, "clone", "--depth=1", work.as_uri(), "clone")
    checkout = find_checkout(tmp_path / "clone")
    assert checkout.parents == git(work, "rev-parse", "HEAD^1", "HEAD^2").split()
    assert (checkout.subject, checkout.default_branch) == ("Fusionné", "side")


def test_only_changed_tracked_files_make_it_dirty_and_asking_changes_nothing(work):
    (work / "untracked").write_text("")
    (work / "file").write_text("2")
    before = read_tree(work)
    assert not find_checkout(work).dirty
    assert read_tree(work) == before
    (work / "file").write_text("changed")
    assert find_checkout(work).dirty


def test_a_detached_head_has_no_branch(work):
    git(work, "switch", "--detach")
    assert find_checkout(work).branch is None


@pytest.mark.parametrize("url", ["git@example.com:a/b.git", "https://example.com/a/b"])
def test_origin_is_a_url_or_an_absolute_path(work, url):
    git(work, "remote", "add", "origin", url)
    assert find_checkout(work).origin == url
    git(work, "remote", "set-url", "origin", "../elsewhere.git")
    assert find_checkout(work).origin == str(work.parent / "elsewhere.git")


def test_there_is_no_checkout_without_a_repository_a_commit_or_git(work, tmp_path, monkeypatch):
    assert find_checkout(tmp_path) is None
    assert find_checkout(working_repository(tmp_path / "empty", commits=0)) is None
    monkeypatch.setenv("PATH", str(tmp_path))
    assert find_checkout(work) is None
    with pytest.raises(MachineError, match="Install git"):
        run_git(work, "status")


def test_the_callers_git_dir_and_another_owner_do_not_matter(work, tmp_path, monkeypatch):
    head = log(work)[0]
    monkeypatch.setenv("GIT_DIR", str(working_repository(tmp_path / "other") / ".git"))
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    assert find_checkout(work).head == head


def test_a_complete_checkout_knows_the_ancestors(work):
    assert ancestors(log(work)[1][:8], find_checkout(work), None) == log(work)[1:]


def test_ancestors_of_a_shallow_checkout_are_fetched_elsewhere(work, shallow):
    before = read_tree(shallow)
    checkout = find_checkout(shallow)
    assert ancestors(checkout.head, checkout, Remote(str(work))) == log(work)
    assert ancestors(checkout.parents[0], checkout, Remote(str(work))) == log(work)[1:]
    assert read_tree(shallow) == before


def test_an_unpushed_commit_in_a_shallow_checkout_has_all_its_ancestors(work, shallow):
    git(shallow, "commit", "--allow-empty", "-m", "Unpushed")
    checkout = find_checkout(shallow)
    assert ancestors(checkout.head, checkout, Remote(str(work))) == [checkout.head, *log(work)]


def test_ancestors_that_cannot_be_known_are_none(work, shallow, tmp_path):
    checkout = find_checkout(shallow)
    assert ancestors(checkout.head, checkout, None) is None
    assert ancestors(checkout.head, checkout, Remote(str(tmp_path / "absent"))) is None
    assert ancestors("1" * 40, find_checkout(work), Remote(str(work))) is None
    assert ancestors("--all", find_checkout(work), None) is None

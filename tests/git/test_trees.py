"""The base gets what actions/checkout gave the head."""

import pytest
from git_remotes import bare_repository, git, served, working_repository

from ghbench.git.checkout import find_checkout
from ghbench.git.remote import Remote
from ghbench.git.trees import check_out

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("depth", [[], ["--depth=3"]])
def test_tags_and_the_commits_that_lead_to_them(tmp_path, depth):
    work = working_repository(tmp_path / "work", commits=5)
    git(work, "tag", "-m", "One", "v1", "HEAD~2")
    git(tmp_path, "clone", *depth, work.as_uri(), "head")
    base = check_out("HEAD~1", tmp_path / "base", find_checkout(tmp_path / "head"), None)
    assert git(base.root, "describe").startswith("v1-1-g")


def test_a_submodule_with_an_ssh_address_comes_over_http_with_the_token(tmp_path):
    library, work = (working_repository(tmp_path / name) for name in ("library", "work"))
    git(library, "push", bare_repository(tmp_path / "library.git"), "main")
    git(work, "-c", "protocol.file.allow=always", "submodule", "add", library, "library")
    git(work, "config", "-f", ".gitmodules", "submodule.library.url", "git@127.0.0.1:library.git")
    git(work, "commit", "-am", "Add the library")
    with served(bare_repository(tmp_path / "work.git")) as server:
        remote = Remote(server.url, "read-token")
        base = check_out("HEAD", tmp_path / "base", find_checkout(work), remote)
    assert (base.root / "library/file").read_text() == "0"


@pytest.mark.parametrize("has_files", [True, False])
def test_lfs_files_if_head_has_them(tmp_path, has_files):
    work = working_repository(tmp_path / "work")
    git(work, "lfs", "install", "--local")
    git(work, "lfs", "track", "*.bin")
    for files in ({"same.bin": "shared", "weights.bin": "old"}, {"weights.bin": "new"}):
        for name, text in files.items():
            (work / name).write_text(text)
        git(work, "add", ".")
        git(work, "commit", "-m", "Weights")
    git(
        tmp_path,
        "-c",
        "filter.lfs.process=",
        "-c",
        "filter.lfs.smudge=",
        "-c",
        "filter.lfs.required=false",
        "clone",
        "--depth=1",
        work.as_uri(),
        "head",
    )
    if has_files:
        git(tmp_path / "head", "lfs", "install", "--local")
        git(tmp_path / "head", "lfs", "pull")
        for stored in work.glob(".git/lfs/objects/*/*/*"):  # so that it must come from head
            if stored.read_text() == "shared":
                stored.unlink()

    head = find_checkout(tmp_path / "head")
    base = check_out("HEAD~1", tmp_path / "base", head, Remote(work.as_uri()))

    found = [(base.root / name).read_text()[:7] for name in ("weights.bin", "same.bin")]
    assert found == (["old", "shared"] if has_files else ["version"] * 2)
    assert not base.dirty

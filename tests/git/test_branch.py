import base64
import os
import random

import pytest
from git_remotes import bare_repository, git, served, working_repository

from ghbench.errors import BadInput, MachineError
from ghbench.git.branch import RemoteBranch
from ghbench.git.remote import Remote

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def _no_waiting(monkeypatch):
    monkeypatch.setattr(random, "uniform", lambda *_: 0)


@pytest.fixture
def bare(tmp_path):
    return bare_repository(tmp_path / "remote.git")


@pytest.fixture
def server(bare):
    with served(bare) as server:
        yield server


def put(url, changes, token=None, **options):
    with RemoteBranch(Remote(str(url), token), "data") as branch:
        return branch.update(lambda: changes, "Subject", **options)


def files(url):
    with RemoteBranch(Remote(str(url)), "data") as branch:
        return branch.read(branch.paths())


def refuse_pushes(bare, message):
    hook = bare / "hooks/pre-receive"
    hook.write_text(f"#!/bin/sh\necho '{message}'\nexit 1\n")
    hook.chmod(0o755)


@pytest.mark.parametrize("filters", [True, False])
def test_a_missing_branch_is_created_then_changed(tmp_path, filters):
    bare = bare_repository(tmp_path / "remote.git", filters)
    assert files(bare) == {}
    put(bare, {"a": b"1", "gone": b"2", "empty": b""})
    commit = put(bare, {"a": b"\n\0\xff", "gone": None, "gone/inside": b"3"})
    assert files(bare) == {"a": b"\n\0\xff", "empty": b"", "gone/inside": b"3"}
    assert git(bare, "log", "-1", "--format=%H %an %s", "data") == (
        f"{commit} github-actions[bot] Subject"
    )
    git(bare, "fsck", "--strict")


def test_no_change_means_no_commit(bare):
    commit = put(bare, {"a": b"1"})
    assert put(bare, {"a": b"1", "never there": None}) is None
    assert git(bare, "rev-parse", "data") == commit


def test_any_name_is_a_path(bare):
    names = ['a "b"', "é/$(id)", "line\nD a", "back\\slash", "-x", ":(glob)*", os.fsdecode(b"\xff")]
    put(bare, dict.fromkeys(names, b"1"))
    assert set(files(bare)) == set(names)


@pytest.mark.parametrize("path", ["../a", "/a", "a//b", ".git/config", "file/a", "folder"])
def test_a_path_that_leaves_the_tree_or_displaces_a_file_is_refused(bare, path):
    put(bare, {"file": b"1", "folder/deep/a": b"2"})
    with pytest.raises(BadInput):
        put(bare, {path: b"3"})
    assert files(bare) == {"file": b"1", "folder/deep/a": b"2"}


def test_other_files_and_modes_are_kept(bare, tmp_path):
    work = working_repository(tmp_path / "work")
    (work / "link").symlink_to("file")
    (work / "file").chmod(0o755)
    git(work, "add", ".")
    git(work, "update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},module")
    git(work, "commit", "-m", "Modes")
    git(work, "push", bare, "main:data")
    put(bare, {"file": b"new", "page": b""}, create=False)
    assert git(bare, "ls-tree", "--format=%(objectmode) %(path)", "data").splitlines() == [
        "100755 file",
        "120000 link",
        "160000 module",
        "100644 page",
    ]
    assert git(bare, "rev-parse", "data~") == git(work, "rev-parse", "main")


def test_a_branch_that_must_exist_is_not_created(bare):
    with pytest.raises(BadInput, match="no branch 'data'"):
        put(bare, {"a": b""}, create=False)


def test_a_bad_branch_name_is_refused(bare):
    with pytest.raises(BadInput, match="not a valid name"), RemoteBranch(Remote(str(bare)), "a:b"):
        pass


def test_a_lost_race_is_worked_out_again_on_the_new_tip(bare):
    rivals = [b"1", b"12", b"123", b"1234", b"12345", b"123456"]
    with RemoteBranch(Remote(str(bare)), "data") as branch:

        def append():
            content = branch.read(["log"]).get("log", b"")
            if rivals:
                put(bare, {"log": rivals.pop(0)})
            return {"log": content + b"!"}

        branch.update(append, "Append")
    assert files(bare) == {"log": b"123456!"}


@pytest.mark.parametrize("fault", ["drop the request", "drop the answer"])
def test_a_dropped_push_lands_once(bare, server, fault):
    server.push_faults = [fault]
    commit = put(server.url, {"a": b"1"}, "write-token")
    assert not server.push_faults
    assert git(bare, "rev-list", "data") == commit


def test_a_remote_that_keeps_failing_is_given_up(server):
    server.push_faults = ["drop the request"] * 20
    with pytest.raises(MachineError, match="Could not push to branch 'data'"):
        put(server.url, {"a": b"1"}, "write-token")


def test_only_the_files_that_are_read_are_downloaded_in_one_batch(bare, server):
    large = random.Random(0).randbytes(100_000)
    small = {f"small/{number}": b"%d" % number for number in range(50)}
    put(bare, {"large": large, "replaced": large[::-1], **small})
    with RemoteBranch(Remote(server.url, "write-token"), "data") as branch:
        before = server.requests
        assert branch.read(small) == small
        assert server.requests - before <= 3
        assert branch.update(lambda: {"large": large, "replaced": large[:99]}, "Replace")
    assert server.bytes_sent < 20_000


@pytest.mark.parametrize("token", ["read-token", "expired-token", None])
def test_a_token_that_may_not_write_gets_the_fix(server, token):
    with pytest.raises(MachineError, match="    permissions:\n      contents: write\n"):
        put(server.url, {"a": b""}, token)


def test_a_protected_branch_gets_the_fix(bare):
    refuse_pushes(bare, "error: GH006: Protected branch update failed for refs/heads/data.")
    with pytest.raises(MachineError, match=r"(?s)GH006.*\n    with:\n      token: "):
        put(bare, {"a": b""})


def test_a_missing_repository_is_not_an_empty_one(tmp_path):
    with pytest.raises(MachineError, match="Check the address"):
        files(tmp_path / "absent.git")


def test_the_token_replaces_an_inherited_one_and_stays_out_of_argv(server, tmp_path, monkeypatch):
    settings = tmp_path / "gitconfig"
    settings.write_text(f'[http "{server.url}"]\nextraheader = Authorization: Basic YTpi\n')
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(settings))
    monkeypatch.setenv("GIT_TRACE", str(tmp_path / "trace"))
    assert put(server.url, {"a": b""}, "write-token")
    trace = (tmp_path / "trace").read_text() + repr(Remote(server.url, "write-token"))
    assert "remote-http" in trace
    assert "write-token" not in trace
    assert base64.b64encode(b"x-access-token:write-token").decode() not in trace


def test_credentials_in_a_url_stay_out_of_messages(server):
    with pytest.raises(MachineError) as refusal:
        put(server.url.replace("//", "//user:read-token@"), {"a": b""})
    assert "403" in str(refusal.value)
    assert "read-token" not in str(refusal.value)

"""Another commit's files, in a repository of their own. The user's checkout stays as it is."""

import contextlib
import re
from pathlib import Path

from ghbench.errors import BadInput, MachineError
from ghbench.git.ancestry import ancestors
from ghbench.git.checkout import Checkout, find_checkout
from ghbench.git.command import git
from ghbench.git.refusals import failure
from ghbench.git.remote import Remote
from ghbench.git.scratch import Scratch, is_absent, scratch_repository

_VERIFY = ("rev-parse", "--verify", "--quiet", "--end-of-options")


def local_commit(ref: str, checkout: Checkout) -> str | None:
    """The commit id that `ref` names, which a shallow checkout may know without having it."""
    if ref in ("HEAD~", "HEAD~1", "HEAD^", "HEAD^1") and checkout.parents:
        return checkout.parents[0]
    for name in (ref, f"origin/{ref}"):
        if (reply := git(checkout.root, *_VERIFY, f"{name}^{{commit}}")).ok:
            return reply.text
    return None


def _current_commit(ref: str, checkout: Checkout, remote: Remote | None) -> str | None:
    """The commit of `ref`, by the remote first: a reused runner's `origin/main` may be stale."""
    branch = ref.removeprefix("origin/")
    is_own = branch == ref and git(checkout.root, *_VERIFY, f"{ref}^{{commit}}").ok
    if remote and not is_own and not re.fullmatch(r"[0-9a-f]{40}|HEAD.*", ref):
        with contextlib.suppress(MachineError):  # a laptop may be offline
            if tip := _remote_tip(branch, remote):
                return tip
    return local_commit(ref, checkout)


def check_out(ref: str, folder: Path, checkout: Checkout, remote: Remote | None) -> Checkout:
    """Checks `ref` out into `folder`, from the checkout if it has the commit, else the remote."""
    wanted = _current_commit(ref, checkout, remote) or ref.removeprefix("origin/")
    if not re.fullmatch(r"[^-+\s:][^\s:^~*?\[\\]*", wanted):
        raise _unknown(ref)
    folder.mkdir(parents=True)
    own = Scratch(folder, remote or Remote(str(checkout.root)))
    own.run("init", "--quiet", "--template=")
    _fetch(own, wanted, ref, checkout)
    # A filter that is installed for every repository would fetch LFS files that head lacks.
    no_filter = [(f"filter.lfs.{name}", "") for name in ("smudge", "process", "required")]
    own.run("checkout", "--quiet", "--detach", "refs/base", config=no_filter)
    if (folder / ".gitmodules").exists() and _has_submodules(checkout):
        update = ("submodule", "update", "--quiet", "--init", "--recursive", "--depth=1")
        own.run(*update, config=_submodule_settings(own.remote, checkout))
    _fetch_large_files(own, checkout)
    found = find_checkout(folder)
    assert found
    return found


def _fetch(own: Scratch, wanted: str, ref: str, checkout: Checkout) -> None:
    """Fetches the commit, the checkout's tags, and what `git describe` needs to reach them."""
    tags = git(checkout.root, "for-each-ref", "--format=%(refname)", "refs/tags").text.split()
    depth = "--update-shallow" if tags else "--depth=1"
    # The checkout may belong to another user, and upload-pack does not see our settings.
    nearby = ("--upload-pack=git -c 'safe.directory=*' upload-pack", str(checkout.root))
    fetch = ("fetch", "--quiet", "--no-tags", depth, *nearby)
    if tags:
        own.attempt(*fetch, "refs/tags/*:refs/tags/*")
    if not own.attempt(*fetch, f"{wanted}:refs/base").ok:
        commits = git(checkout.root, "rev-list", "--count", "HEAD").text if tags else "1"
        reply = own.fetch([f"{wanted}:refs/base"], f"--depth={commits}", "--no-filter")
        if not reply.ok:
            raise _unknown(ref) if is_absent(reply) else failure(f"fetch {ref}", reply.complaint)


def _submodule_settings(remote: Remote, checkout: Checkout) -> list[tuple[str, str]]:
    """Git settings for submodules. As in actions/checkout, SSH becomes HTTPS with the token."""
    listed = git(checkout.root, "config", "--local", "--get-regexp", r"^(url\..*|core\.sshcommand)")
    settings = [
        (key, value) for key, _, value in (line.partition(" ") for line in listed.text.splitlines())
    ]
    if server := re.match(r"https?://(?:[^/@]+@)?([^/:]+)[^/]*/", remote.url):
        addresses = (f"git@{server[1]}:", f"ssh://git@{server[1]}/")
        settings += [(f"url.{server[0]}.insteadOf", each) for each in addresses if remote.token]
    return settings


def _fetch_large_files(own: Scratch, checkout: Checkout) -> None:
    """Fetches LFS files if head has its own. What the two share is not downloaded again."""
    store = checkout.root / git(checkout.root, "rev-parse", "--git-common-dir").text / "lfs/objects"
    if not any(store.glob("*/*/*")):
        return
    # git-lfs links or copies from the store beside an alternate, and writes nothing there.
    alternates = own.folder / ".git/objects/info/alternates"
    alternates.parent.mkdir(exist_ok=True)
    alternates.write_text(f"{store.parents[1]}/objects\n")
    own.run("lfs", "install", "--local", "--skip-repo")
    own.run("lfs", "pull")
    alternates.unlink()


def merge_base(branch: str, checkout: Checkout, remote: Remote | None) -> str:
    """The commit where HEAD left the branch. For a commit of the branch itself, its parent."""
    tip = _current_commit(branch, checkout, remote)
    theirs = set(ancestors(tip, checkout, remote) or ()) if tip else set()
    for commit in ancestors(checkout.head, checkout, remote) or ():
        if commit in theirs and commit != checkout.head:
            return commit
    raise BadInput(f"HEAD has no earlier commit in common with {branch}. Name the baseline")


def _remote_tip(branch: str, remote: Remote) -> str | None:
    with scratch_repository(remote) as scratch:
        return scratch.run("ls-remote", "origin", f"refs/heads/{branch}").text.partition("\t")[0]


def _has_submodules(checkout: Checkout) -> bool:
    """Whether the user has fetched head's submodules."""
    lines = git(checkout.root, "submodule", "status").output.splitlines()
    return any(not line.startswith(b"-") for line in lines)


def _unknown(ref: str) -> BadInput:
    return BadInput(
        f"'{ref}' is no folder, and no branch, tag or commit here or on the remote. "
        "A commit that the checkout lacks needs its full id"
    )

"""A user's repository: a real bare remote, and a clone in which a colleague commits."""

import os
import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path

from rig.tools import MACHINE_ENV, ROOT

NAME = "acme/project"


def git(folder: Path, *arguments: str | Path) -> bytes:
    identity = ["-c", "user.name=Author", "-c", "user.email=author@example.invalid"]
    env = {"PATH": MACHINE_ENV["PATH"], "GIT_CONFIG_GLOBAL": os.devnull}
    return subprocess.check_output(["git", *identity, *arguments], cwd=folder, env=env)


class Repository:
    def __init__(self, folder: Path):
        self.remote = folder / "remote.git"
        self._clone = folder / "author"
        folder.mkdir(parents=True, exist_ok=True)
        git(folder, "init", "--quiet", "--bare", "--initial-branch=main", self.remote)
        git(folder, "init", "--quiet", "--initial-branch=main", self._clone)
        git(self._clone, "commit", "--quiet", "--allow-empty", "--message=Start")
        git(self._clone, "push", "--quiet", self.remote, "main")

    def commit(self, files: Mapping[str, str], branch: str = "main") -> str:
        """Pushes a commit to `branch`, which starts from main if it is new. Returns its SHA."""
        git(
            self._clone,
            "fetch",
            "--quiet",
            self.remote,
            branch if branch in self.branches else "main",
        )
        git(self._clone, "switch", "--quiet", "--detach", "FETCH_HEAD")
        for name, text in files.items():
            (self._clone / name).parent.mkdir(parents=True, exist_ok=True)
            (self._clone / name).write_text(text, encoding="utf-8")
        git(self._clone, "add", "--all")
        git(self._clone, "commit", "--quiet", "--allow-empty", "--message=Change")
        git(self._clone, "push", "--quiet", self.remote, f"HEAD:refs/heads/{branch}")
        return self.head(branch)

    def commit_example(self, name: str) -> str:
        """Copies an example in, as its README says to."""
        files = {}
        example = ROOT / "examples" / name
        for path in example.rglob("*"):
            if path.is_file() and not {"__pycache__", "ghbench-out"} & set(path.parts):
                folder = ".github/workflows/" if path.match("workflow*.yml") else ""
                files[f"{folder}{path.relative_to(example)}"] = path.read_text(encoding="utf-8")
        return self.commit(files)

    def merge_ref(self, number: int, branch: str) -> str:
        """Makes the commit that GitHub tests for a pull request, and returns its ref."""
        tree = self.git("merge-tree", "--write-tree", "main", branch)
        merged = self.git("commit-tree", tree, "-p", "main", "-p", branch, "-m", "Merge")
        self.git("update-ref", ref := f"refs/pull/{number}/merge", merged)
        return ref

    def check_out(self, destination: Path, ref: str = "refs/heads/main", depth: int = 1) -> Path:
        """What actions/checkout leaves by default: one commit, and `origin`."""
        shutil.rmtree(destination, ignore_errors=True)
        destination.mkdir(parents=True)
        git(destination, "init", "--quiet", "--initial-branch=main")
        git(destination, "remote", "add", "origin", self.remote.as_uri())
        git(destination, "fetch", "--quiet", f"--depth={depth}", "origin", f"{ref}:refs/fetched")
        branch = ref.removeprefix("refs/heads/")
        onto = ["--detach"] if branch == ref else ["-B", branch]
        git(destination, "checkout", "--quiet", *onto, "FETCH_HEAD")
        return destination

    def git(self, *arguments: str) -> str:
        """Asks the remote."""
        return git(self.remote, *arguments).decode().strip()

    @property
    def branches(self) -> set[str]:
        return set(self.git("branch", "--format=%(refname:short)").splitlines())

    def head(self, ref: str = "main") -> str:
        return self.git("rev-parse", ref)

    def files(self, ref: str = "main") -> set[str]:
        return set(self.git("ls-tree", "-rz", "--name-only", ref).split("\0")) - {""}

    def read(self, ref: str, path: str) -> bytes:
        return git(self.remote, "show", f"{ref}:{path}")

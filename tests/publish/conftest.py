import json
from pathlib import Path

import pytest
import support
from git_remotes import bare_repository, git

from ghbench.history.history import open_history


class Team:
    """A remote with a MkDocs project, a job's checkout of it, and a history."""

    def __init__(self, folder):
        self.folder = folder
        self.history = folder / "history"
        self.remote = bare_repository(folder / "remote.git")
        self.push("main", {"mkdocs.yml": "site_name: Tracer\n", "docs/index.md": "# Home\n"})
        self.checkout = folder / "checkout"
        git(folder, "clone", self.remote, self.checkout)

    def push(self, branch, files):
        """A colleague's commit."""
        clone = self.folder / f"colleague-{branch}"
        if not clone.exists():
            git(self.folder, "init", f"--initial-branch={branch}", clone)
        if branch in self.branches():
            git(clone, "pull", self.remote, branch)
        for name, text in files.items():
            (clone / name).parent.mkdir(parents=True, exist_ok=True)
            (clone / name).write_text(text)
        git(clone, "add", ".")
        git(clone, "commit", "-m", "A colleague's work")
        git(clone, "push", self.remote, branch)
        return self.tip(branch)

    def record(self, day, *results, trunk=True, **fields):
        header = {"run_id": day, "run_date": f"2026-01-{day:02}T00:00:00Z", "branch": "main"}
        header |= {"commit_sha": f"{day}" * 40, **fields}
        run = support.run(*results or [support.result(values=[day])], **header)
        open_history(self.history).record([(run, trunk)])
        return run

    def publish(self, *arguments, **settings):
        """Returns what it printed, on one line."""
        arguments = ("publish", "--history", self.history, *arguments)
        done = support.ghbench(*arguments, cwd=self.checkout, **settings)
        return " ".join((done.stdout + done.stderr).split())

    def job(self, run_id, **event):
        """The variables of a workflow's job."""
        (self.folder / "event.json").write_text(json.dumps(event))
        variables = {"ACTIONS": "true", "RUN_ID": run_id, "REPOSITORY": "team/tracer"}
        variables |= {"WORKSPACE": self.checkout, "EVENT_PATH": self.folder / "event.json"}
        for name in ("OUTPUT", "STEP_SUMMARY"):
            variables[name] = self.folder / name.lower()
            Path(variables[name]).touch()
        return {f"GITHUB_{name}": value for name, value in variables.items()}

    def branches(self):
        listing = git(self.remote, "for-each-ref", "--format=%(refname:short) %(objectname)")
        return dict(line.split() for line in listing.splitlines())

    def tip(self, branch):
        return self.branches()[branch]

    def paths(self, branch):
        return set(git(self.remote, "ls-tree", "-r", "--name-only", branch).splitlines())

    def read(self, branch, path):
        return git(self.remote, "show", f"{branch}:{path}")


@pytest.fixture
def team(tmp_path):
    return Team(tmp_path)

"""A change in a real repository, measured against its base and gated by the real command."""

import json

import support
from rig.repository import Repository
from suites import shard_in

READ = {"results": {"metric": "time", "unit": "s"}}


def suite(top=(), **benchmarks):
    cases = {name: READ | keys for name, keys in benchmarks.items()}
    return {"ghbench.yml": json.dumps({"benchmarks": cases, **dict(top)})}


class Change:
    def __init__(self, folder):
        self.folder, self.checkout = folder, folder / "checkout"
        self.repository = Repository(folder / "repository")
        self.env = {"HOME": folder / "home", "GHBENCH_CACHE": folder / "cache"}
        self.env["HOME"].mkdir()

    def __call__(self, base, head, *options, passes):
        """Commits both sides. Returns the states of the gated series, by benchmark."""
        self.commit(base, head)
        return self.gate(*options, passes=passes)

    def commit(self, base, head):
        self.repository.commit(base)
        self.repository.commit(head, "change")
        self.repository.check_out(self.checkout, "refs/heads/change")

    def ghbench(self, *arguments, expect=0):
        return support.ghbench(*arguments, cwd=self.checkout, env=self.env, expect=expect)

    def gate(self, *options, passes):
        self.log = self.ghbench("run", "--baseline=auto", *options, expect=None).stderr
        judging = ["compare", "--fail-on=regression", "--json", file := self.folder / "c.json"]
        self.report = self.ghbench(*judging, expect=int(not passes)).stdout
        self.shard, series = shard_in(self.checkout), json.loads(file.read_text())["series"]
        return {each["benchmark"]: _state(each) for each in series if each["gate"]}


def _state(series):
    is_open = series["verdict"] == "inconclusive" and series["cause"]
    return series["cause"]["kind"] if is_open else series["verdict"]

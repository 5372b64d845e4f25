"""Runs hardware/queued_work.py under ghbench."""

import support
from suites import shard_in

SCRIPT = support.ROOT / "tests/hardware/queued_work.py"


def shares_waited_for(python, framework, folder, *options, env=None):
    """For each kind of work, its time when left in the queue as a share of that when awaited."""
    support.ghbench("run", f"--run={python} {SCRIPT} {framework}", *options, cwd=folder, env=env)
    results = [each for each in shard_in(folder).results if each.metric == "time"]
    times = {(each.benchmark, each.params["kind"]): min(each.samples) for each in results}
    return {kind: times["left", kind] / times["awaited", kind] for _, kind in times}

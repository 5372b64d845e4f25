"""A tree that stays at one path on the runner, so that a build in it serves the next job."""

import contextlib
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ghbench.app.job import Job
from ghbench.app.planning import LoadedSuite
from ghbench.git.checkout import Checkout
from ghbench.machine.mirror import mirror, remove
from ghbench.machine.shelf import taken
from ghbench.suite.plan import Keeping, Plan
from ghbench.suite.sharing import setup_key


@dataclass
class KeptTree:
    place: Path
    keeping: Keeping

    def take_over(self, fresh: Path) -> Path:
        """Takes the files of this tree, which goes. Only those that differ get a new time."""
        mirror(fresh, tree := self.place / "tree" / fresh.name, shutil.copy)
        remove(fresh)
        return tree


@contextlib.contextmanager
def kept_tree(job: Job, suite: LoadedSuite, plan: Plan, checkout: Checkout) -> Iterator[KeptTree]:
    project = job.github.repository if job.github else checkout.origin or str(checkout.root)
    setups = sorted({str(setup_key(case)) for case in plan.cases if case.settings.setup})
    # Jobs with other setups may build other things, and would only drop each other's work.
    with taken("build", [project, plan.shard.source, checkout.root.name, setups]) as place:
        is_trusted = not (job.github and job.github.may_measure_a_fork(checkout.head))
        folders = list(dict.fromkeys(suite.settings.keep))
        yield KeptTree(place, Keeping(folders=folders, store=place / "kept", may_store=is_trusted))

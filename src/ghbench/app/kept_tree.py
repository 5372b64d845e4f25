"""A tree that stays at one path on the runner, so that a build in it serves the next job."""

import contextlib
import os
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ghbench.app.job import Job
from ghbench.app.planning import LoadedSuite
from ghbench.git.checkout import Checkout
from ghbench.machine.mirror import files_in, mirror, remove
from ghbench.machine.shelf import taken
from ghbench.measure.kept_build import builds_of
from ghbench.suite.plan import Keeping, Plan


@dataclass
class KeptTree:
    place: Path
    keeping: Keeping

    def take_over(self, fresh: Path) -> Path:
        """Takes the files of this tree, which goes. Only those that differ get a new time."""
        mirror(fresh, tree := self.place / "tree" / fresh.name, shutil.copy)
        remove(fresh)
        for file in files_in(tree):  # by these times alone, uv would reuse another commit's wheel
            if file.name in ("pyproject.toml", "setup.py", "setup.cfg") and file.is_file():
                os.utime(file)
        return tree


@contextlib.contextmanager
def kept_tree(job: Job, suite: LoadedSuite, plan: Plan, checkout: Checkout) -> Iterator[KeptTree]:
    project = job.github.repository if job.github else checkout.origin or str(checkout.root)
    setups = builds_of(plan.cases)
    # Jobs with other setups may build other things, and would only drop each other's work.
    with taken("build", [project, plan.shard.source, checkout.root.name, setups]) as place:
        is_trusted = not (job.github and job.github.may_measure_a_fork(checkout.head))
        folders = list(dict.fromkeys(suite.settings.keep))
        yield KeptTree(place, Keeping(folders=folders, store=place / "kept", may_store=is_trusted))

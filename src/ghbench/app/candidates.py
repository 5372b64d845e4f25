"""What a bisection searches, and the tree in which each candidate is built once."""

import contextlib
import hashlib
import os
import shutil
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import get_args

from ghbench import console
from ghbench.app.job import Job
from ghbench.app.kept_tree import KeptTree, kept_tree
from ghbench.app.other_side import OtherTree
from ghbench.app.planning import LoadedSuite, load_suite
from ghbench.errors import BadInput, suggest
from ghbench.files import write_atomically
from ghbench.git.ranges import commits_between
from ghbench.git.trees import check_out, local_commit
from ghbench.measure.half_builds import is_half_built
from ghbench.measure.toolchain import BUILD_VARIABLES
from ghbench.model.base import digest
from ghbench.model.bisection import Candidate
from ghbench.model.run import SideName
from ghbench.suite.paths import matching
from ghbench.suite.plan import Plan, Side

_MOST_HASHED = 2**24


def commits(job: Job, suite: LoadedSuite, good: str, bad: str) -> list[Candidate]:
    if not (checkout := suite.checkout):
        raise BadInput("there is no git checkout here. Run it in one, or give --tree or --over")
    found = commits_between(good, bad, checkout, job.remote_of(checkout))
    if local_commit(good, checkout) not in (None, found[0].name):
        job.warn(f"{good} is on another branch, so the search starts at {found[0].short}")
    return found


def values(job: Job, suite: LoadedSuite, variable: str, listed: str) -> list[Candidate]:
    if variable not in suite.settings.vars:
        known = suggest(variable, suite.settings.vars)
        raise BadInput(f"--over {variable}: the suite has no such entry under `vars`. {known}")
    names = listed_values(variable, listed)
    ends = [_with_value(job, suite, variable, name) for name in (names[0], names[-1])]
    old, new = ([each.settings.python, *(c.definition for c in each.selected)] for each in ends)
    if old == new:
        raise BadInput(f"--over {variable}: nothing that is measured uses {{{{ {variable} }}}}")
    if len({tuple(case.name for case in each.selected) for each in ends}) > 1:
        raise BadInput(f"--over {variable}: it is a param of the cases. List it under `not-params`")
    return [Candidate(name=name, is_commit=False) for name in names]


def listed_values(variable: str, listed: str) -> list[str]:
    names = [name.strip() for name in listed.split(",")]
    if not 1 < len(names) == len(set(filter(None, names))):
        raise BadInput(f"--over needs two or more different values, as in {variable}=A,B,C")
    return names


def _with_value(job: Job, suite: LoadedSuite, variable: str, value: str) -> LoadedSuite:
    return load_suite(job, replace(suite.selection, set=(*suite.selection.set, (variable, value))))


def harness_digests(suite: LoadedSuite) -> dict[str, str]:
    """What the checkout's harness holds. The kept trees have copies of it."""
    globs = {tuple(case.settings.harness) for case in suite.selected}
    if not (checkout := suite.checkout) or not any(globs):
        return {}
    names = sorted({name for own in globs for name in matching(list(own), checkout.files())})
    return _fingerprints(checkout.root, (checkout.root / name for name in names))


def _fingerprints(root: Path, paths: Iterable[Path]) -> dict[str, str]:
    def fingerprint(file: Path) -> str:
        if (about := file.stat()).st_size > _MOST_HASHED:
            return f"{about.st_size} {about.st_mtime_ns}"
        return hashlib.sha256(file.read_bytes()).hexdigest()[:16]

    files = (p for p in paths if p.suffix != ".pyc" and p.is_file() and os.access(p, os.R_OK))
    names = ((os.fsencode(file.relative_to(root)), file) for file in files)
    return {name.decode(errors="replace"): fingerprint(file) for name, file in names}


@dataclass
class Trees:
    """The candidates' sides. They stay in `folder` until the bisection has its answer."""

    job: Job
    suite: LoadedSuite
    plan: Plan
    variable: str | None
    folder: Path
    output: Path
    kept: dict[SideName, KeptTree] = field(default_factory=dict)

    def inputs(self) -> dict[str, str]:
        """What else than the candidate and the suite goes into a build."""
        found = {f"${name}": digest(os.environ.get(name)) for name in BUILD_VARIABLES}
        own, checkout = self.plan.sides[0], self.suite.checkout
        if self.variable:  # each value is measured on the files as they are
            root = checkout.root if checkout else own.tree
            paths = (root / name for name in checkout.files()) if checkout else root.rglob("*")
            ours = {self.output, self.folder.parent}
            found |= _fingerprints(root, (path for path in paths if ours.isdisjoint(path.parents)))
            found["the commit"] = self.plan.header.commit_sha or ""
        return found

    @contextlib.contextmanager
    def keeping(self) -> Iterator[None]:
        """Takes a kept tree for each side, if the suite has `keep` and commits are searched."""
        with contextlib.ExitStack() as held:
            if self.suite.settings.keep and (checkout := self.suite.checkout) and not self.variable:
                for name in get_args(SideName)[::-1]:
                    tree = kept_tree(self.job, self.suite, self.plan, checkout)
                    self.kept[name] = held.enter_context(tree)
            yield

    def side(self, place: int, candidate: Candidate, name: SideName) -> Side:
        if kept := self.kept.get(name):  # each side's tree goes from commit to commit
            shutil.rmtree(copies := self.folder / name, ignore_errors=True)
            side = self._copy(copies, candidate, kept).side()
            return side.model_copy(update={"name": name, "keeping": kept.keeping})
        home = self.folder / str(place)
        if not (made := home / "side.json").exists() or is_half_built(home):
            shutil.rmtree(home, ignore_errors=True)
            write_atomically(made, self._new_side(candidate, home).model_dump_json())
        side = Side.model_validate_json(made.read_bytes())
        return side.model_copy(update={"name": name, "home": home})

    def _new_side(self, candidate: Candidate, home: Path) -> Side:
        if self.variable:
            return self.varied(
                _with_value(self.job, self.suite, self.variable, candidate.name), home
            )
        return self._copy(home, candidate).side()

    def varied(self, suite: LoadedSuite, home: Path) -> Side:
        """The side for other values of the suite's variables. It builds in a copy of the files."""
        own = self.plan.sides[0]
        if own.python or any(case.settings.setup for case in suite.selected):
            other = self._copy(home, None)
            own = other.place(other.tree)
        cases = {case.name: case for case in suite.selected}
        return own.model_copy(
            update={"cases": cases, "python": suite.settings.python or own.python}
        )

    def _copy(
        self, home: Path, commit: Candidate | None, kept: KeptTree | None = None
    ) -> OtherTree:
        tree = self.plan.sides[0].tree
        # Under the checkout's own name, which builds and paths may depend on.
        root = self.suite.checkout.root if self.suite.checkout else tree
        self._fill(copy := home / "tree" / root.name, root, commit)
        copy = kept.take_over(copy) if kept else copy
        return OtherTree(self.job, self.suite, self.plan, copy / tree.relative_to(root), home)

    def _fill(self, copy: Path, root: Path, candidate: Candidate | None) -> None:
        checkout = self.suite.checkout
        if checkout and candidate:
            console.say(f"Checking out {candidate.short}: {candidate.subject}")
            check_out(candidate.name, copy, checkout, self.job.remote_of(checkout))
            return
        # A value is measured on the files as they are, with local changes.
        files = {root / name for name in checkout.files()} if checkout else {root}
        wanted = files.union(*(file.parents for file in files))

        def left_out(folder: str, names: list[str]) -> list[str]:
            paths = (Path(folder, name) for name in names)
            return [
                path.name
                for path in paths
                if path in (self.output, self.folder.parent)
                or (path not in wanted and files.isdisjoint(path.parents))
            ]

        shutil.copytree(root, copy, symlinks=True, ignore=left_out)

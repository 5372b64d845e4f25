"""The side that measures another tree: with that tree's own suite, and with head's harness."""

import os
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ghbench.app.job import Job
from ghbench.app.planning import LoadedSuite, suite_in, without_secrets
from ghbench.errors import BadInput
from ghbench.git.changes import Difference, difference
from ghbench.git.checkout import find_checkout
from ghbench.measure.harness import edited_harness, keep_copies
from ghbench.measure.named_files import commands_of, named_paths
from ghbench.model.edits import Edit, joined
from ghbench.model.run import DEFAULT_SUITE
from ghbench.suite.cases import Case, ExpandedSuite
from ghbench.suite.paths import matching
from ghbench.suite.placeholders import names_in
from ghbench.suite.plan import Plan, RecordedRecipe, Side
from ghbench.suite.versions import as_defined_by, case_edits, python_edits


def with_replayed_python(job: Job, side: Side) -> Side:
    """The side with what setup-gpu-env built as its recipe, so that it gets its own."""
    if side.python or not job.python_recipe:
        return side
    replay = RecordedRecipe.model_validate_json(job.python_recipe)
    return side.model_copy(update={"python": replay.recipe, "python_folder": replay.folder})


@dataclass
class OtherTree:
    job: Job
    suite: LoadedSuite
    plan: Plan
    tree: Path
    folder: Path  # for copies
    is_ours: bool = True  # and no folder of the user's, which must stay as it is

    def place(self, tree: Path) -> Side:
        """The side that measures `tree` exactly as the plan measures its own."""
        head, suite = self.plan.sides[0], self.suite
        if tree == head.tree:
            raise BadInput("--baseline names the tree that is measured. Name another, or a commit")
        side = head.model_copy(update={"name": "base", "tree": tree})
        # The suite may be another repository's, which is checked out inside the tree.
        holder = find_checkout(head.folder)
        is_nested = holder and holder.root != (suite.checkout and suite.checkout.root)
        if head.folder.is_relative_to(head.tree) and not is_nested:
            return side.model_copy(update={"folder": tree / head.folder.relative_to(head.tree)})
        texts = (case.settings.model_dump_json() for case in self.plan.cases)
        if not (head.python or self.job.python_recipe or any("tree" in names_in(t) for t in texts)):
            raise BadInput(
                "the suite lies outside the measured tree, so both sides would run the same thing. "
                "Reach the tree through {{ tree }}, or install it under `python`"
            )
        return side

    def side(self) -> Side:
        tree, harness, diff = self.tree, None, self.diff
        self._warn_of_idle_globs()
        if diff and self._harness_files:
            root = diff.base_root
            if not self.is_ours:
                root = shutil.copytree(root, self.folder / "copy" / root.name, symlinks=True)
            harness = keep_copies(self._harness_files, diff, root, self.folder / "harness")
            tree = root / tree.relative_to(diff.base_root)
        python = self._theirs.suite.python if self._theirs and self._has_own_python else None
        own = {
            "cases": {case.name: self._own(case) for case in self.plan.cases},
            "python": python if self._has_own_python else self.suite.settings.python,
            "python_folder": None,
            "harness": harness,
        }
        return with_replayed_python(self.job, self.place(tree).model_copy(update=own))

    @property
    def has_suite(self) -> bool:
        return bool(self.suite.selection.run) or self._suite_file.exists()

    def added_cases(self) -> list[str]:
        """The cases that this tree cannot be expected to run."""
        head, checkout = self.plan.sides[0], self.suite.checkout
        # What an earlier step built in head's tree alone is no addition, but a missing `setup`.
        is_source = checkout.tracks if checkout else Path.exists

        def is_added(case: Case) -> bool:
            known = case if self.suite.selection.run else self._known.get(case.name)
            if not known or not (self._is_own(case) or known.definition == case.definition):
                return True
            paths = (named_paths(commands_of(self._own(case)), s) for s in (head, self._place))
            return any(
                os.path.lexists(ours) and not os.path.lexists(theirs) and is_source(ours)
                for ours, theirs in zip(*paths, strict=True)
            )

        return [case.name for case in self.plan.cases if is_added(case)]

    def edits(self, margin: float) -> list[Edit]:
        edits = joined([*self._suite_edits(margin), *self._file_edits()])
        for edit in edits:
            edit.old, edit.new = (without_secrets(v, edit.name) for v in (edit.old, edit.new))
        return edits

    @cached_property
    def diff(self) -> Difference | None:
        return difference(self.tree, self.plan.sides[0].tree)

    @cached_property
    def _place(self) -> Side:
        return self.place(self.tree)

    @property
    def _suite_file(self) -> Path:
        return self._place.folder / self.suite.file.name

    @property
    def _is_suite_given(self) -> bool:
        """Whether the suite is neither tree's own."""
        return bool(self.suite.selection.suite_ref) or self._place.folder == self.suite.folder

    @cached_property
    def _reading(self) -> ExpandedSuite | BadInput | None:
        if self.suite.selection.run or not self.has_suite:
            return None
        try:
            return suite_in(self._suite_file, self.suite.selection)
        except BadInput as error:
            return error

    @property
    def _theirs(self) -> ExpandedSuite | None:
        return self._reading if isinstance(self._reading, ExpandedSuite) else None

    @cached_property
    def _known(self) -> dict[str, Case]:
        return {case.name: case for case in self._theirs.cases} if self._theirs else {}

    def _is_own(self, case: Case) -> bool:
        """Whether this tree's suite defines the case for it."""
        file = self._name_of(self.suite.folder / self.suite.file.name)
        return not (self._is_suite_given or matching(case.settings.harness, [file]))

    @cached_property
    def _has_own_python(self) -> bool:
        return bool(self._theirs) and any(map(self._is_own, self.suite.selected))

    def _own(self, case: Case) -> Case:
        theirs = self._known.get(case.name)
        return as_defined_by(case, theirs) if theirs and self._is_own(case) else case

    def _name_of(self, path: Path) -> str:
        return os.path.relpath(path, self.diff.root if self.diff else self.plan.sides[0].tree)

    @cached_property
    def _harness_files(self) -> list[str]:
        return edited_harness(self.plan.cases, self.diff) if self.diff else []

    def _warn_of_idle_globs(self) -> None:
        for glob in dict.fromkeys(g for case in self.plan.cases for g in case.settings.harness):
            is_known = not self.diff or glob[0] in "!/~" or (self.diff.root / glob).exists()
            if self.diff and not (is_known or matching([glob], self.diff.files)):
                self.job.warn(f"`harness`: no file of the repository matches '{glob}'")

    def _suite_edits(self, margin: float) -> Iterator[Edit]:
        suite, head = self.suite, self.plan.sides[0]
        if self._is_suite_given and not suite.selection.run:
            files = [suite.folder / suite.file.name, head.tree / suite.file.name]
            names = map(self._name_of, [*files, head.tree / DEFAULT_SUITE])
            changed = self.diff.changed.intersection(names) if self.diff else ()
            yield from (Edit(kind="unused-suite", name=name) for name in sorted(changed))
        elif isinstance(self._reading, BadInput):
            why = str(self._reading).replace(f"{self._place.folder}/", "").partition("\n")[0]
            yield Edit(kind="unreadable-suite", name=suite.file.name, old=why)
        elif self._theirs:
            pythons = self._theirs.suite.python, suite.settings.python
            yield from python_edits(*pythons, self._has_own_python)
            for case in (case for case in self.plan.cases if case.name in self._known):
                yield from case_edits(self._known[case.name], case, self._is_own(case), margin)
            kept = {case.name for case in suite.cases}
            yield from (Edit(kind="removed-case", name=n) for n in self._known if n not in kept)

    def _file_edits(self) -> Iterator[Edit]:
        yield from (Edit(kind="harness-file", name=name) for name in self._harness_files)
        changed = self.diff.by_every_name(self.diff.changed) if self.diff else set()
        files = filter(None, (case.settings.outputs.tolerances for case in self.plan.cases))
        names = (self._name_of(self.suite.folder / file) for file in files)
        yield from (Edit(kind="tolerances", name=name) for name in names if name in changed)
        for case in (case for case in self.plan.cases if not case.settings.harness):
            commands = commands_of(case, with_setup=False)
            paths = (named_paths(commands, side) for side in (self.plan.sides[0], self._place))
            for ours, theirs in zip(*paths, strict=True):
                name = self._name_of(ours)
                inner = any(each.startswith(f"{name}/") for each in changed)
                if (name in changed or inner) and os.path.lexists(theirs):
                    yield Edit(kind="named-file", name=name + "/" * inner, cases=[case.name])

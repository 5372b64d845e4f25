"""The options of a paired run, and the base side that they add to a plan."""

import contextlib
import os
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ghbench import console
from ghbench.commands.declaration import at_least, option
from ghbench.commands.planning import PlanOptions
from ghbench.errors import BadInput
from ghbench.files import cache_folder
from ghbench.git.checkout import Checkout, find_checkout
from ghbench.git.trees import check_out, merge_base
from ghbench.github import context
from ghbench.github.environment import RECIPE_VARIABLE
from ghbench.measure.additions import added_cases
from ghbench.model.run import Pairing
from ghbench.model.units import parse_share
from ghbench.suite.placeholders import names_in
from ghbench.suite.plan import PairedRun, Plan, RecordedRecipe, Side

AUTO, NONE = "auto", "none"
# A matrix's jobs cannot know each other's cases, so each stops only with proof to spare.
_MATRIX_ALLOWANCE = 8


@dataclass(frozen=True, kw_only=True)
class PairingOptions(PlanOptions):
    baseline: str | None = option(
        "A commit or a folder to measure too, in turns with this tree. `auto` is a pull request's "
        "base, or else the merge base with the default branch.",
        metavar="REF_OR_DIR",
    )
    margin: float = option(
        "In a paired run, a series is unchanged once it is surely within this, either way.",
        "5%",
        metavar="PERCENT",
        parse=parse_share,
    )
    max_rounds: int | None = option(
        "The most rounds of a paired run. By default 20, and more for very many series.",
        metavar="N",
        parse=at_least(1),
    )

    @contextlib.contextmanager
    def paired(self, plan: Plan, baseline: str | None) -> Iterator[Plan]:
        """The plan with a base side, whose tree lasts as long as the block."""
        if not baseline or baseline == NONE:
            yield plan
            return
        github = context.current()
        place = Path(github.temp) if github and github.temp else None
        if not place and self.wants_slurm:  # the node must see it
            (place := cache_folder()).mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(
            "", "ghbench-", place, ignore_cleanup_errors=True
        ) as folder:
            # Under head's own name, which builds and paths may depend on.
            tree, commit = self._base_tree(
                baseline, Path(folder).resolve() / plan.sides[0].tree.name
            )
            plan = self._with_base(plan.model_copy(deep=True), tree, commit)
            assert plan.shard.pairing
            plan.shard.pairing.folder = baseline if tree == Path(baseline).resolve() else ""
            yield plan

    def _base_tree(self, baseline: str, folder: Path) -> tuple[Path, str | None]:
        if baseline != AUTO and Path(baseline).is_dir():
            tree, found = Path(baseline).resolve(), find_checkout(Path(baseline))
            return tree, found.head if found and found.root == tree else None
        if not (checkout := self.measured_checkout):
            raise BadInput(f"--baseline {baseline} is no folder, and there is no git checkout here")
        ref = self._event_base(checkout) if baseline == AUTO else baseline
        base = check_out(ref, folder, checkout, self.remote_of(checkout))
        console.say(f"The base is {base.head[:7]}: {base.subject}")
        inside = self.tree.resolve().relative_to(checkout.root) if self.tree else Path()
        return base.root / inside, base.head

    def _event_base(self, checkout: Checkout) -> str:
        github = context.current()
        if github and github.pr and checkout.parents[1:] == [github.pr.head_sha]:
            return checkout.parents[0]  # of the merge commit. The event's own base can lag
        if github and (queued := github.payload("merge_group", "base_sha")):
            return str(queued)
        target = github and (github.payload("pull_request", "base", "ref") or github.default_branch)
        branch = target or checkout.default_branch or "main"
        if checkout.dirty and not github and checkout.branch == branch:
            return checkout.head
        return merge_base(branch, checkout, self.remote_of(checkout))

    def _with_base(self, plan: Plan, tree: Path, commit: str | None) -> Plan:
        head = plan.sides[0]
        if tree == head.tree:
            raise BadInput("--baseline names the tree that is measured. Name another, or a commit")
        if not plan.python and (recorded := os.environ.get(RECIPE_VARIABLE)):
            replay = RecordedRecipe.model_validate_json(recorded)
            plan.python, plan.python_folder = replay.recipe, replay.folder
        is_copied = self._suite_is_part_of(head)
        folder = tree / head.folder.relative_to(head.tree) if is_copied else head.folder
        if not (is_copied or plan.python or _uses_tree(plan)):
            raise BadInput(
                "the suite lies outside the measured tree, so both sides would run the same thing. "
                "Reach the tree through {{ tree }}, or install it under `python`"
            )
        has_suite = bool(self.run) or (folder / self.suite_file.name).exists()
        cases = len(plan.cases if plan.earlier else self.selected_cases())
        plan.sides.append(Side(name="base", tree=tree, folder=folder))
        plan.paired = PairedRun(
            cases=cases * (_MATRIX_ALLOWANCE if self.job_matrix and self.is_merged_later else 1),
            margin=self.deciding_margin,
            max_rounds=self.max_rounds,
            added=added_cases(
                plan.cases,
                plan.cases if self.run else self.cases_in(folder / self.suite_file.name),
                head,
                plan.sides[1],
                checkout.tracks if (checkout := self.measured_checkout) else Path.exists,
            ),
        )
        plan.shard.pairing = Pairing(
            commit_sha=commit,
            margin=plan.paired.margin,
            has_suite=has_suite,
            cases=plan.paired.cases,
        )
        if plan.header.pr and commit:
            plan.header.pr.base_sha = commit
        return plan

    @property
    def deciding_margin(self) -> float:
        return self.margin

    def _suite_is_part_of(self, head: Side) -> bool:
        """Not so for another repository that is checked out inside it."""
        holder, measured = find_checkout(head.folder), self.measured_checkout
        is_nested = holder and holder.root != (measured and measured.root)
        return head.folder.is_relative_to(head.tree) and not is_nested


def _uses_tree(plan: Plan) -> bool:
    return any("tree" in names_in(case.settings.model_dump_json()) for case in plan.cases)

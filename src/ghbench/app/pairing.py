"""Adds a base side to a plan."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ghbench import console
from ghbench.app.base_commit import automatic_base, deletes_a_branch
from ghbench.app.job import Job
from ghbench.app.kept_tree import KeptTree, kept_tree
from ghbench.app.other_side import OtherTree, with_replayed_python
from ghbench.app.planning import Execution, LoadedSuite
from ghbench.app.store import Store, Trunk, is_on_a_laptop, opened, why_not_trunk
from ghbench.errors import BadInput, GhbenchError
from ghbench.files import cache_folder
from ghbench.git.changes import difference
from ghbench.git.checkout import find_checkout
from ghbench.git.trees import check_out
from ghbench.history.experience import experience
from ghbench.machine.job_folders import job_folder
from ghbench.measure.affected import unaffected_cases
from ghbench.measure.harness import new_words
from ghbench.model.noise import Experience
from ghbench.model.run import Pairing, Run
from ghbench.suite.paths import matching
from ghbench.suite.plan import PairedRun, Plan, Side
from ghbench.suite.sharing import kept_warm

AUTO, NONE = "auto", "none"
_RULE = "betting"
# A matrix's jobs cannot know each other's cases, so each stops only with proof to spare.
_MATRIX_ALLOWANCE = 8


@dataclass(frozen=True)
class Pairs:
    baseline: str | None
    margin: float
    max_rounds: int | None
    measure_on: bool
    paths: bool
    expect_faster: float | None

    @property
    def has_base(self) -> bool:
        return self.baseline not in (None, "", NONE)

    @property
    def is_a_folder(self) -> bool:
        return self.baseline != AUTO and Path(self.baseline or AUTO).is_dir()


@dataclass
class Base:
    """The tree that a plan is paired with. It is checked out when it is first needed."""

    job: Job
    suite: LoadedSuite
    pairs: Pairs
    store: Store
    folder: Path
    kept: KeptTree | None

    @cached_property
    def _tree_and_commit(self) -> tuple[Path, str | None]:
        baseline, checkout = self.pairs.baseline or AUTO, self.suite.checkout
        if self.pairs.is_a_folder:
            tree, found = Path(baseline).resolve(), find_checkout(Path(baseline))
            return tree, found.head if found and found.root == tree else None
        if not checkout:
            raise BadInput(f"--baseline {baseline} is no folder, and there is no git checkout here")
        if baseline == AUTO:
            baseline = automatic_base(self.job, self.suite, self.store, checkout)
        head = (self.suite.selection.tree or checkout.root).resolve()
        # Under head's own name, which builds and paths may depend on.
        place = self.folder / "tree" / head.name
        base = check_out(baseline, place, checkout, self.job.remote_of(checkout))
        console.say(f"The base is {base.head[:7]}: {base.subject}")
        root = self.kept.take_over(base.root) if self.kept else base.root
        return root / head.relative_to(checkout.root), base.head

    def without_unaffected(self, plan: Plan, trunk: Trunk) -> Plan:
        """The plan without the cases that the change leaves alone."""
        spared = self._unaffected(plan, trunk)
        lists = {"unaffected": spared, "left_out": [*plan.shard.left_out, *spared]}
        cases = [case for case in plan.cases if case.name not in spared]
        return plan.model_copy(
            update={"cases": cases, "shard": plan.shard.model_copy(update=lists)}
        )

    def _unaffected(self, plan: Plan, trunk: Trunk) -> list[str]:
        if self.pairs.baseline == AUTO and deletes_a_branch(self.job):
            console.say("This push deletes a branch, so there is no change to measure")
            return [case.name for case in plan.cases]
        if not (self.pairs.paths and any(case.settings.paths for case in plan.cases)):
            return []
        run = Run(**plan.header.header_fields(), results=[], shards=[plan.shard])
        is_trunk = bool(run.commit_sha) and not why_not_trunk(self.job, trunk, run)
        if is_trunk or not (diff := difference(self._tree_and_commit[0], plan.sides[0].tree)):
            return []
        head = with_replayed_python(self.job, plan.sides[0])
        return unaffected_cases(plan.cases, head, self.suite.file, diff, self.job.warn)

    def paired(
        self, plan: Plan, how: Execution, known: Experience, max_change: float | None = None
    ) -> Plan:
        """The plan with this base."""
        job, suite, pairs, (tree, commit) = self.job, self.suite, self.pairs, self._tree_and_commit
        other = OtherTree(job, suite, plan, tree, self.folder, is_ours=not self.pairs.is_a_folder)
        base = other.side()
        base.keeping = self.kept.keeping if self.kept else None
        header, names = plan.header.model_copy(deep=True), {case.name for case in plan.cases}
        if header.pr and commit:
            header.pr.base_sha = commit
        cases = len(suite.selected if how.shard else plan.cases)
        files = base.harness.files if base.harness else []
        settings = PairedRun(
            cases=cases * (_MATRIX_ALLOWANCE if how.job_matrix else 1),
            margin=min(pairs.margin, pairs.expect_faster or pairs.margin),
            expect_faster=pairs.expect_faster,
            max_rounds=pairs.max_rounds,
            max_change=max_change,
            measures_on=pairs.measure_on,
            added=other.added_cases(),
            harnessed=[c.name for c in plan.cases if matching(c.settings.harness, files)],
            new_words=new_words(base.harness) if base.harness else set(),
            noise=[each for each in known.series if each.case in names],
        )
        origin = Pairing(
            commit_sha=commit,
            folder=pairs.baseline or "" if self.pairs.is_a_folder else "",
            has_suite=other.has_suite,
            edits=other.edits(max_change or pairs.margin),
        )
        head = with_replayed_python(job, plan.sides[0])
        plan = plan.model_copy(update={"header": header, "capacities": known.capacities})
        return paired_plan(plan, head, base, origin, settings)


def paired_plan(plan: Plan, head: Side, base: Side, origin: Pairing, settings: PairedRun) -> Plan:
    """The plan that measures two sides against each other. `origin` says what the base is."""
    terms = {"rule": _RULE, "cases": settings.cases, "margin": settings.margin}
    return plan.model_copy(
        update={
            "shard": plan.shard.model_copy(update={"pairing": origin.model_copy(update=terms)}),
            "sides": [head, base],
            "paired": settings.model_copy(update={"has_time_budget": plan.deadline is not None}),
        }
    )


@contextlib.contextmanager
def base_of(job: Job, suite: LoadedSuite, plan: Plan, pairs: Pairs, store: Store) -> Iterator[Base]:
    """The base, whose tree lasts as long as the block."""
    with trees_folder(job, plan) as folder, contextlib.ExitStack() as held:
        kept, checkout = None, suite.checkout
        if suite.settings.keep and checkout and pairs.has_base and not pairs.is_a_folder:
            kept = held.enter_context(kept_tree(job, suite, plan, checkout))
        yield Base(job, suite, pairs, store, folder, kept)


def stored_experience(job: Job, store: Store, plan: Plan) -> Experience:
    """What the history knows of the plan's cases. A paired verdict can do without it."""
    served = kept_warm(plan.cases)
    try:
        with opened(job, store) as history:
            return experience(history, plan.shard.suite, served, not is_on_a_laptop(job, store))
    except GhbenchError as error:
        if store.is_named:
            job.warn(f"the stored noise is not used: {error}")
        return Experience()


def with_known_capacities(job: Job, store: Store, plan: Plan) -> Plan:
    """A plan without a base, whose searches start where history's last ones ended."""
    if not any(case.settings.capacity for case in plan.cases):
        return plan
    return plan.model_copy(update={"capacities": stored_experience(job, store, plan).capacities})


@contextlib.contextmanager
def trees_folder(job: Job, plan: Plan) -> Iterator[Path]:
    """A temporary folder for other commits' files."""
    place = Path(job.github.temp) if job.github and job.github.temp else None
    if not place and (plan.slurm or plan.node_count > 1):  # the nodes must see it
        (place := cache_folder()).mkdir(parents=True, exist_ok=True)
    with job_folder(place) as folder:
        yield folder.resolve()

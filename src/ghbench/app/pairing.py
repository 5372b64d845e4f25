"""Adds a base side to a plan."""

import contextlib
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ghbench import console
from ghbench.app.job import Job
from ghbench.app.planning import Execution, LoadedSuite, cases_in
from ghbench.app.store import Store, Trunk, is_on_a_laptop, opened, why_not_trunk
from ghbench.errors import BadInput, GhbenchError
from ghbench.files import cache_folder
from ghbench.git.changes import difference
from ghbench.git.checkout import Checkout, find_checkout
from ghbench.git.trees import check_out, merge_base
from ghbench.history.experience import experience
from ghbench.measure.additions import added_cases
from ghbench.measure.affected import unaffected_cases
from ghbench.model.noise import Experience
from ghbench.model.run import Pairing, Run
from ghbench.suite.placeholders import names_in
from ghbench.suite.plan import PairedRun, Plan, RecordedRecipe, Side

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

    @property
    def has_base(self) -> bool:
        return self.baseline not in (None, "", NONE)


@dataclass
class Base:
    """The tree that a plan is paired with. It is checked out when it is first needed."""

    job: Job
    suite: LoadedSuite
    pairs: Pairs
    folder: Path

    @cached_property
    def _tree_and_commit(self) -> tuple[Path, str | None]:
        return _base_tree(self.job, self.suite, self.pairs.baseline or AUTO, self.folder)

    def without_unaffected(self, plan: Plan, trunk: Trunk) -> Plan:
        """The plan without the cases whose `paths` the change leaves alone. Trunk keeps all."""
        if not (self.pairs.paths and any(case.settings.paths for case in plan.cases)):
            return plan
        run = Run(**plan.header.header_fields(), results=[], shards=[plan.shard])
        is_trunk = bool(run.commit_sha) and not why_not_trunk(self.job, trunk, run)
        if is_trunk or not (diff := difference(self._tree_and_commit[0], plan.sides[0].tree)):
            return plan
        with_recipe = with_replayed_python(self.job, plan)
        spared = unaffected_cases(plan.cases, with_recipe, self.suite.file, diff, self.job.warn)
        lists = {"unaffected": spared, "left_out": [*plan.shard.left_out, *spared]}
        cases = [case for case in plan.cases if case.name not in spared]
        return plan.model_copy(
            update={"cases": cases, "shard": plan.shard.model_copy(update=lists)}
        )

    def paired(
        self, plan: Plan, how: Execution, known: Experience, max_change: float | None = None
    ) -> Plan:
        """The plan with this base."""
        job, suite, pairs, (tree, commit) = self.job, self.suite, self.pairs, self._tree_and_commit
        base = side_in(job, suite, plan, tree)
        file, is_lone = base.folder / suite.file.name, bool(suite.selection.run)
        of_base = plan.cases if is_lone else cases_in(file, suite.selection)
        is_source = suite.checkout.tracks if suite.checkout else Path.exists
        header, names = plan.header.model_copy(deep=True), {case.name for case in plan.cases}
        if header.pr and commit:
            header.pr.base_sha = commit
        cases = len(suite.selected if how.shard else plan.cases)
        settings = PairedRun(
            cases=cases * (_MATRIX_ALLOWANCE if how.job_matrix else 1),
            margin=pairs.margin,
            max_rounds=pairs.max_rounds,
            max_change=max_change,
            measures_on=pairs.measure_on,
            added=added_cases(plan.cases, of_base, plan.sides[0], base, is_source),
            noise=[each for each in known.series if each.case in names],
        )
        origin = Pairing(
            commit_sha=commit,
            folder=pairs.baseline or "" if tree == Path(pairs.baseline or "").resolve() else "",
            has_suite=is_lone or file.exists(),
        )
        plan = with_replayed_python(job, plan).model_copy(update={"header": header})
        return paired_plan(plan, plan.sides[0], base, origin, settings)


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
def base_of(job: Job, suite: LoadedSuite, plan: Plan, pairs: Pairs) -> Iterator[Base]:
    """The base, whose tree lasts as long as the block."""
    with trees_folder(job, plan) as folder:
        # Under head's own name, which builds and paths may depend on.
        yield Base(job, suite, pairs, folder / plan.sides[0].tree.name)


def stored_experience(job: Job, store: Store, plan: Plan) -> Experience:
    """What the history knows of the plan's cases. A paired verdict can do without it."""
    served = {c.name for c in plan.cases if c.settings.server and not c.settings.server.restart}
    try:
        with opened(job, store) as history:
            return experience(history, plan.shard.suite, served, not is_on_a_laptop(job, store))
    except GhbenchError as error:
        if store.is_named:
            job.warn(f"the stored noise is not used: {error}")
        return Experience()


@contextlib.contextmanager
def trees_folder(job: Job, plan: Plan) -> Iterator[Path]:
    """A temporary folder for other commits' files."""
    place = Path(job.github.temp) if job.github and job.github.temp else None
    if not place and plan.slurm:  # the node must see it
        (place := cache_folder()).mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory("", "ghbench-", place, ignore_cleanup_errors=True) as folder:
        yield Path(folder).resolve()


def with_replayed_python(job: Job, plan: Plan) -> Plan:
    """The plan with what setup-gpu-env built as its recipe, so that each side gets its own."""
    if plan.python or not job.python_recipe:
        return plan
    replay = RecordedRecipe.model_validate_json(job.python_recipe)
    return plan.model_copy(update={"python": replay.recipe, "python_folder": replay.folder})


def side_in(job: Job, suite: LoadedSuite, plan: Plan, tree: Path) -> Side:
    """The base side that measures another tree as the plan measures its own."""
    head = plan.sides[0]
    if tree == head.tree:
        raise BadInput("--baseline names the tree that is measured. Name another, or a commit")
    # The suite may be another repository's, which is checked out inside the tree.
    holder = find_checkout(head.folder)
    is_nested = holder and holder.root != (suite.checkout and suite.checkout.root)
    if head.folder.is_relative_to(head.tree) and not is_nested:
        return Side(name="base", tree=tree, folder=tree / head.folder.relative_to(head.tree))
    uses_tree = any("tree" in names_in(case.settings.model_dump_json()) for case in plan.cases)
    if not (plan.python or job.python_recipe or uses_tree):
        raise BadInput(
            "the suite lies outside the measured tree, so both sides would run the same thing. "
            "Reach the tree through {{ tree }}, or install it under `python`"
        )
    return Side(name="base", tree=tree, folder=head.folder)


def _base_tree(
    job: Job, suite: LoadedSuite, baseline: str, folder: Path
) -> tuple[Path, str | None]:
    if baseline != AUTO and Path(baseline).is_dir():
        tree, found = Path(baseline).resolve(), find_checkout(Path(baseline))
        return tree, found.head if found and found.root == tree else None
    if not (checkout := suite.checkout):
        raise BadInput(f"--baseline {baseline} is no folder, and there is no git checkout here")
    ref = _event_base(job, checkout) if baseline == AUTO else baseline
    base = check_out(ref, folder, checkout, job.remote_of(checkout))
    console.say(f"The base is {base.head[:7]}: {base.subject}")
    inside = (suite.selection.tree or checkout.root).resolve().relative_to(checkout.root)
    return base.root / inside, base.head


def _event_base(job: Job, checkout: Checkout) -> str:
    github = job.github
    if github and github.pr and checkout.parents[1:] == [github.pr.head_sha]:
        return checkout.parents[0]  # of the merge commit. The event's own base can lag
    if github and (queued := github.payload("merge_group", "base_sha")):
        return str(queued)
    target = github and ((github.pr and github.pr.base_branch) or github.default_branch)
    branch = target or checkout.default_branch or "main"
    if checkout.dirty and not github and checkout.branch == branch:
        return checkout.head
    return merge_base(branch, checkout, job.remote_of(checkout))

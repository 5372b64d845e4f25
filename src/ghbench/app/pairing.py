"""Adds a base side to a plan."""

import contextlib
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ghbench import console
from ghbench.app.job import Job
from ghbench.app.planning import LoadedSuite, cases_in
from ghbench.errors import BadInput
from ghbench.files import cache_folder
from ghbench.git.checkout import Checkout, find_checkout
from ghbench.git.trees import check_out, merge_base
from ghbench.measure.additions import added_cases
from ghbench.model.run import Pairing
from ghbench.suite.placeholders import names_in
from ghbench.suite.plan import PairedRun, Plan, RecordedRecipe, Side

AUTO, NONE = "auto", "none"


@dataclass(frozen=True)
class Pairs:
    baseline: str | None
    margin: float
    max_rounds: int | None


@contextlib.contextmanager
def paired(job: Job, suite: LoadedSuite, plan: Plan, pairs: Pairs, cases: int) -> Iterator[Plan]:
    """The plan with a base, whose tree lasts as long as the block. `cases` share the error rate."""
    if not (baseline := pairs.baseline) or baseline == NONE:
        yield plan
        return
    with trees_folder(job, plan) as folder:
        # Under head's own name, which builds and paths may depend on.
        tree, commit = _base_tree(job, suite, baseline, folder / plan.sides[0].tree.name)
        base = side_in(job, suite, plan, tree)
        of_base = (
            plan.cases
            if suite.selection.run
            else cases_in(base.folder / suite.file.name, suite.selection)
        )
        is_source = suite.checkout.tracks if suite.checkout else Path.exists
        added = added_cases(plan.cases, of_base, plan.sides[0], base, is_source)
        pairing = Pairing(
            commit_sha=commit,
            folder=baseline if tree == Path(baseline).resolve() else "",
            cases=cases,
            margin=pairs.margin,
            has_suite=bool(suite.selection.run) or (base.folder / suite.file.name).exists(),
        )
        header = plan.header.model_copy(deep=True)
        if header.pr and commit:
            header.pr.base_sha = commit
        changes = {
            "header": header,
            "shard": plan.shard.model_copy(update={"pairing": pairing}),
            "sides": [*plan.sides, base],
            "paired": PairedRun(
                cases=cases, margin=pairs.margin, max_rounds=pairs.max_rounds, added=added
            ),
        }
        yield with_replayed_python(job, plan).model_copy(update=changes)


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

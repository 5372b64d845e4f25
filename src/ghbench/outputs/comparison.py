"""Two sides to one status for each case."""

import contextlib
import re
from collections import Counter
from collections.abc import Iterator
from typing import Literal, get_args

from pydantic import Field

from ghbench.errors import BadInput, abridge
from ghbench.helper.tensors import SOLE_OUTPUT
from ghbench.model.base import Model
from ghbench.model.environments import differences
from ghbench.model.evidence import Environment
from ghbench.model.outputs import Closeness
from ghbench.outputs.closeness import closeness, other_form
from ghbench.outputs.recording import in_shard
from ghbench.outputs.rules import Rules, fits
from ghbench.outputs.sides import Side, Stored
from ghbench.outputs.tensor_files import DAMAGE, Tensor, opened

# The worst first.
Status = Literal[
    "shape-differs",
    "dtype-differs",
    "mismatch",
    "inputs-differ",
    "missing-reference",
    "missing-candidate",
    "error",
    "crash",
    "timeout",
    "out-of-memory",
    "skipped",
    "pass",
]
STATUSES: tuple[Status, ...] = get_args(Status)


class TensorOutcome(Model):
    name: str
    status: Status
    message: str = ""
    dtype: str = ""
    shape: list[int] = Field(default_factory=list)
    closeness: Closeness | None = None


class CaseOutcome(Model):
    name: str
    status: Status
    message: str = ""
    detail: str = ""
    tensors: list[TensorOutcome] = Field(default_factory=list)
    known: str | None = Field(None, description="The reason, if it is a known failure.")

    @property
    def fails(self) -> bool:
        return self.status not in ("pass", "skipped") and not self.known

    @property
    def operator(self) -> str:
        return re.split(r"[\s(\[/]", self.name)[0] or self.name


class SideFacts(Model):
    testbed: str | None = None
    driver: str | None = None
    frameworks: dict[str, str] = Field(default_factory=dict)
    commit_sha: str | None = None
    seed: int | None = None


class OutputsComparison(Model):
    passed: bool
    counts: dict[Status, int]
    reference: SideFacts
    candidate: SideFacts
    missing_shards: list[str]
    warnings: list[str]
    now_passing: list[str] = Field(description="Known failures whose cases all pass.")
    cases: list[CaseOutcome]

    @property
    def compared(self) -> int:
        return sum(bool(case.tensors) for case in self.cases)


def compare_sides(
    reference: Side, candidate: Side, rules: Rules, shard: tuple[int, int] = (1, 1)
) -> OutputsComparison:
    theirs, ours = _facts(reference), _facts(candidate)
    seeds_differ = None not in (theirs.seed, ours.seed) and theirs.seed != ours.seed
    names = [name for name in {**candidate.cases, **reference.cases} if in_shard(name, shard)]
    cases, still_failing = [], dict[str, bool]()
    for name in names:
        stored = {"reference": reference.cases.get(name), "candidate": candidate.cases.get(name)}
        case = _unfit(name, stored, seeds_differ) or _compared(name, stored, rules)
        if (entry := rules.known_as(name)) is not None:
            still_failing[entry] = still_failing.get(entry, False) or case.status != "pass"
            case.known = rules.known_failures[entry] if case.fails else None
        cases.append(case)
    counts = Counter(case.status for case in cases)
    missing = [f"the reference's shard {i}/{n}" for i, n in reference.missing_shards]
    if shard == (1, 1):
        missing += [f"the candidate's shard {i}/{n}" for i, n in candidate.missing_shards]
    # A short list may leave a shard with no case.
    is_empty_shard = not names and shard != (1, 1) and reference.cases and candidate.manifests
    has_compared = any(case.tensors for case in cases) or bool(is_empty_shard)
    return OutputsComparison(
        passed=has_compared and not missing and not any(case.fails for case in cases),
        counts={status: counts[status] for status in STATUSES if counts[status]},
        reference=theirs,
        candidate=ours,
        missing_shards=missing,
        warnings=[*_warnings(reference, candidate), *_idle_rules(rules, reference, shard)],
        now_passing=[entry for entry, fails in still_failing.items() if not fails],
        cases=cases,
    )


def _unfit(name: str, stored: dict[str, Stored | None], seeds_differ: bool) -> CaseOutcome | None:
    """The case's outcome if there are no tensors to compare, or else None."""
    entries = {side: each.entry for side, each in stored.items() if each}
    for side, entry in sorted(
        entries.items(), key=lambda item: (item[1].status == "skipped", item[0])
    ):
        if entry.status != "ok":
            message = f"on the {side}: {entry.message}"
            return CaseOutcome(name=name, status=entry.status, message=message, detail=entry.detail)
    if len(entries) < len(stored):
        status: Status = "missing-candidate" if "reference" in entries else "missing-reference"
        return CaseOutcome(name=name, status=status, message=f"the {status[8:]} does not have it")
    theirs, ours = (entry.inputs for entry in entries.values())
    if seeds_differ:
        return CaseOutcome(name=name, status="inputs-differ", message="the seeds differ")
    if theirs is not None and ours is not None and theirs != ours:
        differing = (key for key in {**theirs, **ours} if theirs.get(key) != ours.get(key))
        return CaseOutcome(name=name, status="inputs-differ", message=f"in {abridge(differing)}")
    return None


def _compared(name: str, stored: dict[str, Stored | None], rules: Rules) -> CaseOutcome:
    sides, where = [], ""
    try:
        with contextlib.ExitStack() as files:
            for side, each in stored.items():
                assert each
                where, entry = f"the {side}'s {each.path.name}", each.entry
                place = (entry.offset, entry.size) if entry.archive else ()
                sides.append(files.enter_context(opened(each.path, *place)))
            where = "one of its files"
            theirs, ours = _aligned(*sides)
            tensors = [
                _tensor(name, n, theirs.get(n), ours.get(n), rules) for n in {**theirs, **ours}
            ]
    except DAMAGE as error:
        cause = error if isinstance(error, BadInput) else f"it is damaged or foreign ({error})"
        return CaseOutcome(name=name, status="error", message=f"{where}: {cause}"[:500])
    if not tensors:
        return CaseOutcome(name=name, status="error", message="its files hold no tensor")
    wrong = [tensor for tensor in tensors if tensor.status != "pass"]
    status = min((tensor.status for tensor in tensors), key=STATUSES.index)
    message = abridge((f"{tensor.name}: {tensor.message}" for tensor in wrong), 3)
    return CaseOutcome(name=name, status=status, message=message, tensors=tensors)


def _aligned(theirs: dict[str, Tensor], ours: dict[str, Tensor]) -> list[dict[str, Tensor]]:
    """Both sides' tensors, with a lone pair under one name, since an .npy file names none."""
    if len(theirs) == len(ours) == 1 and SOLE_OUTPUT in (*theirs, *ours):
        return [dict.fromkeys(theirs, *theirs.values()), dict.fromkeys(theirs, *ours.values())]
    return [theirs, ours]


def _tensor(
    case: str, name: str, theirs: Tensor | None, ours: Tensor | None, rules: Rules
) -> TensorOutcome:
    if not (theirs and ours):
        message = f"the {'candidate' if theirs else 'reference'} does not have it"
        return TensorOutcome(name=name, status="mismatch", message=message)
    outcome = TensorOutcome(
        name=name, status="pass", dtype=theirs.dtype.name, shape=[*theirs.shape]
    )
    if other := other_form(theirs, ours):
        outcome.status, outcome.message = other
    else:
        found = outcome.closeness = closeness(
            theirs, ours, rules.tolerance(case, name, outcome.dtype)
        )
        if found.mismatched:
            outcome.status = "mismatch"
            outcome.message = found.summary
    return outcome


def _facts(side: Side) -> SideFacts:
    if not side.manifests:
        return SideFacts()
    first = side.manifests[0]
    return SideFacts(
        testbed=", ".join(sorted({manifest.testbed for manifest in side.manifests})),
        driver=first.environment.driver,
        frameworks={n: v for manifest in side.manifests for n, v in manifest.frameworks.items()},
        commit_sha=first.commit_sha,
        seed=first.seed,
    )


def _warnings(reference: Side, candidate: Side) -> Iterator[str]:
    for role, side in (("reference", reference), ("candidate", candidate)):
        if not (side.cases or side.manifests):
            yield f"There is no {role} in {side.folder}. Did its job fail, or its artifact expire?"
    if not (reference.manifests and candidate.manifests):
        return
    theirs, ours = reference.manifests[0], candidate.manifests[0]
    if theirs.commit_sha != ours.commit_sha:
        commits = [(each.commit_sha or "unknown")[:7] for each in (theirs, ours)]
        yield "The reference is from another commit: {}, not {}.".format(*commits)
    elif theirs.function != ours.function:
        yield "The reference was recorded with another version of the function."
    if theirs.seed != ours.seed:
        yield f"The reference has another seed: {theirs.seed}, not {ours.seed}."
    if theirs.case_list != ours.case_list:
        yield "The reference is of another list of cases."
    software = (
        Environment(packages={**_facts(side).frameworks, **_python(side)})
        for side in (reference, candidate)
    )
    for change in differences(*software):
        yield f"More than the device differs. From reference to candidate, {change}."


def _idle_rules(rules: Rules, reference: Side, shard: tuple[int, int]) -> Iterator[str]:
    """A warning of rules that match no case, except in a shard, whose reference may be partial."""
    patterns = [*rules.known_failures, *(each.case for each in rules.overrides)]
    unsure = [pattern for pattern in patterns if pattern not in reference.cases]
    idle = [pattern for pattern in unsure if not any(fits(pattern, n) for n in reference.cases)]
    if idle and reference.cases and shard == (1, 1):
        yield f"These known failures or tolerances match no case: {abridge(idle)}."


def _python(side: Side) -> dict[str, str]:
    version = side.manifests[0].environment.packages.get("python")
    return {"python": version.rpartition(".")[0]} if version else {}

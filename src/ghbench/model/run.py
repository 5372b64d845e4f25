"""The run file. A job's shard and a merged run are the same model."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, model_validator

from ghbench.errors import abridge, counted
from ghbench.model.acceptance import Acceptance
from ghbench.model.base import Model, digest
from ghbench.model.capacity import CapacityRecord
from ghbench.model.check import Check, Moment
from ghbench.model.edits import Edit
from ghbench.model.evidence import Environment, GpuEvidence
from ghbench.model.outputs import OutputFinding
from ghbench.model.params import Params, case_name
from ghbench.model.profile import Explanation
from ghbench.model.result import EarlierStep, Result
from ghbench.model.units import RATIO
from ghbench.model.verdict import FailOn

SCHEMA_VERSION = 1
RUN_FILE, CURVES_FILE = "run.json", "logs/curves.png"
DEFAULT_SUITE, DEFAULT_OUTPUT = Path("ghbench.yml"), Path("ghbench-out")
DEFAULT_RUN_FILE = DEFAULT_OUTPUT / RUN_FILE
DEFAULT_BRANCH, LOCAL_HISTORY = "ghbench-data", Path(".ghbench/history")
DEFAULT_MARGIN = 0.05
# Runs measured off CI get an id with this prefix, which does not bind them to one run.
LOCAL_RUN_PREFIX = "local-"

SideName = Literal["head", "base"]
Purpose = Literal[
    "waiting", "environments", "builds", "base-builds", "kept-builds", "servers", "launches"
]
CaseStatus = Literal["ok", "skipped", "failed", "timeout", "not-run"]


Id = Annotated[str, BeforeValidator(lambda value: str(value) if type(value) is int else value)]


class PullRequest(Model):
    number: int = Field(gt=0)
    head_sha: str = ""
    base_sha: str = ""
    base_branch: str = ""
    title: str = ""


class Split(Model):
    """A shard's place in a plan that `--shard` split."""

    plan: str
    index: int = Field(ge=1)
    count: int = Field(ge=1, le=10_000)
    unselected: int | None = Field(None, description="The suite's cases that are for no shard.")


class Pairing(Model):
    """The base side of a paired run."""

    commit_sha: str | None = None
    folder: str = Field("", description="What --baseline named, if that was a folder.")
    rule: str = Field("signed-rank", description="The test that its series were decided by.")
    cases: int | None = Field(None, description="How many cases shared the error rate.")
    margin: float = Field(DEFAULT_MARGIN, gt=0, description="Unchanged means within this share.")
    has_suite: bool = Field(True, description="Whether the base has the suite file yet.")
    base_failures: list[str] = Field(default_factory=list, description="Cases, by name.")
    edits: list[Edit] | None = Field(None, description="How the change alters its own measuring.")
    environment: Environment = Field(default_factory=Environment)


class Gate(Model):
    """What the last check made of a shard's run. `Run.checks` has all that it said."""

    fail_on: FailOn
    passed: bool
    headline: str
    max_change: float | None = None
    accepted_by: str | None = None
    acceptance: Acceptance | None = Field(None, description="Of trunk's step, for its history.")
    earlier_steps: list[EarlierStep] = Field(default_factory=list)
    fails_from: FailOn | None = Field(None, description="The first level that the run fails.")
    # Only in files from before `checks`.
    verdicts: dict[int, tuple[str | None, float | None]] = Field(default_factory=dict)
    judged_with: list[str] = Field(default_factory=list)
    report: list[dict[str, Any]] = Field(default_factory=list)


class Shard(Model):
    name: str = Field(min_length=1)
    attempt: int = 1
    source: str = Field("", description="The suite file, or the name of a lone command.")
    suite: str = Field("", description="The suite's name.")
    testbed: str = Field("", description="Where it ran, also if it has no result.")
    arguments: list[str] = Field(
        default_factory=list, description="What `ghbench run` needs to find its cases again."
    )
    split: Split | None = None
    pairing: Pairing | None = None
    gate: Gate | None = None
    overrides: dict[str, str] = Field(default_factory=dict, description="What --set gave.")
    left_out: list[str] = Field(
        default_factory=list, description="The suite's cases that this shard did not plan."
    )
    unaffected: list[str] = Field(
        default_factory=list,
        description="Cases that were left out since the change cannot affect them.",
    )
    nodes: dict[str, Environment] = Field(
        default_factory=dict, description="Where it ran on several, each by its name."
    )
    spent: dict[Purpose, float] = Field(default_factory=dict, description="The job's seconds.")
    benchmark_column: str = Field("", description="The table column that named the benchmarks.")
    environment: Environment = Field(default_factory=Environment)


class LaunchRecord(Model):
    side: SideName = "head"
    start: int = Field(0, description="Launches with one number and side shared a server's start.")
    seconds: float = 0.0
    waited: float = Field(0.0, description="Seconds before it, as for its server and warm-up.")
    in_turns: bool = Field(False, description="It took turns with the other launch of its pair.")


class CaseRecord(Model):
    """How one planned case ended."""

    benchmark: str
    params: Params = Field(default_factory=dict)
    status: CaseStatus
    message: str = ""
    exit_status: int | None = None
    log: str = Field("", description="The last launch's log, from the run file's folder.")
    log_tail: str = ""
    warnings: list[str] = Field(default_factory=list)
    base_failure: str = Field("", description="Why the base could not run it.")
    order: list[LaunchRecord] = Field(default_factory=list, description="Its launches, in order.")
    launches: list[GpuEvidence] = Field(
        default_factory=list, description="The state of the leased GPUs in each launch."
    )
    base_launches: list[GpuEvidence] = Field(
        default_factory=list, description="The same, for the base of a paired run."
    )
    explanation: Explanation | None = Field(None, description="What its profiles showed.")
    outputs: list[OutputFinding] = Field(default_factory=list)
    capacity: CapacityRecord | None = None
    shard: str = ""

    @property
    def name(self) -> str:
        return case_name(self.benchmark, self.params)

    @property
    def failed(self) -> bool:
        return self.status not in ("ok", "skipped")

    @property
    def problem(self) -> str:
        return f"{self.name}: {self.message or self.status}"


class RunHeader(Model):
    """Which run this is, and what it measured."""

    run_id: Id | None = None
    run_date: Moment | None = None
    commit_sha: str | None = None
    branch: str | None = None
    subject: str = Field("", description="The first line of the commit's message.")
    dirty: bool = Field(False, description="Whether tracked files differed from the commit.")
    pr: PullRequest | None = None
    repository_url: str = Field("", description="Where its commits can be seen.")

    @property
    def is_local(self) -> bool:
        return (self.run_id or "").startswith(LOCAL_RUN_PREFIX)

    @property
    def short_sha(self) -> str:
        return (self.commit_sha or "")[:7]

    def header_fields(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in RunHeader.model_fields}


class Run(RunHeader):
    """One or more shards of one workflow run."""

    schema_version: Literal[1] = 1
    results: list[Result]
    cases: list[CaseRecord] = Field(default_factory=list)
    shards: list[Shard] = Field(default_factory=list)
    expected: int | list[str] | None = Field(
        None, description="How many shards, or which, `merge --expect` asked for."
    )
    rejected: list[str] = Field(
        default_factory=list, description="Why `merge` left out files that it was given."
    )
    merged_by: str = Field("", description="The job that merged its shards.")
    checks: list[Check] = Field(default_factory=list)
    earlier_proofs: list[Result] = Field(
        default_factory=list, description="Regressions that a shard's earlier attempt proved."
    )

    @model_validator(mode="after")
    def _place_in_shards(self) -> "Run":
        members: list[Result | CaseRecord] = [*self.results, *self.cases]
        if members and not self.shards:
            self.shards = [Shard(name=self.content_name())]
        names = {shard.name for shard in self.shards}
        if len(names) < len(self.shards):
            raise ValueError("two entries of `shards` have one name")
        for member in members:
            if len(names) == 1:
                member.shard = self.shards[0].name
            elif member.shard not in names:
                raise ValueError(f"'{member.name}' must name one of `shards` as its `shard`")
        return self

    def content_name(self) -> str:
        """The name of a shard that has none of its own."""
        results = [(result.key, result.values) for result in self.results]
        return f"file-{digest([results, [(case.name, case.status) for case in self.cases]])}"

    def renamed(self, shard_name: str) -> "Run":
        """This one-shard run with the shard under another name."""
        shard = self.shards[0].model_copy(update={"name": shard_name})
        return Run(**(dict(self) | {"shards": [shard], "checks": []}))

    def unpaired(self) -> "Run":
        """This run as if only head had been measured."""
        results = [r.model_copy(update={"base_values": [], "paired": None}) for r in self.results]
        shards = [shard.model_copy(update={"pairing": None}) for shard in self.shards]
        cases = [case.model_copy(update={"outputs": []}) for case in self.cases]
        own = {"results": results, "shards": shards, "cases": cases, "earlier_proofs": []}
        return self.model_copy(update=own)

    @property
    def failed_cases(self) -> list[CaseRecord]:
        return [case for case in self.cases if case.failed]

    @property
    def outputs(self) -> list[OutputFinding]:
        return [output for case in self.cases for output in case.outputs]

    @property
    def left_out(self) -> set[str]:
        """The suite's cases that no shard planned."""
        names = {name for shard in self.shards for name in shard.left_out}
        return names.difference(case.name for case in self.cases)

    @property
    def is_wholly_paired(self) -> bool:
        """Whether history could add nothing to its verdict."""
        is_paired = bool(self.shards) and all(shard.pairing for shard in self.shards)
        failures = {name for s in self.shards if s.pairing for name in s.pairing.base_failures}
        paired = {r.case for r in self.results if r.base_values or r.paired} | failures
        return is_paired and all(
            r.case in paired and (r.paired or r.unit != RATIO) for r in self.results
        )

    @property
    def warnings(self) -> list[str]:
        """Each warning once, with the names that it is about."""
        names: dict[str, dict[str, None]] = defaultdict(dict)
        for case in self.cases:
            skipped = [f"skipped: {case.message or 'no reason given'}"] * (case.status == "skipped")
            for warning in (*skipped, *case.warnings):
                names[warning][case.name] = None
        for result in self.results:
            if result.disturbed:
                names[_disturbance(result)][result.case or result.name] = None
            for warning in result.warnings:
                names[warning][result.label] = None
        return [f"{abridge(about, 3)}: {warning}" for warning, about in names.items()]

    @property
    def missing_shards(self) -> list[str]:
        """The shards that were planned or expected and did not arrive."""
        missing = _gaps([shard.split for shard in self.shards if shard.split])
        if isinstance(self.expected, list):
            names = {shard.name for shard in self.shards}
            missing += [f"shard '{name}'" for name in self.expected if name not in names]
        elif self.expected and (unnamed := self.expected - len(self.shards) - len(missing)) > 0:
            missing.append(f"{unnamed} of the {self.expected} expected shards")
        return missing

    @property
    def shortfalls(self) -> list[str]:
        """One sentence for each shard that is missing or was rejected."""
        missing = [f"{shard} did not arrive" for shard in self.missing_shards]
        return [*(missing or _undealt(self.shards)), *self.rejected]

    @property
    def problems(self) -> list[str]:
        return [*self.shortfalls, *(case.problem for case in self.failed_cases)]

    def split_into_shards(self) -> list["Run"]:
        results, cases = defaultdict(list), defaultdict(list)
        for result in self.results:
            results[result.shard].append(result)
        for case in self.cases:
            cases[case.shard].append(case)
        return [
            Run(**self.header_fields(), shards=[s], results=results[s.name], cases=cases[s.name])
            for s in self.shards
        ]

    def to_json(self) -> str:
        """The run file: a line for each result. Optional fields are left out where empty."""
        content = self.model_dump(mode="json", exclude_defaults=True)
        content["results"] = [
            {**{name: getattr(result, name) for name in _ALWAYS_IN_A_RESULT}, **dumped}
            for result, dumped in zip(self.results, content["results"], strict=True)
        ]
        content = {"schema_version": SCHEMA_VERSION, **dict.fromkeys(_ALWAYS_IN_A_RUN), **content}
        fields = (f'  "{name}": {_json_field(value)}' for name, value in content.items())
        return "{\n" + ",\n".join(fields) + "\n}\n"


_ALWAYS_IN_A_RUN = ("run_id", "run_date", "commit_sha", "branch", "results")
_ALWAYS_IN_A_RESULT = ("benchmark", "params", "metric", "testbed", "unit", "better")


def _disturbance(result: Result) -> str:
    share = f"{len(result.disturbed)} of {counted(len(result.values), 'launch')}"
    fate = "kept, and no proof of a change" if result.disturbance else "left out of the value"
    return f"{share} disturbed by {next(iter(result.disturbed.values()))}: {fate}"


def _json_field(value: object) -> str:
    if isinstance(value, list) and value:
        rows = ",\n".join(f"    {json.dumps(item, ensure_ascii=False)}" for item in value)
        return f"[\n{rows}\n  ]"
    return json.dumps(value, ensure_ascii=False)


def _gaps(splits: list[Split]) -> list[str]:
    """The missing shards. A plan may run on several runners, so each index is due equally often."""
    arrivals: dict[tuple[str, int], Counter[int]] = defaultdict(Counter)
    for split in splits:
        arrivals[split.plan, split.count][split.index] += 1
    return [
        f"shard {index}/{count} of {plan}"
        for (plan, count), arrived in arrivals.items()
        for index in range(1, count + 1)
        for _ in range(max(arrived.values()) - arrived[index])
    ]


def _undealt(shards: list[Shard]) -> Iterator[str]:
    """Shards that saw different histories may each have left a case to another."""
    left: dict[tuple[str, int, int], set[str]] = {}
    for shard in shards:
        if (split := shard.split) and split.unselected is not None:
            own = set(shard.left_out) - set(shard.unaffected)
            key = split.plan, split.count, split.unselected
            left[key] = own & left.get(key, own)
    for (plan, _, unselected), names in left.items():
        if (count := len(names) - unselected) > 0:
            yield (
                f"the shards of {plan} split the cases differently, and left {count:,} out. Give "
                "them all the same history, and run them all again"
            )

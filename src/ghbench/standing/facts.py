"""A check with the shards that it was about."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from ghbench.model.check import Check, Said
from ghbench.model.result import DEFAULT_TESTBED, Result
from ghbench.model.run import Run, RunHeader, Shard

# A suite as one job calls it: its name, its file and the options that change what is measured.
Scope = tuple[str, str, tuple[str, ...]]


class Place(NamedTuple):
    """Where a shard ran which suite."""

    scope: Scope
    testbeds: frozenset[str]
    name: str

    def meets(self, other: "Place") -> bool:
        if self.scope != other.scope:
            return False
        if self.testbeds and other.testbeds:
            return bool(self.testbeds & other.testbeds)
        # It never reached a machine, or is of a release that stored no testbed. Its name may tell.
        known, unknown = (self, other) if self.testbeds else (other, self)
        return self.name == other.name or not known.testbeds.isdisjoint(unknown.name.split())


@dataclass(frozen=True, eq=False)
class Part:
    """One shard of a check."""

    run: Run
    verdicts: Mapping[int, Said]

    @property
    def shard(self) -> Shard:
        return self.run.shards[0]

    @cached_property
    def place(self) -> Place:
        shard, testbeds = self.shard, {result.testbed for result in self.run.results}
        testbeds |= {shard.testbed} - {"", DEFAULT_TESTBED}
        scope = shard.suite, shard.source, tuple(shard.arguments)
        return Place(scope, frozenset(testbeds), shard.name)

    @cached_property
    def endings(self) -> dict[str, str]:
        """How each case and each benchmark that it ran has ended."""
        names = (name for result in self.run.results for name in (result.case, result.name))
        return dict.fromkeys(filter(None, names), "ok") | {c.name: c.status for c in self.run.cases}

    def results(self) -> Iterator[tuple[Result, Said | None]]:
        return ((each, self.verdicts.get(row)) for row, each in enumerate(self.run.results))


@dataclass(frozen=True, eq=False)
class Fact:
    check: Check
    header: RunHeader
    parts: list[Part]

    @cached_property
    def run(self) -> Run:
        return Run(
            **self.header.header_fields(),
            shards=[part.shard for part in self.parts],
            results=[result for part in self.parts for result in part.run.results],
            cases=[case for part in self.parts for case in part.run.cases],
        )

    @cached_property
    def left_out(self) -> set[str]:
        """The cases of its suites that none of its shards ran."""
        names = {name for part in self.parts for name in part.shard.left_out}
        return names.difference(*(part.endings for part in self.parts))

    @property
    def commit(self) -> str:
        """The commit as people know it. A run without one stands alone."""
        pr = self.header.pr
        return ((pr and pr.head_sha) or self.header.commit_sha or "")[:7] or f"{self.header.run_id}"

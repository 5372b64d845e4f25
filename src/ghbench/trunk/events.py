"""What happened in trunk: the steps of all series, grouped by the commits that they lie between."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from ghbench.model.environments import machine_differences, redefinitions
from ghbench.model.timeline import Timeline, Track
from ghbench.trunk.leads import Lead
from ghbench.trunk.paired_moves import Moves, paired_moves
from ghbench.trunk.step_groups import Grouping, commit_ranks
from ghbench.trunk.step_notes import apply_notes
from ghbench.trunk.steps import Step as Step
from ghbench.trunk.steps import find_steps
from ghbench.trunk.steps import verdict_of as verdict_of


@dataclass
class Event:
    """Steps that happened together, after the trunk run `before` and no later than `after`.

    Where testbeds or suites run in turn, the two runs may be of different ones.
    """

    before: int
    after: int
    steps: list[Step] = field(default_factory=list)  # the worst first
    also_changed: list[str] = field(default_factory=list)

    @property
    def is_provisional(self) -> bool:
        return all(step.is_provisional for step in self.steps)

    @property
    def acceptances(self) -> Counter[str]:
        """How many of its steps were accepted for each reason."""
        return Counter(step.accepted for step in self.steps if step.accepted)


def worst_first(step: Step, track: Track) -> tuple[bool, bool, bool, bool, bool, float]:
    """A key to sort by: what nobody accepted, regressions, gated ones, unexplained ones, size."""
    is_worse, is_gated = verdict_of(step, track) == "regressed", track.series.gate
    return (
        bool(step.accepted),
        not is_worse,
        not is_gated,
        not step.is_open,
        step.is_provisional,
        -step.size,
    )


def has_several_testbeds(timeline: Timeline) -> bool:
    return len({series.testbed for series in timeline.series}) > 1


def find_events(timeline: Timeline) -> list[Event]:
    """Trunk's events, newest first."""
    paired, ranks = paired_moves(timeline), commit_ranks(timeline)
    steps = find_steps(timeline, paired)
    apply_notes(timeline, steps, ranks)
    for step in steps:
        runs, places = timeline.tracks[step.series].runs, step.places()
        step.between = int(runs[min(places) - 1]), int(runs[max(places)])
    events = [Event(*group) for group in Grouping(timeline, ranks).groups(steps)]
    names_testbeds = has_several_testbeds(timeline)
    for event in events:
        event.steps.sort(key=lambda step: worst_first(step, timeline.tracks[step.series]))
        event.also_changed = list(_also_changed(timeline, event, paired, names_testbeds))
    return sorted(events, key=lambda event: (event.after, event.before), reverse=True)


def lead_of(timeline: Timeline, event: Event) -> Lead | None:
    """What to bisect for an event: its worst step that nothing explains yet.

    The range is the step's own, since the others that narrow the event may have another cause.
    """
    for step in (step for step in event.steps if step.is_open):
        good, bad = (timeline.trunk[run].header.commit_sha for run in step.between)
        if good and bad and good != bad:
            track = timeline.tracks[step.series]
            shards = timeline.trunk[track.runs[-1]].shards  # a bisection takes today's suite
            arguments = next(rows.arguments for rows in shards if step.series in rows.series)
            return Lead(good, bad, track.series, step.change, [*arguments, *timeline.store])
    return None


def _also_changed(
    timeline: Timeline, event: Event, paired: Moves, names_testbeds: bool
) -> Iterator[str]:
    steps: dict[str, list[Step]] = defaultdict(list)
    for step in event.steps:
        steps[timeline.series[step.series].testbed].append(step)
    testbeds: dict[str, dict[str, None]] = defaultdict(dict)
    for testbed, own in sorted(steps.items()):
        for change in _changes_on_a_testbed(timeline, own, paired):
            testbeds[change][testbed] = None
    for change, names in testbeds.items():
        yield f"on {' and '.join(names)}, {change}" if names_testbeds else change


def _changes_on_a_testbed(timeline: Timeline, steps: list[Step], paired: Moves) -> Iterator[str]:
    sized = [(s.size, paired.get((s.series, place))) for s in steps for place in s.places()]
    if all(move and abs(math.log1p(move.change)) < size / 2 for size, move in sized):
        yield "the runner's own speed: a paired run of this commit found less than half the change"
    cases: dict[tuple[int, int], dict[str, None]] = defaultdict(dict)
    for step in steps:
        track = timeline.tracks[step.series]
        cases[step.environments(track)][track.series.case] = None
    for numbers, own in cases.items():
        old, new = map(timeline.environments.get, numbers)
        if old and new:
            yield from (*machine_differences(old, new), *redefinitions(old, new, own))

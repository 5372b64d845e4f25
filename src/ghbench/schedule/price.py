"""What a paired run will cost, in launches, server starts and time."""

import statistics
from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

from ghbench.model.noise import Experience
from ghbench.schedule.launches import FEWEST_LAUNCHES
from ghbench.stats.estimates import FIRST_LOOK
from ghbench.suite.cases import Case
from ghbench.suite.plan import launch_budget
from ghbench.suite.selection import bundles
from ghbench.suite.sharing import by_server

_CLEAN_LAUNCHES = {0: 4, 0.2: 4, 0.4: 6, 0.6: 11, 1: 19, 2: 21, 4: 34}  # by noise over margin


class Price(NamedTuple):
    launches: int  # with the warm-ups
    starts: int
    seconds: float | None  # None where a case has never been timed


def price(cases: list[Case], measured: Mapping[str, int], known: Experience) -> Price:
    """The price of so many measured launches of each case, on both sides together."""
    launches, starts, seconds = 0, 0, 0.0
    for served in (own for bundle in bundles(cases) for own in by_server(bundle)):
        server, counts = served[0].settings.server, [measured[case.name] for case in served]
        own = 0 if not server else sum(counts) if server.restart else max(counts)
        for case, count in zip(served, counts, strict=True):
            each = count + case.settings.warmup * (count if server else 2)
            launches, seconds = launches + each, seconds + each * known.seconds.get(case.name, 0)
        waits = (
            known.start_seconds.get(c.name, 0) - c.settings.warmup * known.seconds.get(c.name, 0)
            for c in served
        )
        starts, seconds = starts + own, seconds + own * max(0, *waits)
    return Price(launches, starts, seconds if all(c.name in known.seconds for c in cases) else None)


def least_and_most(
    cases: list[Case], max_rounds: int | None, known: Experience
) -> tuple[dict[str, int], dict[str, int]]:
    """The measured launches of each case, if all is quiet and if nothing can be decided."""
    most, recorded = launch_budget(max_rounds), {each.case for each in known.series}
    recorded -= {case.name for case in cases if case.settings.takes_turns}
    least = {
        c.name: min(FEWEST_LAUNCHES if c.name in recorded else FIRST_LOOK, most) for c in cases
    }
    alone = {case.name: 2 * case.settings.takes_turns for case in cases}
    return {name: least[name] + n for name, n in alone.items()}, {
        name: most + n for name, n in alone.items()
    }


def expected_seconds(
    cases: list[Case], known: Experience, margin: float | None
) -> dict[str, float]:
    """What each case adds to a clean run, paired if there is a `margin`. Empty if none is known."""
    noises: dict[str, float] = {}
    for each in (each for each in known.series if each.gate and each.better):
        noises[each.case] = max(each.noise, noises.get(each.case, 0))
    launches = {
        c.name: _clean_launches(noises.get(c.name), margin) if margin else c.settings.repeat
        for c in cases
    }
    seconds = {}
    for served in by_server([case for case in cases if case.name in known.seconds]):
        server, counts = served[0].settings.server, [launches[case.name] for case in served]
        starts = sum(counts) if server and server.restart else max(counts) if margin else 1
        start = max(known.start_seconds[case.name] for case in served) * starts / len(served)
        for case, count in zip(served, counts, strict=True):
            warm_ups = 0 if server else case.settings.warmup * (2 if margin else 1)
            seconds[case.name] = (count + warm_ups) * known.seconds[case.name] + start * bool(
                server
            )
    usual = statistics.median(seconds.values()) if seconds else None
    return {case.name: seconds.get(case.name, usual) for case in cases} if usual else {}


def _clean_launches(noise: float | None, margin: float) -> float:
    """About the mean in simulation."""
    if noise is None:
        return FIRST_LOOK
    known, ratio = _CLEAN_LAUNCHES.items(), noise / margin
    for (low, fewer), (high, more) in pairwise(known):
        if ratio < high:
            return fewer + (more - fewer) * (ratio - low) / (high - low)
    return _CLEAN_LAUNCHES[max(_CLEAN_LAUNCHES)]

"""What a calibration found, and what the product's own schedule would make of that noise."""

import itertools
import math
import random
import statistics
from collections.abc import Iterator, Sequence

from pydantic import Field

from ghbench.model.base import Model
from ghbench.model.noise import Experience, SeriesNoise, launch_times
from ghbench.model.result import Result
from ghbench.model.run import Run, SideName
from ghbench.schedule.price import price
from ghbench.schedule.simulation import simulate
from ghbench.stats.estimates import squares
from ghbench.stats.noise import Kind, detectable, kind_of, local_noise
from ghbench.stats.verdict import error_share
from ghbench.suite.cases import Case
from ghbench.suite.plan import USUAL_BUDGET, PairedRun

SLOW = 0.2  # what a slow pull request adds to one series
_LEAST_LAUNCHES, _MOST_SERIES, _SIMULATED_SERIES = 3, 10, 100


class Calibrated(SeriesNoise):
    kind: Kind
    detectable: float = Field(description="The smallest slowdown that a paired run can prove.")
    values: list[float] = Field(description="In the order of the launches.")


class Cost(Model):
    launches: int
    starts: int
    minutes: float | None


class CaseForecast(Model):
    case: str
    clean: Cost
    slow: Cost


class Forecast(Model):
    series: list[Calibrated]
    cases: list[CaseForecast]
    margin: float
    unmeasured: list[str] = Field(description="Series with too few values above zero.")

    def experience(self, run: Run) -> Experience:
        noises = [SeriesNoise(**each.series_fields(), noise=each.noise) for each in self.series]
        return launch_times(run.cases).model_copy(update={"series": noises})


def forecast(run: Run, cases: list[Case], margin: float) -> Forecast:
    found = Forecast(series=[], cases=[], margin=margin, unmeasured=[])
    for case in cases:
        gated = [result for result in run.results if result.case == case.name and result.gate]
        share, own = error_share(len(cases), len(gated)), []
        for result in gated:
            if len(values := _values(result)) < _LEAST_LAUNCHES or min(values) <= 0:
                found.unmeasured.append(result.label)
            else:
                own.append(_calibrated(result, values, share))
        found.series += own
        if judged := [each for each in own if each.better]:
            costs = (
                _cost(
                    case,
                    _launches(judged, len(cases), margin, slowdown, case.settings.takes_turns),
                    run,
                )
                for slowdown in (0, SLOW)
            )
            found.cases.append(CaseForecast(case=case.name, clean=next(costs), slow=next(costs)))
    return found


def _values(result: Result) -> list[float]:
    return result.clean_values or result.values


def _calibrated(result: Result, values: list[float], share: float) -> Calibrated:
    logs = list(map(math.log, values))
    kind, noise = kind_of(logs), math.sqrt(squares(logs) / (len(logs) - 1))
    felt = min(noise, 1.5 * local_noise(logs)) if kind == "drift" else noise  # pairs cancel a drift
    size = detectable(felt, share, USUAL_BUDGET)
    return Calibrated(
        **result.series_fields(), noise=noise, kind=kind, detectable=size, values=values
    )


def _cost(case: Case, launches: int, run: Run) -> Cost:
    found = price([case], {case.name: launches}, launch_times(run.cases))
    minutes = None if found.seconds is None else found.seconds / 60
    return Cost(launches=found.launches, starts=found.starts, minutes=minutes)


def _launches(
    series: Sequence[Calibrated], cases: int, margin: float, slowdown: float, takes_turns: bool
) -> int:
    """The mean launches of simulated runs. The noisiest series stand for all, as they end last."""
    noisiest = sorted(series, key=lambda each: -each.noise)[:_MOST_SERIES]
    paired = PairedRun(cases=round(cases * len(series) / len(noisiest)), margin=margin)
    dice, slowed = random.Random(0), len(noisiest) // 2

    def once() -> int:
        replays = [_replay(each, dice) for each in noisiest]

        def draw(case: str, side: SideName) -> dict[str, float]:
            factor = {slowed: 1 + slowdown} if side == "head" else {}
            return {str(n): next(own) * factor.get(n, 1) for n, own in enumerate(replays)}

        return len(simulate(draw, paired, dice, takes_turns).launches)

    return round(
        statistics.fmean(once() for _ in range(min(_SIMULATED_SERIES // len(noisiest), 30)))
    )


def _replay(series: Calibrated, dice: random.Random) -> Iterator[float]:
    """Its launches, forth and back from any place, blurred so that no value comes twice."""
    blur = local_noise(list(map(math.log, series.values))) / 10
    cycle = itertools.cycle([*series.values, *series.values[-2:0:-1]])
    for value in itertools.islice(cycle, dice.randrange(2 * len(series.values)), None):
        yield value * math.exp(dice.gauss(0, blur))

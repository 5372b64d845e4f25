"""What a calibration makes of launches whose noise is known."""

import math
import random

import noises
import pytest
from suites import cases
from support import result, run

from ghbench.model.evidence import GpuEvidence
from ghbench.model.noise import Experience
from ghbench.model.run import CaseRecord, LaunchRecord
from ghbench.report import markdown
from ghbench.report.calibration import calibration_report
from ghbench.schedule.forecast import forecast
from ghbench.schedule.price import price
from ghbench.schedule.simulation import simulate
from ghbench.stats.noise import detectable, kind_of
from ghbench.suite.plan import PairedRun

SERVED = "benchmarks: {a: {run: x, warmup: 1, server: 'y {{ port }}', matrix: {n: [1, 2]}}}"


def warming(dice):
    steps = iter(range(1000))
    return lambda side: 0.003 * next(steps) + dice.gauss(0, 0.01)


def one_spike(dice):
    steps = iter(range(1000))
    return lambda side: 0.3 * (next(steps) % 20 == 7) + dice.gauss(0, 0.01)


@pytest.mark.parametrize(
    ("noise", "kind"),
    [
        (noises.normal(0.03), "steady"),
        (noises.two_levels(), "two levels"),
        (one_spike, "spikes"),
        (warming, "drift"),
    ],
)
def test_kinds_of_noise_are_told_apart(noise, kind):
    draws = (noise(random.Random(seed)) for seed in range(40))
    assert [kind_of([draw("head") for _ in range(30)]) for draw in draws].count(kind) >= 37


@pytest.mark.parametrize("noise", [0.01, 0.08])
def test_what_it_calls_detectable_is_caught(noise):
    size, dice = detectable(noise, 0.02, 80), random.Random(0)

    def draw(case, side):
        return {"a": (1 + size * (side == "head")) * math.exp(dice.gauss(0, noise))}

    logs = [simulate(draw, PairedRun(cases=1, margin=size / 2), dice) for _ in range(30)]
    assert sum(log.has_regressed for log in logs) >= 24


def test_cases_of_one_server_share_its_starts_and_warm_up_after_each():
    known = Experience(seconds={"a n=1": 10, "a n=2": 20}, start_seconds={"a n=1": 490})
    found = price(cases(SERVED), {"a n=1": 6, "a n=2": 8}, known)
    assert found == (28, 8, 12 * 10 + 16 * 20 + 8 * 480)
    assert price(cases(SERVED), {"a n=1": 6, "a n=2": 8}, Experience()).seconds is None


def test_the_cause_comes_from_the_gpus_telemetry():
    slow = [n % 3 == 0 for n in range(12)]
    evidence = [
        GpuEvidence(
            gpus=["0"], samples=9, min_clock_mhz=1400 if s else 1980, throttles=["heat"] * s
        )
        for s in slow
    ]
    order = [LaunchRecord(start=n, seconds=30) for n in range(12)]
    case = CaseRecord(benchmark="a", status="ok", launches=evidence, order=order)
    values = [1 + 0.2 * s + n / 1000 for n, s in enumerate(slow)]
    measured, planned = (
        run(result("a", values, case="a"), cases=[case]),
        cases("benchmarks: {a: {run: x}}"),
    )
    found = forecast(measured, planned, 0.05)
    assert found.series[0].kind == "two levels"
    assert found.cases[0].clean.minutes == found.cases[0].clean.launches / 2
    report = markdown.render(calibration_report(found, measured, planned))
    assert "between 1400 and 1980 MHz, held back by heat" in report

"""The report on a calibration: the noise, what a verdict will cost, and what would help."""

from collections.abc import Sequence

from ghbench.errors import abridge, counted
from ghbench.model.evidence import GpuEvidence
from ghbench.model.run import Run
from ghbench.model.units import format_duration
from ghbench.report.blocks import Block, Bullets, Heading, Paragraph, Table
from ghbench.report.results import identity_columns, problems, provenance, warnings_section
from ghbench.schedule.forecast import SLOW, Calibrated, Cost, Forecast
from ghbench.suite.cases import Case

_CLOCK_SPREAD, _WARMING = 0.03, 8  # a share, and °C
_TURNS = (
    "If the noise comes from the machine and not from the benchmark, add `turns: true`. It needs "
    "pytest-benchmark's fixture, or the step marked with ghbench.timed"
)
_BY_KIND = {
    "two levels": "Each process settles on one of two speeds. Fix what is chosen at its start: "
    "turn autotuning off, and pin it to cores and memory with `numactl`",
    "spikes": "Now and then something else takes the machine. Look for other jobs and for cron",
    "drift": "The machine's speed wanders. Give the runner a machine of its own, with fixed clocks",
    "steady": "Each launch differs by chance. Let it do more work, and leave its warm-up out",
}


def calibration_report(found: Forecast, run: Run, cases: Sequence[Case]) -> list[Block]:
    noisy = [each for each in found.series if each.noise > found.margin / 2]
    heading = f"{counted(len(found.series), 'series')} calibrated"
    heading += f", {len(noisy):,} too noisy for a quick verdict" if noisy else ""
    blocks: list[Block] = [Heading(heading, 2)]
    if where := provenance(run, found.series):
        blocks.append(Paragraph(where))
    blocks += problems(run.failed_cases, run.shortfalls)
    if found.series:
        blocks += [_noise_table(found), Paragraph(_what_the_table_means(found))]
    if found.cases:
        rows = [[each.case, _cost(each.clean), _cost(each.slow)] for each in found.cases]
        blocks += [
            Heading("What a pull request will cost"),
            Table(["case", "if it changes nothing", f"if it is {SLOW:.0%} slower"], rows),
        ]
    evidence = {case.name: case.launches for case in run.cases}
    advised: dict[str, list[str]] = {}
    for each in noisy:
        advised.setdefault(_advice(each, evidence.get(each.case, [])), []).append(each.name)
    if unhelped := [c.name for c in cases if _could_take_turns(c, noisy)]:
        advised[_TURNS] = unhelped
    if advised:
        lines = [f"{abridge(dict.fromkeys(names), 3)}: {text}." for text, names in advised.items()]
        blocks += [Heading("Likely causes and cures"), Bullets(lines)]
    lacking = f"{abridge(found.unmeasured, 3)}: too few values above zero to show the noise"
    return blocks + warnings_section([lacking] * bool(found.unmeasured) + run.warnings)


def _could_take_turns(case: Case, noisy: Sequence[Calibrated]) -> bool:
    settings = case.settings
    is_free = settings.runs_python and not (settings.turns or settings.server or settings.nodes)
    return is_free and any(each.case == case.name for each in noisy)


def _noise_table(found: Forecast) -> Table:
    series = sorted(found.series, key=lambda each: -each.noise)
    headings, identities = identity_columns(series)
    rows = [
        [*identity, str(len(s.values)), f"{s.noise:.1%}", s.kind, f"{s.detectable:.1%}"]
        for identity, s in zip(identities, series, strict=True)
    ]
    columns = ["launches", "noise", "kind", "can prove"]
    return Table([*headings, *columns], rows, ["launches", "noise", "can prove"])


def _what_the_table_means(found: Forecast) -> str:
    said = (
        "Noise is how far one launch usually is from the mean, and steady noise has no pattern. "
        "The last column is the smallest slowdown that a paired run can prove."
    )
    if min(each.detectable for each in found.series) > 2 * found.margin:
        return f"{said} A smaller one will be inconclusive, after the launches below."
    return (
        f"{said} To catch one so small, set --margin to half of it: a run now stops once it has "
        f"ruled out {100 * found.margin:g}%."
    )


def _cost(cost: Cost) -> str:
    starts = counted(cost.starts, "server start") if cost.starts else ""
    time = "" if cost.minutes is None else format_duration(60 * cost.minutes)
    return ", ".join(filter(None, [counted(cost.launches, "launch"), starts, time]))


def _advice(series: Calibrated, launches: Sequence[GpuEvidence]) -> str:
    """The cause that the GPU's telemetry shows, or else the usual one for this kind of noise."""
    if disturbance := next((each.disturbance for each in launches if each.disturbance), ""):
        return f"Launches were disturbed by {disturbance}. Give the runner a quiet, cool GPU"
    clocks = [each.min_clock_mhz for each in launches if each.min_clock_mhz]
    heat = [each.max_temperature_c for each in launches if each.max_temperature_c]
    if clocks and max(clocks) > (1 + _CLOCK_SPREAD) * min(clocks):
        reasons = sorted({reason for each in launches for reason in each.throttles})
        why = f", held back by {' and '.join(reasons)}" if reasons else ""
        return (
            f"The GPU's clock fell to between {min(clocks):.0f} and {max(clocks):.0f} MHz{why}. "
            "Lock it at a speed that it can hold, as with `nvidia-smi --lock-gpu-clocks`"
        )
    if heat and series.kind == "drift" and heat[-1] - heat[0] >= _WARMING:
        return f"The GPU warmed from {heat[0]:.0f} to {heat[-1]:.0f} °C. Raise `warmup`"
    return _BY_KIND[series.kind]

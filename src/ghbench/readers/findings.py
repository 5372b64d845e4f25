"""Collects what a reader finds, and applies the rules that all formats share."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from statistics import median
from typing import Any, Literal

from ghbench.errors import BadInput
from ghbench.model.params import Params, canonical_params, case_name, params_key
from ghbench.model.result import DEFAULT_TESTBED, IN_DOUBT, Result, deviation
from ghbench.model.run import CaseRecord, CaseStatus, Run
from ghbench.model.units import Better, canonical_unit, convert, infer_direction
from ghbench.readers.digits import Rounded, step_of, written
from ghbench.readers.identity import is_secret, public
from ghbench.readers.reductions import CENTRAL, REDUCERS, chosen
from ghbench.readers.source import ReadOptions

Repeats = Literal["launches", "samples"]

ABSENT = {"", "-", "–", "—", "n/a", "na", "#n/a", "nan", "-nan", "null", "none", "inf", "-inf"}
ABSENT |= {"+inf", "infinity", "-infinity"}
# pytest-benchmark can hold a million samples of a fast function, and a run file is for reading.
MAX_SAMPLES = 1000
_NEGLIGIBLE_ROUNDING = 0.001

_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]{6,}(?=>)")


def number(raw: object) -> float | None:
    """A finite number, or None where the tool wrote NaN, null or N/A. Never 0 in their place."""
    if raw is None or (isinstance(raw, str) and raw.strip().lower() in ABSENT):
        return None
    try:
        if isinstance(raw, bool) or not isinstance(raw, int | float | str):
            raise ValueError
        value = raw if isinstance(raw, float) else written(str(raw))
    except (ValueError, OverflowError):
        raise BadInput(f"expected a number, found {raw!r:.60}") from None
    return value if math.isfinite(value) else None


@dataclass
class _Found:
    fields: dict[str, Any]
    values: list[float] = field(default_factory=list)
    samples: list[float] = field(default_factory=list)
    spreads: list[float] = field(default_factory=list)
    work: dict[str, list[float]] = field(default_factory=dict)
    style: object = None  # what it shares with the values that were written in the same way
    absent: int = 0
    warnings: list[str] = field(default_factory=list)


class Findings:
    """What a reader has found. `repeats` says what a series that occurs twice stands for."""

    def __init__(self, options: ReadOptions, repeats: Repeats = "launches"):
        self._options = options
        self._repeats = repeats
        self._found: dict[object, _Found] = {}
        self._cases: dict[str, CaseRecord] = {}
        self._failed: set[tuple[str, str | None]] = set()
        self._addressed: dict[str, list[str]] = {}
        self._steps: dict[object, float] = {}

    @property
    def has_failures(self) -> bool:
        return bool(self._failed)

    def name(self, default: str) -> str:
        """The benchmark's name in a format that has none of its own."""
        return self._options.benchmark or default

    def add(
        self,
        benchmark: str,
        params: Mapping[str, object],
        metric: str,
        value: object,
        unit: str = "",
        *,
        better: Better | None = None,
        spread: object = None,
        samples: Iterable[object] = (),
        statistics: Mapping[str, object] | None = None,
        testbed: str | None = None,
        gate: bool = True,
        work: Mapping[str, float | None] | None = None,
        doubt: str = "",
        warning: str = "",
    ) -> None:
        """Adds a value. `reduce` chooses another from the tool's `statistics`, or its `samples`.

        A `doubt` about how to read it keeps the series out of the gate.
        """
        own_samples = [each for each in samples if isinstance(each, int | float)]
        if (wanted := self._options.reduce) and (statistics or own_samples):
            value = chosen(wanted, statistics or {}, own_samples)
            spread = spread if wanted in CENTRAL else None
        unit, factor = canonical_unit(unit or self._options.unit or "")
        own_params = canonical_params(params)
        key = (benchmark, params_key(own_params), metric, testbed)
        if (found := self._found.get(key)) is None:
            found = self._found[key] = _Found(
                {
                    "benchmark": public(self._lasting(benchmark)),
                    "params": _public(own_params),
                    "gate": gate and not doubt,
                    "metric": metric,
                    "testbed": testbed or DEFAULT_TESTBED,
                    "unit": unit,
                    "better": better or self._options.better or infer_direction(metric, unit),
                },
                warnings=list(filter(None, (doubt and f"{IN_DOUBT}{doubt}", warning))),
            )
        if (measured := number(value)) is None:
            found.absent += 1
            return
        if unit != found.fields["unit"]:
            raise BadInput(
                f"'{case_name(benchmark, own_params)} {metric}' occurs in "
                f"'{found.fields['unit']}' and in '{unit}'. Give each its own name"
            )
        found.values.append(convert(measured, factor))
        is_text, is_timed = isinstance(measured, Rounded), "s" in unit.split("/")
        # A count is exact, and so is a score in JSON.
        if is_timed or (is_text and not (factor == 1 and measured.is_integer())):
            # Writers drop trailing zeros, so the finest value of a metric speaks for the others.
            found.style = style = (metric, unit, factor.as_integer_ratio(), is_text)
            step = convert(step_of(measured), factor)
            self._steps[style] = min(step, self._steps.get(style, step))
        for name, amount in (work or {}).items():
            if amount is not None:
                found.work.setdefault(name, []).append(amount)
        found.samples += (convert(sample, factor) for sample in own_samples)
        if (deviation := number(spread)) is not None:
            found.spreads.append(convert(deviation, factor))

    def _lasting(self, name: str) -> str:
        """The name without the addresses of Python's objects. A number then tells twins apart."""
        if (short := _ADDRESS.sub("", name)) == name:
            return name
        twins = self._addressed.setdefault(short, [])
        twins += [name] * (name not in twins)
        return f"{short} #{twins.index(name) + 1}" if twins.index(name) else short

    def status(
        self,
        benchmark: str,
        params: Mapping[str, object],
        status: CaseStatus,
        message: str,
        testbed: str | None = None,
    ) -> None:
        """Records what the tool itself reports as failed or skipped, on all testbeds or on one."""
        case = CaseRecord(
            benchmark=public(benchmark),
            params=_public(canonical_params(params)),
            status=status,
            message=public(message[:500]),
        )
        if case.failed:
            self._failed.add((case.name, testbed))
        if case.name not in self._cases or (case.failed and not self._cases[case.name].failed):
            self._cases[case.name] = case

    def run(self, **header: Any) -> Run:
        results = [self._result(found) for found in self._found.values()]
        # A repeat that failed leaves the others of its case in doubt.
        if failed := self._failed:
            results = [
                r for r in results if failed.isdisjoint({(r.name, None), (r.name, r.testbed)})
            ]
        if len({result.key for result in results}) < len(results):
            raise BadInput("two of its names differ only in a secret or an e-mail address")
        return Run(results=results, cases=list(self._cases.values()), **header)

    def _result(self, found: _Found) -> Result:
        values, samples = found.values, found.samples
        spread = median(found.spreads) if found.spreads else None
        if self._repeats == "samples" and len(values) > 1:
            wanted = self._options.reduce
            spread = deviation(values) if wanted in CENTRAL else None
            values, samples = [REDUCERS[wanted or "median"](values)], values
        warnings = ["a value is absent (empty, NaN, infinite or null)"] if found.absent else []
        return Result(
            **found.fields,
            values=values,
            work=found.work,
            spread=spread,
            rounding=_rounding(self._steps.get(found.style, 0), values),
            samples=thin(samples),
            warnings=[*warnings, *found.warnings],
        )


def _rounding(step: float, values: list[float]) -> float:
    size = median(map(abs, values)) if values else math.inf
    share = step / max(size, step) if step else 0
    return round(share, 4) if share > _NEGLIGIBLE_ROUNDING else 0


def _public(params: Params) -> Params:
    kept = ((name, value) for name, value in params.items() if not is_secret(name))
    return {name: public(value) if isinstance(value, str) else value for name, value in kept}


def thin(samples: list[float]) -> list[float]:
    return samples[:: math.ceil(len(samples) / MAX_SAMPLES) or 1]

"""Collects what a reader finds, and applies the rules that all formats share."""

import math
import re
import statistics
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from ghbench.errors import BadInput
from ghbench.model.params import Params, canonical_params, case_name, params_key
from ghbench.model.result import DEFAULT_TESTBED, Result, deviation
from ghbench.model.run import CaseRecord, CaseStatus, Run
from ghbench.model.units import Better, canonical_unit, convert, infer_direction
from ghbench.readers.identity import is_secret, public
from ghbench.readers.source import ReadOptions

Repeats = Literal["launches", "samples"]

ABSENT = {"", "-", "–", "—", "n/a", "na", "#n/a", "nan", "-nan", "null", "none", "inf", "-inf"}
ABSENT |= {"+inf", "infinity", "-infinity"}
# pytest-benchmark can hold a million samples of a fast function, and a run file is for reading.
MAX_SAMPLES = 1000

_UNIT_SUFFIX = re.compile(r"(.+)_(ns|us|ms|s|sec|secs|seconds|bytes|[kmg]i?b)")


def number(raw: object) -> float | None:
    """A finite number, or None where the tool wrote NaN, null or N/A. Never 0 in their place."""
    if raw is None or (isinstance(raw, str) and raw.strip().lower() in ABSENT):
        return None
    try:
        if isinstance(raw, bool) or not isinstance(raw, int | float | str):
            raise ValueError
        value = float(raw)
    except (ValueError, OverflowError):
        raise BadInput(f"expected a number, found {raw!r:.60}") from None
    return value if math.isfinite(value) else None


def snake_case(label: str) -> str:
    return re.sub(r"[\W_]+", "_", label.lower()).strip("_")


def split_unit(name: str) -> tuple[str, str]:
    """A name's metric and unit: `ttft_ms` is `ttft` in `ms`, and `tokens_per_s` is a rate."""
    if rate := re.fullmatch(r"(?:.*_)?([a-z]+)_per_(?:s|sec|second)", name):
        return name, f"{rate[1]}/s"
    if match := _UNIT_SUFFIX.fullmatch(name):
        return match[1], match[2].upper() if match[2].endswith("b") else match[2]
    return name, ""


@dataclass
class _Found:
    fields: dict[str, Any]
    values: list[float] = field(default_factory=list)
    samples: list[float] = field(default_factory=list)
    spreads: list[float] = field(default_factory=list)
    work: dict[str, list[float]] = field(default_factory=dict)
    absent: int = 0


class Findings:
    """What a reader has found. `repeats` says what a series that occurs twice stands for."""

    def __init__(self, options: ReadOptions, repeats: Repeats = "launches"):
        self._options = options
        self._repeats = repeats
        self._found: dict[object, _Found] = {}
        self._cases: dict[str, CaseRecord] = {}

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
        testbed: str | None = None,
        gate: bool = True,
        work: Mapping[str, float | None] | None = None,
    ) -> None:
        unit, factor = canonical_unit(unit or self._options.unit or "")
        own_params = canonical_params(params)
        key = (benchmark, params_key(own_params), metric, testbed)
        if (found := self._found.get(key)) is None:
            found = self._found[key] = _Found(
                {
                    "benchmark": public(benchmark),
                    "params": _public(own_params),
                    "gate": gate,
                    "metric": metric,
                    "testbed": testbed or DEFAULT_TESTBED,
                    "unit": unit,
                    "better": better or self._options.better or infer_direction(metric, unit),
                }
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
        for name, amount in (work or {}).items():
            if amount is not None:
                found.work.setdefault(name, []).append(amount)
        found.samples += (convert(s, factor) for s in samples if isinstance(s, int | float))
        if (deviation := number(spread)) is not None:
            found.spreads.append(convert(deviation, factor))

    def status(
        self, benchmark: str, params: Mapping[str, object], status: CaseStatus, message: str
    ) -> None:
        """Records what the tool itself reports as failed or skipped."""
        case = CaseRecord(
            benchmark=public(benchmark),
            params=_public(canonical_params(params)),
            status=status,
            message=public(message[:500]),
        )
        self._cases.setdefault(case.name, case)

    def run(self, **header: Any) -> Run:
        results = [self._result(found) for found in self._found.values()]
        # A repeat that failed leaves the others of its case in doubt.
        failed = {name for name, case in self._cases.items() if case.failed}
        results = [r for r in results if r.name not in failed] if failed else results
        if len({result.key for result in results}) < len(results):
            raise BadInput("two of its names differ only in a secret or an e-mail address")
        return Run(results=results, cases=list(self._cases.values()), **header)

    def _result(self, found: _Found) -> Result:
        values, samples = found.values, found.samples
        spread = statistics.median(found.spreads) if found.spreads else None
        if self._repeats == "samples" and len(values) > 1:
            values, samples, spread = [statistics.median(values)], values, deviation(values)
        return Result(
            **found.fields,
            values=values,
            work=found.work,
            spread=spread,
            samples=thin(samples),
            warnings=["a value is absent (empty, NaN, infinite or null)"] if found.absent else [],
        )


def _public(params: Params) -> Params:
    kept = ((name, value) for name, value in params.items() if not is_secret(name))
    return {name: public(value) if isinstance(value, str) else value for name, value in kept}


def thin(samples: list[float]) -> list[float]:
    return samples[:: math.ceil(len(samples) / MAX_SAMPLES) or 1]

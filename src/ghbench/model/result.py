"""A result: one series' values in one shard."""

import math
import re
import statistics
from datetime import datetime
from typing import Any, NamedTuple

from pydantic import Field, FiniteFloat, field_validator, model_validator

from ghbench.model.base import Model
from ghbench.model.params import Params, case_name, params_key
from ghbench.model.units import Better, canonical_unit, convert
from ghbench.model.verdict import Finding

DEFAULT_TESTBED = "default"
IMPORTED = "(imported)"  # stands for the case of a result that came with another tool's history
IN_DOUBT = "not gated, since "  # starts the warning of a series that could be read in two ways
FIRST_TIME, STARTUP_TIME = START_METRICS = "first_time", "startup_time"
COMPLETED = "percent of steps that did not raise"  # the count of work that every step has
_AS_GOOD_AS_INFINITE = 1e100  # a minimum over no launches is often the largest float
_MODELS = {"nvidia": r"tesla|geforce|quadro|rtx|(gb|gh|[abhlv])\d", "amd": r"radeon|instinct|mi\d"}


def _is_measured(value: float) -> bool:
    return abs(value) < _AS_GOOD_AS_INFINITE


def deviation(samples: list[float]) -> float | None:
    """The sample standard deviation. `statistics.stdev` is exact, and 50 times as slow."""
    if len(samples) < 2:
        return None
    offsets = [sample - samples[0] for sample in samples]  # so that equal values give exactly 0
    mean = statistics.fmean(offsets)
    return math.hypot(*(offset - mean for offset in offsets)) / math.sqrt(len(samples) - 1)


def testbed_name(model: str, vendor: str = "") -> str:
    """A GPU model's testbed: `nvidia-h200` for `NVIDIA H200`, or `H200` from the vendor nvidia."""
    name = re.sub(r"[^a-z0-9.]+", "-", model.lower()).strip("-")
    if not vendor:
        vendor = next((v for v, pattern in _MODELS.items() if re.match(pattern, name)), "")
    return name if name.startswith(vendor) else f"{vendor}-{name}"


class SeriesKey(NamedTuple):
    suite: str
    benchmark: str
    params: tuple[tuple[str, str], ...]
    metric: str
    testbed: str


class Series(Model):
    """What is measured: the part of a result that stays the same from run to run."""

    suite: str = Field("", description="The suite's name, which keeps two suites apart.")
    benchmark: str = Field(min_length=1)
    params: Params = Field(default_factory=dict)
    metric: str = Field(min_length=1)
    testbed: str = Field(DEFAULT_TESTBED, description="The hardware class, such as nvidia-h200.")
    unit: str = Field("", description="Times are stored in s and sizes in B.")
    better: Better | None = Field(None, description="null is unknown: shown, never gated.")
    gate: bool = Field(True, description="false: it is shown, and never fails a job.")
    case: str = Field("", description="The case that launched it. No part of its identity.")
    statistic: str = Field("", description="Set where a release changed how a value is taken.")

    @property
    def key(self) -> SeriesKey:
        params = params_key(self.params)
        return SeriesKey(self.suite, self.benchmark, params, self.metric, self.testbed)

    @property
    def name(self) -> str:
        return case_name(self.benchmark, self.params)

    @property
    def label(self) -> str:
        return f"{self.name} {self.metric}"

    @property
    def scale(self) -> tuple[str, str]:
        """What two of its values must share in order to be compared."""
        return self.unit, self.statistic

    def series_fields(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in Series.model_fields}


class EarlierStep(Series):
    """A change for the worse in a series' history that has not been undone."""

    old: float
    new: float
    worst_before: float = Field(description="It is undone once the series is back at this value.")
    last_good: str | None = Field(description="The commit of the run before it.")
    first_bad: str | None
    date: datetime | None


class Rule(Model):
    """What the suite says a series must keep to."""

    exact: bool = Field(False, description="It is free of noise, so any change counts.")
    min: float | None = None
    max: float | None = None
    max_change: float | None = Field(
        None, description="The largest change for the worse, as a share."
    )


class Result(Series):
    values: list[float] = Field(description="One number per launch.")
    base_values: list[FiniteFloat] = Field(
        default_factory=list, description="In a paired run, the base's."
    )
    work: dict[str, list[float]] = Field(
        default_factory=dict, description="What each launch did, such as its requests or tokens."
    )
    paired: Finding | None = Field(None, description="What its paired run found.")
    rule: Rule | None = None
    disturbed: dict[int, str] = Field(
        default_factory=dict, description="Why a launch was disturbed, by its index in `values`."
    )
    spread: float | None = Field(None, description="The tool's own spread inside a launch.")
    rounding: float = Field(0, description="The share of a value that its last digit is worth.")
    samples: list[float] = Field(
        default_factory=list, description="The tool's own repeats inside a launch."
    )
    warnings: list[str] = Field(default_factory=list)
    shard: str = Field("", description="The name of the shard that holds it.")

    @field_validator("values", "samples", mode="before")
    @classmethod
    def _null_is_absent(cls, numbers: Any) -> Any:
        if not isinstance(numbers, list):
            return numbers
        if any(isinstance(number, bool) for number in numbers):
            raise ValueError("a value must be a number, not true or false")
        return [math.nan if number in (None, "N/A") else number for number in numbers]

    @model_validator(mode="after")
    def _make_canonical(self) -> "Result":
        unit, factor = canonical_unit(self.unit)
        if unit != self.unit or factor != 1:
            self.unit = unit
            self.values = [convert(value, factor) for value in self.values]
            self.base_values = [convert(value, factor) for value in self.base_values]
            self.samples = [convert(sample, factor) for sample in self.samples]
            self.spread = None if self.spread is None else convert(self.spread, factor)
        if not all(map(_is_measured, self.values)):
            self.values = list(filter(_is_measured, self.values))
            self.warnings = [*self.warnings, "a value is absent (NaN, infinite or null)"]
        if not all(map(math.isfinite, self.samples)):
            self.samples = list(filter(math.isfinite, self.samples))
        if self.spread is not None and not 0 <= self.spread < _AS_GOOD_AS_INFINITE:
            self.spread = None
        return self

    @property
    def is_gated(self) -> bool:
        """Whether it is gated, which takes a direction or a rule that limits any change."""
        limits_change = self.rule and (self.rule.exact or self.rule.max_change is not None)
        return self.gate and bool(self.better or limits_change)

    def is_measurement(self, value: float) -> bool:
        """Whether a value counts. A time of 0 or less is a broken timer, unless it is expected."""
        is_expected = self.rule and (self.rule.exact or self.rule.max == 0)
        return value > 0 or self.unit != "s" or bool(is_expected)

    @property
    def clean_values(self) -> list[float]:
        if not self.disturbed:
            return self.values
        return [value for index, value in enumerate(self.values) if index not in self.disturbed]

    @property
    def disturbance(self) -> str:
        """What disturbed the launches, if none of them was clean."""
        return "" if self.clean_values else next(iter(self.disturbed.values()), "")

    @property
    def value(self) -> float | None:
        """A paired run's mean. Otherwise the median of the clean launches, or else of all."""
        if self.paired and self.paired.is_of_means and self.paired.new is not None:
            return self.paired.new
        return statistics.median(self.clean_values or self.values) if self.values else None

    @property
    def deviation(self) -> float | None:
        """The noise between launches where there are several, else the tool's own spread."""
        values = self.clean_values or self.values
        return deviation(values) if len(values) > 1 else self.spread

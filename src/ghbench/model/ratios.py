"""`relative-to`: a case's results as multiples of its partner's."""

import math
from collections.abc import Iterator, Mapping, Sequence

from ghbench.model.params import ParamValue, params_key
from ghbench.model.result import Result
from ghbench.model.units import RATIO

CaseParams = Mapping[str, ParamValue]


def ratios(
    results: list[Result],
    params: CaseParams,
    partners: Sequence[Result],
    partner_params: CaseParams,
) -> Iterator[Result]:
    references = {_within_case(result, partner_params): result for result in partners}
    for result in results:
        reference = references.get(_within_case(result, params))
        if reference and reference.unit == result.unit and result.values and reference.value:
            yield Result(
                **result.series_fields() | {"metric": f"{result.metric}_ratio", "unit": RATIO},
                values=[value / reference.value for value in result.values],
                disturbed=result.disturbed | _all_disturbed(result, reference.disturbance),
                work=result.work,
                rounding=max(result.rounding, reference.rounding),
                spread=_spread(result, reference, reference.value),
            )


def _all_disturbed(result: Result, reason: str) -> dict[int, str]:
    return dict.fromkeys(range(len(result.values)), reason) if reason else {}


def _within_case(result: Result, case_params: CaseParams) -> object:
    own = {name: value for name, value in result.params.items() if name not in case_params}
    return result.benchmark, params_key(own), result.metric, result.testbed


def _spread(result: Result, reference: Result, divisor: float) -> float | None:
    """The ratio's spread: both sides' noise, propagated to the quotient."""
    if result.deviation is None and reference.deviation is None:
        return None
    ratio = (result.value or 0) / divisor
    return math.hypot(result.deviation or 0, ratio * (reference.deviation or 0)) / abs(divisor)

"""One vocabulary for the load generators of all engines, so that engines can share a chart."""

import math
import re
from collections.abc import Mapping

from ghbench.model.units import Better
from ghbench.readers.findings import Findings, number

_RATES = {
    "request_throughput": ("request_throughput", "req/s"),
    "request_goodput": ("request_goodput", "req/s"),
    "input_throughput": ("input_throughput", "tok/s"),
    "input_token_throughput": ("input_throughput", "tok/s"),
    "output_throughput": ("output_throughput", "tok/s"),
    "output_token_throughput": ("output_throughput", "tok/s"),
    "total_throughput": ("total_token_throughput", "tok/s"),
    "total_token_throughput": ("total_token_throughput", "tok/s"),
    "user_throughput": ("user_throughput", "tok/s"),
    **{
        f"{side}tput_per_gpu": (f"{side}tput_per_gpu", "tok/s")
        for side in ("", "input_", "output_")
    },
}
_TOKEN_COUNTS = {
    "total_input_tokens": "input_tokens",
    "total_output_tokens": "output_tokens",
    "total_generated_tokens": "output_tokens",
    "total_num_tokens": "tokens",
    "mean_input_tokens": "input_len",
    "mean_output_tokens": "output_len",
}
_ACCEPTANCE = ("accept_length", "acceptance_length", "avg_decoded_tokens_per_iter")
_NOT_ASKED_FOR = {("accept_length", None), ("accept_length", 0), ("request_goodput", None)}
_LATENCY = re.compile(
    r"(mean|median|p\d+(?:[._]\d+)?)_(ttft|tpot|itl|e2el|e2e_latency)(?:_(ns|us|ms|s))?"
)
# Two decimals leave a rate below this with an error of 5% or more.
_ROUNDED_AWAY = 0.1


def metric_named(key: str) -> tuple[str, str, Better] | None:
    """The name, unit and direction for an engine's key. None for a setting or a count.

    A latency has only the unit that its key ends in, since scripts rewrite these files.
    """
    if key in _RATES:
        return *_RATES[key], "higher"
    if key in _ACCEPTANCE:
        return "accept_length", "", "higher"
    if match := _LATENCY.fullmatch(key):
        statistic = re.sub(r"[._]0$", "", match[1]).replace(".", "_")
        return f"{statistic}_{match[2].replace('e2e_latency', 'e2el')}", match[3] or "", "lower"
    return None


def load_params(concurrency: object, request_rate: object) -> dict[str, object]:
    """The params of the load. No limit gives no param, however the engine spells it."""
    unlimited = (None, "", "inf", "Infinity", "None", "not set", math.inf)
    given = {"concurrency": concurrency, "request_rate": request_rate}
    return {name: _plain(value) for name, value in given.items() if value not in unlimited}


def _plain(value: object) -> object:
    return float(value) if isinstance(value, str) and re.fullmatch(r"\d+\.\d+", value) else value


def mean_length(tokens: object, requests: object) -> int | None:
    total, count = number(tokens), number(requests)
    return round(total / count) if total and count else None


def unrounded(rate: float | None, count: float | None, seconds: float | None) -> float | None:
    """A rate that was printed with two decimals, or worked out anew where those say too little."""
    is_coarse = rate is not None and rate < _ROUNDED_AWAY
    return count / seconds if is_coarse and count and seconds else rate


def add_serving(
    findings: Findings,
    benchmark: str,
    params: Mapping[str, object],
    measured: Mapping[str, object],
    completed: float | None,
    failed: float | None,
    *,
    testbed: str | None = None,
    is_timed: bool = False,
) -> None:
    """Adds a serving run's values, or only a status if requests failed, as those return quickly.

    A run that `is_timed` sends more requests to a faster server, so their count is not its work.
    """
    if failed or completed == 0:
        total = (failed or 0) + (completed or 0)
        reason = (
            f"{failed:.0f} of {total:.0f} requests failed" if failed else "no request succeeded"
        )
        findings.status(benchmark, params, "failed", reason, testbed)
        return
    work = {name: number(measured[key]) for key, name in _TOKEN_COUNTS.items() if key in measured}
    work = {"requests": None if is_timed else completed, **work}
    is_mute = work.get("output_tokens") == 0 and work.get("input_tokens")
    if (is_mute or work.get("output_len") == 0) and "mean_ttft_ms" in measured:
        findings.status(benchmark, params, "failed", "its requests returned no token", testbed)
        return
    for key, raw in measured.items():
        if not (named := metric_named(key)):
            continue
        metric, unit, better = named
        value = number(raw["mean"] if isinstance(raw, dict) else raw)
        if (metric, value) in _NOT_ASKED_FOR:
            continue
        # A client prints a latency of 0 where it had nothing to take it from.
        value = None if better == "lower" and value is not None and value <= 0 else value
        findings.add(
            benchmark, params, metric, value, unit, better=better, work=work, testbed=testbed
        )

"""One vocabulary for vLLM, sglang and TensorRT-LLM, so that engines can share a chart."""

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
}
_TOKEN_COUNTS = {
    "total_input_tokens": "input_tokens",
    "total_output_tokens": "output_tokens",
    "total_generated_tokens": "output_tokens",
    "total_num_tokens": "tokens",
}
_ACCEPTANCE = ("accept_length", "acceptance_length", "avg_decoded_tokens_per_iter")
_LATENCY = re.compile(
    r"(mean|median|p\d+(?:[._]\d+)?)_(ttft|tpot|itl|e2el|e2e_latency)(?:_(ns|us|ms|s))?"
)


def metric_named(key: str) -> tuple[str, str, Better] | None:
    """The name, unit and direction for an engine's key. None for a setting or a count."""
    if key in _RATES:
        return *_RATES[key], "higher"
    if key in _ACCEPTANCE:
        return "accept_length", "", "higher"
    if match := _LATENCY.fullmatch(key):
        statistic = re.sub(r"[._]0$", "", match[1]).replace(".", "_")
        return f"{statistic}_{match[2].replace('e2e_latency', 'e2el')}", match[3] or "ms", "lower"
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


def add_serving(
    findings: Findings,
    benchmark: str,
    params: Mapping[str, object],
    measured: Mapping[str, object],
    completed: float | None,
    failed: float | None,
) -> None:
    """Adds a serving run's values, or only a status if requests failed, as those return quickly."""
    if failed or completed == 0:
        total = (failed or 0) + (completed or 0)
        reason = (
            f"{failed:.0f} of {total:.0f} requests failed" if failed else "no request succeeded"
        )
        findings.status(benchmark, params, "failed", reason)
        return
    work = {name: number(measured[key]) for key, name in _TOKEN_COUNTS.items() if key in measured}
    work = {"requests": completed, **work}
    if work.get("output_tokens") == 0 and work.get("input_tokens") and "mean_ttft_ms" in measured:
        findings.status(benchmark, params, "failed", "its requests returned no token")
        return
    for key, raw in measured.items():
        if not (named := metric_named(key)):
            continue
        metric, unit, better = named
        value = number(raw)
        if value is None and metric in ("accept_length", "request_goodput"):
            continue  # null unless it was asked for
        # A client prints a latency of 0 where it had nothing to take it from.
        value = None if better == "lower" and value is not None and value <= 0 else value
        findings.add(benchmark, params, metric, value, unit, better=better, work=work)

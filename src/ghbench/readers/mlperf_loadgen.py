"""`mlperf_log_summary.txt` of MLPerf's LoadGen, which names neither the model nor the hardware."""

import re

from ghbench.errors import BadInput
from ghbench.model.run import Run
from ghbench.readers.declared import BY_ORDER, at, number_blocks, pick
from ghbench.readers.findings import Findings, number
from ghbench.readers.headings import snake_case
from ghbench.readers.reader import Reader
from ghbench.readers.serving import metric_named, unrounded
from ghbench.readers.source import Source

_BANNER = "MLPerf Results Summary"
_END = re.compile(r"No errors encountered|(\d+) ERRORS? encountered")
# `Scheduled samples per second` is the load that was offered, and no result.
_RATES = {
    "request_throughput": "samples_per_second | completed_samples_per_second"
    " | qps_w_o_loadgen_overhead",
    "output_throughput": "tokens_per_second | completed_tokens_per_second"
    " | tps_w_o_loadgen_overhead | tokens_per_second_inferred"
    " | completed_tokens_per_second_inferred",
}
_LATENCIES = {
    "e2el": "{}_latency_ns",
    "ttft": "{}_first_token_latency_ns",
    "tpot": "{0}_time_to_output_token_ns | {0}_time_per_output_token_ns",
}
_STATISTICS = {
    "mean": "mean",
    "median": "50_00_percentile",
    "p90": "90_00_percentile",
    "p99": "99_00_percentile",
}
_MEASURED = _RATES | {
    f"{statistic}_{name}_ns": path.format(label)
    for name, path in _LATENCIES.items()
    for statistic, label in _STATISTICS.items()
}
_WORK = ("samples_per_query", "min_query_count")


def read(source: Source) -> Run:
    findings = Findings(source.options)
    summaries = [_fields(text) for text in source.clean_text.split(_BANNER)[1:]]
    name, params = findings.name("mlperf"), [_params(fields) for fields in summaries]
    source.guesses += [BY_ORDER] * number_blocks(params, range(len(params)))
    for fields, own in zip(summaries, params, strict=True):
        if failure := _failure(fields):
            findings.status(name, own, "failed", failure)
            continue
        measured = pick(fields, _MEASURED)
        if rate := at(fields, "qps_w_o_loadgen_overhead"):
            mean = number(fields["mean_latency_ns"])
            measured["request_throughput"] = unrounded(number(rate), 1e9, mean)
        work = {key: number(fields.get(key)) for key in _WORK}
        for key, value in measured.items():
            if named := metric_named(key):
                findings.add(name, own, named[0], value, named[1], better=named[2], work=work)
    return findings.run()


def _fields(text: str) -> dict[str, str]:
    """The `label : value` lines. Of the latencies per query and per sample, the first count."""
    if not (end := _END.search(text)):
        raise BadInput(
            "a summary is cut off before its count of errors. Check that LoadGen ran to its end"
        )
    fields = {"errors": end[1] or ""}
    for line in text[: end.start()].splitlines():
        label, _, value = line.partition(":")
        fields.setdefault(snake_case(label), value.strip())
    return fields


def _params(fields: dict[str, str]) -> dict[str, object]:
    scenario, mode = (fields[key].replace(" ", "") for key in ("scenario", "mode"))
    # Elsewhere the target only sizes the run, and a search for the peak prints what it found.
    is_load = scenario == "Server" and mode != "FindPeakPerformance"
    return {
        "scenario": scenario,
        "mode": None if mode in ("Performance", "PerformanceOnly") else mode,
        "target_qps": number(fields["target_qps"]) if is_load else None,
    }


def _failure(fields: dict[str, str]) -> str:
    reasons = [f"errors in its detailed log: {fields['errors']}"] * bool(fields["errors"])
    if (result := fields["result_is"]) != "VALID":
        unmet = (key.removesuffix("_satisfied") for key, value in fields.items() if value == "NO")
        reasons.insert(0, f"its result is {result}. Not met: {', '.join(unmet).replace('_', ' ')}")
    return "; ".join(reasons)


READER = Reader("text", lambda source: _BANNER in source.text, read)

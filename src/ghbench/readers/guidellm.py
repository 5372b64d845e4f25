"""GuideLLM's JSON report, with one benchmark for each level of load."""

import re

from ghbench.errors import BadInput
from ghbench.model.run import Run
from ghbench.readers.declared import ServingFormat, at
from ghbench.readers.identity import model_name, settings_in
from ghbench.readers.reader import Reader
from ghbench.readers.source import Record, Source

_LATENCIES = {
    "ttft_ms": "time_to_first_token_ms",
    "tpot_ms": "inter_token_latency_ms",
    "e2el_s": "request_latency",
}
_STATISTICS = {"mean": "mean", "median": "median", "p99": "percentiles.p99"}
_MEANS = {
    "request_throughput": "requests_per_second",
    "input_throughput": "prompt_tokens_per_second",
    "output_throughput": "output_tokens_per_second",
    "total_token_throughput": "tokens_per_second",
    "mean_input_tokens": "prompt_token_count",
    "mean_output_tokens": "output_token_count",
}
_LOAD = ("concurrency", "request_rate", "step", "steps", "dataset", "input_len", "output_len")
_FORMAT = ServingFormat(
    model="config.backend.model | worker.backend_model",
    params={"strategy": "strategy.type_", **{name: name for name in _LOAD}},
    extras={"max_concurrency": "strategy.max_concurrency"},
    measured={
        **{name: f"metrics.{key}.successful.mean" for name, key in _MEANS.items()},
        **{
            f"{statistic}_{name}": f"metrics.{key}.successful.{place}"
            for name, key in _LATENCIES.items()
            for statistic, place in _STATISTICS.items()
        },
    },
    # The `incomplete` ones are those that a time limit cut short, in a good run too.
    completed="metrics.request_totals.successful | request_totals.successful",
    failed="metrics.request_totals.errored | request_totals.errored",
    failure="failure",
    time_limit="config.constraints.max_duration | config.constraints.max_seconds"
    " | args.max_duration",
)
# These profiles choose each load from what they have measured so far.
_SEARCHES = ("sweep", "goodput", "knee")
_CSV_HEADERS = ("Run Info,Run Info,", "Type,Run Id,Id,Name,")


def read(source: Source) -> Run:
    if not source.looks_like_json:
        raise BadInput("GuideLLM's CSV is not read. Give the JSON report that it writes beside it")
    records = [_with_load(one, report) for report in source.records for one in report["benchmarks"]]
    source.guesses.append(
        "its ITL has one value for each request, and is named `tpot` as in vLLM. "
        "Its own TPOT includes the first token, and is left out"
    )
    return _FORMAT.read(source, records)


def _with_load(benchmark: Record, report: Record) -> Record:
    config = benchmark.get("config") or benchmark["args"]
    strategy = config["strategy"]
    load = {"concurrency": strategy.get("streams"), "request_rate": strategy.get("rate")}
    if any(load.values()) and at(config, "profile.kind | profile.type_") in _SEARCHES:
        load = {"step": at(config, "run_index | strategy_index")}
        load["steps"] = at(config, "profile.sweep_size")
    elif strategy["type_"] == "throughput":
        load["concurrency"] = strategy.get("max_concurrency")
    if (status := at(benchmark, "run_stats.status")) not in (None, "success"):
        load["failure"] = f"it ended with the status '{status}'"
    data = at(benchmark, "request_loader.data") or at(report, "config.spec.data | args.data")
    return benchmark | load | _dataset(data) | {"strategy": strategy}


def _dataset(data: object) -> Record:
    """The lengths of synthetic prompts, or a data set's name. Either may be text or an object."""
    lengths = {
        name: int(found[1])
        for name, key in (("input_len", "prompt_tokens"), ("output_len", "output_tokens"))
        if (found := re.search(rf"\b{key}['\"]? ?[=:] ?['\"]?(\d+)", str(data)))
    }
    name = data if isinstance(data, str) else at(data, "0.source | 0.path | 0")
    return lengths or settings_in({"dataset": model_name(name) if isinstance(name, str) else None})


def _recognises(source: Source) -> bool:
    if not source.looks_like_json:
        return source.text.startswith(_CSV_HEADERS)
    return bool(at(source.records, "0.benchmarks.0.metrics.requests_per_second.successful"))


READER = Reader("both", _recognises, read)

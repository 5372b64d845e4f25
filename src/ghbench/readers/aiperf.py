"""AIPerf's and GenAI-Perf's exports: JSON, or CSV with one table below another."""

import csv
import re

from ghbench.errors import BadInput
from ghbench.model.params import canonical_value
from ghbench.model.run import Run
from ghbench.readers.cells import decimal_mark, quantity, to_float
from ghbench.readers.declared import ServingFormat, at, pick
from ghbench.readers.findings import number
from ghbench.readers.headings import snake_case
from ghbench.readers.reader import Reader
from ghbench.readers.serving import unrounded
from ghbench.readers.source import Record, Source

_LATENCIES = {
    "ttft": "time_to_first_token | ttft",
    "tpot": "inter_token_latency",  # one value for each request
    "itl": "inter_chunk_latency",
    "e2el": "request_latency",
}
_STATISTICS = {"mean": "avg", "median": "p50", "p99": "p99"}
_AVERAGES = {
    "request_throughput": "request_throughput.avg",
    "request_goodput": "goodput.avg | request_goodput.avg",
    "input_throughput": "input_token_throughput.avg",
    "output_throughput": "output_token_throughput.avg",
    "total_token_throughput": "total_token_throughput.avg",
    "user_throughput": "output_token_throughput_per_user.avg",
    "mean_input_tokens": "input_sequence_length.avg | num_input_token.avg",
    "mean_output_tokens": "output_sequence_length.avg | num_output_token.avg",
    "completed": "request_count.avg",
    "failed": "error_request_count.avg",
}
# In `input_config`, of a newer and an older AIPerf, then of a newer and an older GenAI-Perf.
_SETTINGS = {
    "model": "models.items.0.name | endpoint.model_names.0 | model_names.0 | model.0 | model",
    "endpoint": "endpoint.type | endpoint_type",
    "concurrency": "phases.-1.concurrency | loadgen.concurrency"
    " | perf_analyzer.stimulus.concurrency | concurrency",
    "request_rate": "phases.-1.rate | loadgen.request_rate"
    " | perf_analyzer.stimulus.request_rate | request_rate",
    "input_len": "input.prompt.input_tokens.mean"
    " | input.synthetic_tokens.mean | synthetic_input_tokens_mean",
    "output_len": "input.prompt.output_tokens.mean | input.output_tokens.mean | output_tokens_mean",
    "streaming": "endpoint.streaming | streaming",
    "time_limit": "phases.-1.duration | loadgen.benchmark_duration | measurement_interval",
}
_UNSET = (-1, "")  # as GenAI-Perf writes it
_FORMAT = ServingFormat(
    model="model",
    params={k: k for k in ("endpoint", "concurrency", "request_rate", "input_len", "output_len")},
    extras={"streaming": "streaming"},
    completed="completed",
    failed="failed",
    failure="failure",
    time_limit="time_limit",
)
_HEADER = re.compile(r'(?im)^"?metric"? *([,;\t]) *"?(?:avg\W+min\W+max|(value))\b')


def read(source: Source) -> Run:
    records = source.records if source.looks_like_json else [_from_tables(source)]
    return _FORMAT.read(source, [_flat(record) for record in records])


def _flat(record: Record) -> Record:
    metrics, config = record.get("records") or record, record.get("input_config")
    flat = {key: value for key, value in pick(config, _SETTINGS).items() if value not in _UNSET}
    for name, key in (("input_len", "isl"), ("output_len", "osl")):
        if length := _length(at(config, f"datasets.0.prompts.{key}")):
            flat[name] = length
    if at(config, "input.file | input_file"):
        flat.pop("input_len", None)  # GenAI-Perf writes its default all the same
    if str(at(config, "perf_analyzer.measurement.mode")).lower() == "interval":
        flat["time_limit"] = True
    flat |= pick(metrics, _AVERAGES)
    for name, latency in pick(metrics, _LATENCIES).items():
        # Without streaming, GenAI-Perf's JSON gives the whole request as its first token.
        if name == "e2el" or flat.get("streaming") is not False:
            unit = re.sub(r"^sec\w*", "s", latency["unit"])
            if unit not in ("ns", "us", "ms", "s"):
                raise BadInput(f"its {name} is in '{unit}', which is not a unit of time")
            flat |= {f"{s}_{name}_{unit}": v for s, v in pick(latency, _STATISTICS).items()}
    errors = sum(each["count"] for each in record.get("error_summary") or ())
    flat["failed"] = flat.get("failed") or errors
    if record.get("was_cancelled") or record.get("is_complete") is False:
        flat["failure"] = record.get("incomplete_reason") or "it was cancelled before its end"
    elif at(record, "metadata.submission_valid") is False:
        flat["failure"] = "it broke the rules of its scenario"
    return flat


def _length(distribution: object) -> object:
    """The length that a distribution is set to, or the lengths that it mixes."""
    if parts := at(distribution, "peaks | points"):
        lengths = (_length(at(part, "distribution") or part) for part in parts)
        return "+".join(str(canonical_value(each)) for each in lengths)
    return (
        at(distribution, "value | mean | p50") if isinstance(distribution, dict) else distribution
    )


def _from_tables(source: Source) -> Record:
    """The CSV in the shape of the JSON. The tables of GPU telemetry are left out."""
    text, rows, tables, header = source.table_text, [], [], []
    if not (start := _HEADER.search(text)):
        raise BadInput("no table starts with `Metric,avg`. Give the tool's own JSON or CSV file")
    for line, row in enumerate(csv.reader(text.splitlines(), delimiter=start[1]), 1):
        label, *cells = (cell.strip() for cell in row or [""])
        if label.lower() in ("metric", "endpoint"):
            titles = [cell.lower() for cell in cells]
            header = titles if titles[:1] in (["avg"], ["value"]) else []
            tables += header[:1]
        elif header and label and cells:
            found = zip(header, map(quantity, cells), strict=False)
            rows.append((line, label, {name: each.digits for name, each in found if each}))
    if tables.count("value") > 1:
        raise BadInput("it holds the tables of several runs. Give each run its own file")
    is_whole = text.endswith(("\n", "\r")) or re.search(r'[.,]\d\d"?[,;\t]*\Z', text[-40:])
    if not is_whole or tables[-1] != "value" or not rows or "value" not in rows[-1][2]:
        raise BadInput("it is cut off before the end of its table `Metric,Value`. Export it again")
    numbers = ((line, digits) for line, _, given in rows for digits in given.values())
    mark, record = decimal_mark(numbers, source.options.decimal), {}
    for _, label, given in rows:
        name, _, unit = label.removesuffix(")").partition("(")
        values = {key.replace("value", "avg"): to_float(each, mark) for key, each in given.items()}
        record[snake_case(name)] = {"unit": unit, **values}
    if rate := record.get("request_throughput"):
        count, seconds = (at(record, f"{k}.avg") for k in ("request_count", "benchmark_duration"))
        rate["avg"] = unrounded(number(rate.get("avg")), count, seconds)
    return record


def _recognises(source: Source) -> bool:
    if source.looks_like_json:
        metrics = source.records[0].get("records") or source.records[0]
        is_measured = at(metrics, "request_latency.unit") and at(metrics, "request_latency.avg")
        return bool(is_measured) or source.has("input_config", "was_cancelled")
    is_likely = "metric" in source.text[:2000].lower()
    if not (header := is_likely and _HEADER.search(source.table_text[:2000])):
        return False
    return ("Error Request Count" if header[2] else "Request Latency (") in source.text


READER = Reader("both", _recognises, read, takes=("decimal",))

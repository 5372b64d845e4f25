"""NVBench's --json, in its current schema and in the one before 1.0."""

import re
from collections.abc import Iterator
from typing import Any

from ghbench.errors import BadInput
from ghbench.model.result import testbed_name
from ghbench.model.run import Run
from ghbench.readers.exports import CsvExport
from ghbench.readers.findings import Findings, number
from ghbench.readers.reader import Reader
from ghbench.readers.source import Record, Source

# By tag, since display names repeat. Walltime is not kernel time, and the rest are counts.
_METRICS = {
    "nv/cold/time/gpu/mean": ("gpu_time", "s"),
    "nv/cold/time/cpu/mean": ("cpu_time", "s"),
    "nv/batch/time/gpu/mean": ("batch_gpu_time", "s"),
    "nv/cpu_only/time/cpu/mean": ("cpu_time", "s"),
    "nv/cold/bw/item_rate": ("item_throughput", "item/s"),
    "nv/cpu_only/bw/item_rate": ("item_throughput", "item/s"),
    "nv/cold/bw/global/bytes_per_second": ("memory_bandwidth", "B/s"),
    "nv/cpu_only/bw/global/bytes_per_second": ("memory_bandwidth", "B/s"),
}
_LEGACY_TAGS = {
    "Average GPU Time (Cold)": "nv/cold/time/gpu/mean",
    "GPU Relative Standard Deviation (Cold)": "nv/cold/time/gpu/stdev/relative",
    "Average CPU Time (Cold)": "nv/cold/time/cpu/mean",
    "CPU Relative Standard Deviation (Cold)": "nv/cold/time/cpu/stdev/relative",
    "Average GPU Time (Batch)": "nv/batch/time/gpu/mean",
    "Element Throughput": "nv/cold/bw/item_rate",
    "Average Global Memory Throughput": "nv/cold/bw/global/bytes_per_second",
}
_CSV = CsvExport(("Device Name", "Benchmark", "Device", "Skipped"), numeric="")


def recognises(source: Source) -> bool:
    return source.has("devices", "benchmarks") if source.looks_like_json else _CSV.is_in(source)


def read(source: Source) -> Run:
    if not source.looks_like_json:
        raise BadInput(
            "NVBench's CSV does not tell an axis from a measurement, nor an error from a skip. "
            "Run the benchmark with `--json FILE`, and read that"
        )
    if source.options.reduce not in (None, "mean"):
        source.guesses.append("NVBench's rates and its batch time stay means: it gives no other")
    findings = Findings(source.options, repeats="samples")  # as from two GPUs of one model
    for report in source.records:
        testbeds = {each["id"]: testbed_name(each["name"], "nvidia") for each in report["devices"]}
        for benchmark in report["benchmarks"]:
            for _, state in _named(benchmark.get("states"), "name"):
                _read_state(findings, benchmark["name"], state, testbeds.get(state.get("device")))
    return findings.run()


def _named(entries: Any, key: str) -> Iterator[tuple[str, Record]]:
    """Each entry with its name. The old schema keys entries by name, and the new one lists them."""
    if isinstance(entries, dict):
        return iter(entries.items())
    return ((entry[key], entry) for entry in entries or ())


def _read_state(findings: Findings, name: str, state: Record, testbed: str | None) -> None:
    params = {axis: _axis_value(each) for axis, each in _named(state.get("axis_values"), "name")}
    device = f"on {testbed}: " if testbed else ""
    if state.get("is_skipped"):
        reason = state.get("skip_reason") or ""
        # NVBench also skips a state whose code throws.
        failed = re.search("(?i)unexpected error|exception|cuda(Error| API call)", reason)
        findings.status(name, params, "failed" if failed else "skipped", device + reason, testbed)
        return
    summaries = _named(state["summaries"], "tag")
    values = {_LEGACY_TAGS.get(tag, tag): _value(summary) for tag, summary in summaries}
    if not values.keys() & _METRICS:
        reason = "NVBench kept no sample, as when the GPU throttles"
        findings.status(name, params, "failed", device + reason, testbed)
    for tag in (tag for tag in _METRICS if tag in values):
        (metric, unit), value = _METRICS[tag], number(values[tag])
        stem, has_others = tag.removesuffix("mean"), unit == "s" and "/batch/" not in tag
        noise = number(values.get(f"{stem}stdev/relative"))
        others = {each: values.get(stem + each) for each in ("mean", "median", "min", "max")}
        findings.add(
            *(name, params, metric, value, unit),
            spread=value and noise and value * noise,
            statistics=others if has_others else None,
            testbed=testbed,
        )


def _axis_value(axis: Record) -> object:
    # NVBench writes 0.0003 as 0.00030000000000000003.
    return float(f"{float(axis['value']):.14g}") if axis["type"] == "float64" else axis["value"]


def _value(summary: Record) -> object:
    data = dict(_named(summary.get("data"), "name")) or summary
    return data.get("value", {}).get("value")


READER = Reader("both", recognises, read, statistic="mean")

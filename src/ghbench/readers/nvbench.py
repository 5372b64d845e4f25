"""NVBench's --json, in its current schema and in the one before 1.0."""

import re
from collections.abc import Iterator
from typing import Any

from ghbench.model.result import testbed_name
from ghbench.model.run import Run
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


def read(source: Source) -> Run:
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
    if state.get("is_skipped"):
        reason = state.get("skip_reason") or ""
        # NVBench also skips a state whose code throws.
        failed = re.search("(?i)unexpected error|exception|cuda(Error| API call)", reason)
        findings.status(name, params, "failed" if failed else "skipped", reason)
        return
    summaries = _named(state["summaries"], "tag")
    values = {_LEGACY_TAGS.get(tag, tag): _value(summary) for tag, summary in summaries}
    if not values.keys() & _METRICS:
        findings.status(name, params, "failed", "NVBench kept no sample, as when the GPU throttles")
    for tag in (tag for tag in _METRICS if tag in values):
        (metric, unit), value = _METRICS[tag], number(values[tag])
        noise = number(values.get(f"{tag.removesuffix('mean')}stdev/relative"))
        spread = value and noise and value * noise
        findings.add(name, params, metric, value, unit, spread=spread, testbed=testbed)


def _axis_value(axis: Record) -> object:
    # NVBench writes 0.0003 as 0.00030000000000000003.
    return float(f"{float(axis['value']):.14g}") if axis["type"] == "float64" else axis["value"]


def _value(summary: Record) -> object:
    data = dict(_named(summary.get("data"), "name")) or summary
    return data.get("value", {}).get("value")


READER = Reader("json", lambda source: source.has("devices", "benchmarks"), read)

"""pyperf's and pyperformance's JSON. Each of its worker processes is a launch."""

import statistics

from ghbench.model.result import deviation
from ghbench.model.run import Run
from ghbench.readers.findings import Findings, number
from ghbench.readers.reader import Reader
from ghbench.readers.source import Source

_METRICS = {"second": ("time", "s"), "byte": ("peak_memory", "B"), "integer": ("value", "")}


def recognises(source: Source) -> bool:
    return source.has("benchmarks") and any(
        "runs" in b for b in source.records[0]["benchmarks"][:1]
    )


def read(source: Source) -> Run:
    findings = Findings(source.options)
    for report in source.records:
        for benchmark in report["benchmarks"]:
            shared = report.get("metadata", {}) | benchmark.get("metadata", {})
            # A calibration run has only warm-ups.
            for run in (run for run in benchmark["runs"] if run.get("values")):
                metadata = shared | run.get("metadata", {})
                metric, unit = _METRICS[metadata.get("unit", "second")]
                samples = [each for each in map(number, run["values"]) if each is not None]
                findings.add(
                    metadata.get("name") or findings.name(source.stem),
                    {},
                    metric,
                    statistics.fmean(samples) if samples else None,
                    unit,
                    better="lower" if unit else None,
                    spread=deviation(samples),
                    samples=samples,
                )
    return findings.run()


READER = Reader("json", recognises, read, statistic="mean")

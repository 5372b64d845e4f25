"""`vllm bench latency --output-json`: seconds for a batch, with no identity."""

from ghbench.model.result import deviation
from ghbench.model.run import Run
from ghbench.readers.findings import Findings, number
from ghbench.readers.reader import Reader
from ghbench.readers.source import Source


def read(source: Source) -> Run:
    findings = Findings(source.options)
    for record in source.records:
        samples = [each for each in map(number, record["latencies"]) if each is not None]
        series = (findings.name(source.stem), dict[str, object](), "latency")
        findings.add(
            *series, record["avg_latency"], "s", spread=deviation(samples), samples=samples
        )
    return findings.run()


READER = Reader(
    "json", lambda source: source.has("avg_latency", "latencies"), read, statistic="mean"
)

"""Bencher Metric Format: benchmark, then measure, then value. It has no unit or direction."""

import functools
import re

from ghbench.model.run import Run
from ghbench.readers.findings import Findings, number
from ghbench.readers.headings import Heading, heading
from ghbench.readers.reader import Reader
from ghbench.readers.source import Source


def recognises(source: Source) -> bool:
    benchmarks = list(source.records[0].values()) if source.records else []
    if not all(isinstance(measures, dict) for measures in benchmarks):
        return False
    metrics = [metric for measures in benchmarks for metric in measures.values()]
    return bool(metrics) and all(isinstance(m, dict) and "value" in m for m in metrics)


def read(source: Source) -> Run:
    findings, is_told = Findings(source.options), source.options.unit or source.options.better

    @functools.cache
    def headings(measure: str) -> Heading:
        named = heading(re.sub("(?i) bytes$", " size (B)", measure))
        if named.guess and (named.unit or not is_told):
            source.guesses.append(named.guess)
        return named

    for report in source.records:
        for benchmark, measures in report.items():
            for measure, metric in measures.items():
                low, high = (number(metric.get(f"{end}_value")) for end in ("lower", "upper"))
                value, spread = number(metric["value"]), None
                if low is not None and high is not None and low <= (value or 0) <= high:
                    spread = (high - low) / 2
                named = headings(measure)
                doubt = named.guess if named.is_doubtful and not is_told else ""
                findings.add(
                    benchmark, {}, named.name, value, named.unit, spread=spread, doubt=doubt
                )
    return findings.run()


READER = Reader("json", recognises, read)

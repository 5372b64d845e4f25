"""PyTorch's benchmark records, version 3. They have no unit or direction."""

from ghbench.model.run import Run
from ghbench.readers.cells import quantity
from ghbench.readers.declared import at
from ghbench.readers.findings import Findings
from ghbench.readers.headings import heading
from ghbench.readers.identity import model_name, settings_in, tell_apart
from ghbench.readers.reader import Reader
from ghbench.readers.source import Record, Source

_PASSED = ("pass", "pass_due_to_skip")  # as PyTorch's own dashboard counts them


def recognises(source: Source) -> bool:
    return source.has("benchmark", "metric") and isinstance(source.records[0]["metric"], dict)


def read(source: Source) -> Run:
    findings, records = Findings(source.options, repeats="samples"), source.records
    params = [_params(record) for record in records]
    tell_apart(params, [_extras(record) for record in records])
    for record, own in zip(records, params, strict=True):
        name, measured = str(own.pop("model")), record["metric"]
        own.pop("metric")
        metric, unit, *_ = heading(measured["name"])
        unit = unit or (measured.get("extra_info") or {}).get("unit", "")
        if failure := _failure(record):
            findings.status(name, own, "failed", f"{metric}: {failure}")
        elif "benchmark_values" in measured or not _texts(record):
            for value in measured["benchmark_values"] or [None]:
                findings.add(name, own, metric, value, unit)
    return findings.run()


def _texts(record: Record) -> list[str]:
    """The values that are text, such as `pass` or `OOM`. They stand among the extras."""
    values = at(record, "metric.extra_info.benchmark_values") or []
    return [str(value) for value in (values if isinstance(values, list) else [values])]


def _failure(record: Record) -> str | None:
    name = record["metric"]["name"]
    if name == "FAILURE_REPORT":  # ExecuTorch's
        return f"its job ended with {at(record, 'benchmark.extra_info.job_conclusion')}"
    if name == "speedup" and 0 in (record["metric"].get("benchmark_values") or ()):
        return "0, as for a model that did not run"
    outcomes = [] if name == "tag" else _texts(record)  # a tag is the user's label
    return next((word for word in outcomes if word not in _PASSED and not quantity(word)), None)


def _params(record: Record) -> dict[str, object]:
    benchmark, model = record["benchmark"], record.get("model") or {}
    extras = {**(benchmark.get("extra_info") or {}), **(model.get("extra_info") or {})}
    described = {
        "group": benchmark["name"] if model.get("name") else None,
        **{key: benchmark.get(key) for key in ("mode", "dtype")},
        "backend": model.get("backend"),
    }
    name = model_name(model.get("name") or benchmark["name"])
    return settings_in(described | extras) | {"model": name, "metric": record["metric"]["name"]}


def _extras(record: Record) -> dict[str, object]:
    """Nested settings, such as vLLM's `args`, which count as params where this file varies them."""
    holders = (record["benchmark"], record["metric"], record.get("model") or {})
    infos = [holder.get("extra_info") or {} for holder in holders]
    nested = [value for info in infos for value in info.values() if isinstance(value, dict)]
    found = {"type": (record.get("model") or {}).get("type")}
    found |= {name: str(value) for name, value in (record.get("inputs") or {}).items()}
    return settings_in({k: v for each in (found, infos[1], *nested) for k, v in each.items()})


READER = Reader("json", recognises, read, statistic="median")

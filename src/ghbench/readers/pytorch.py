"""PyTorch's benchmark records, version 3. They have no unit or direction."""

from ghbench.model.run import Run
from ghbench.readers.findings import Findings
from ghbench.readers.headings import heading
from ghbench.readers.identity import model_name, settings_in, tell_apart
from ghbench.readers.reader import Reader
from ghbench.readers.source import Record, Source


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
        # Where the outcome is a word, such as fail_accuracy, it stands among the extras.
        words = (measured.get("extra_info") or {}).get("benchmark_values") or [""]
        if "fail" in str(words[0]) or "error" in str(words[0]).lower():
            findings.status(name, own, "failed", f"{metric}: {words[0]}")
        elif "benchmark_values" in measured or words == [""]:
            for value in measured["benchmark_values"] or [None]:
                findings.add(name, own, metric, value, unit)
    return findings.run()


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

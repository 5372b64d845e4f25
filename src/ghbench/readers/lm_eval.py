"""The results of lm-evaluation-harness. Their standard errors are over questions, so no spread."""

import re

from ghbench.model.run import Run
from ghbench.model.units import Better
from ghbench.readers.cells import quantity
from ghbench.readers.declared import at
from ghbench.readers.findings import Findings, number
from ghbench.readers.identity import model_name
from ghbench.readers.reader import Reader
from ghbench.readers.source import Record, Source

# The harness's own metrics, for the versions that write no direction.
_HIGHER = {"acc", "acc_norm", "em", "exact_match", "f1", "mcc", "mc1", "mc2", "bleu", "chrf"}
_LOWER = {"ppl", "perplexity", "word_perplexity", "byte_perplexity", "bits_per_byte", "ter"}
_MODEL_ARGUMENTS = ("peft", "delta", "pretrained", "model", "path", "engine")
_LONGEST_TASKS = 80


def read(source: Source) -> Run:
    findings = Findings(source.options)
    for record in source.records:
        name = findings.name(_model(record))
        for task, scores in record["results"].items():
            shots, version = (_of_task(record, key, task) for key in ("n-shot", "versions"))
            params = {
                "task": task,
                "num_fewshot": at(record, "config.num_fewshot") if shots is None else shots,
                "version": None if version == "N/A" else version,
            }
            questions = at(_of_task(record, "n-samples", task), "effective")
            work = {"questions": number(questions or at(record, "config.limit"))}
            # Newer versions write `metric,filter`, beside labels and counts with no comma.
            keys = [key for key in scores if "," in key] or [
                key for key, value in scores.items() if isinstance(value, float | int)
            ]
            for key in keys:
                metric, _, chosen = key.partition(",")
                if not metric.endswith("_stderr") and metric not in ("bypass", "sample_len"):
                    own = params | {"filter": None if chosen in ("", "none") else chosen}
                    better = _direction(record, task, metric)
                    score = scores[key] if quantity(str(scores[key])) else None
                    findings.add(name, own, metric, score, better=better, work=work)
        if seconds := record.get("total_evaluation_time_seconds"):
            # It includes loading the model and downloading the data.
            findings.add(name, _tasks(record), "evaluation_time", seconds, "s", gate=False)
    return findings.run()


def _of_task(record: Record, key: str, task: str) -> object:
    return (record.get(key) or {}).get(task)


def _direction(record: Record, task: str, metric: str) -> Better | None:
    listed = at(_of_task(record, "configs", task), "metric_list") or ()
    said = {each.get("metric"): each.get("higher_is_better") for each in listed}
    if isinstance(newer := _of_task(record, "higher_is_better", task), dict):
        said |= newer
    if isinstance(is_higher := said.get(metric), bool):
        return "higher" if is_higher else "lower"
    return "higher" if metric in _HIGHER else "lower" if metric in _LOWER else None


def _model(record: Record) -> str:
    """The model's name, and nothing else of the arguments, which may hold a key."""
    arguments = at(record, "config.model_args") or {}
    if isinstance(arguments, str):
        arguments = dict(re.findall(r"(\w+)=([^,]*)", arguments))
    name = at(arguments, " | ".join(_MODEL_ARGUMENTS))
    return model_name(name or at(record, "config_general.model_name | config.model") or "lm-eval")


def _tasks(record: Record) -> dict[str, object]:
    parts = {part for group in (record.get("group_subtasks") or {}).values() for part in group}
    tasks = sorted(record["results"].keys() - parts)
    joined = "+".join(tasks)
    return {"tasks": joined if len(joined) <= _LONGEST_TASKS else f"{tasks[0]}+{len(tasks) - 1}"}


def _recognises(source: Source) -> bool:
    return source.has("results", "versions") and isinstance(source.records[0]["results"], dict)


READER = Reader("json", _recognises, read)

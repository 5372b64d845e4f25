"""What `vllm bench serve --save-result` writes, as does TensorRT-LLM's client.

InferenceMAX rewrites these files: it divides each time by 1,000 and drops `_ms` from its key.
"""

import math
import re

from ghbench.model.run import Run
from ghbench.readers.declared import ServingFormat
from ghbench.readers.findings import Findings, number
from ghbench.readers.identity import are_unlike, model_name, settings_in, tell_apart
from ghbench.readers.reader import Reader
from ghbench.readers.serving import add_serving, load_params, mean_length, metric_named
from ghbench.readers.source import Record, Source

_ITS_OWN = re.compile(
    r"backend|endpoint_type|(model|tokenizer)_id|request_(rate|goodput:)|burstiness|num_prompts"
    r"|completed|failed|duration|rtfx|(total|std)_.*|max_(concurren|output_tokens).*"
)
_PARALLELISM = ("tp", "ep", "dp_attention", "num_workers")
_INFERENCEMAX = ServingFormat(
    model="model",
    params={
        **{"concurrency": "conc", "input_len": "isl", "output_len": "osl"},
        **{key: key for key in ("framework", "precision", "spec_decoding", "mtp", "disagg")},
        **{
            stage + key: stage + key
            for stage in ("", "prefill_", "decode_")
            for key in _PARALLELISM
        },
    },
    completed="completed",
    sent="num_prompts",
    gpu="hw",
)


def read(source: Source) -> Run:
    findings, records = Findings(source.options), source.records
    if source.has("tput_per_gpu", "conc"):
        return _INFERENCEMAX.read(source, [_of_inferencemax(record) for record in records])
    params = [_params(record) for record in records]
    tell_apart(params, [_extras(record) for record in records])
    if are_unlike(params, inputs := [_mean(record, "total_input_tokens") for record in records]):
        tell_apart(params, [{"input_len": each} for each in inputs])
    if are_unlike(params, outputs := [_mean(record, "total_output_tokens") for record in records]):
        # Without --ignore-eos it varies between runs, so only its order of size counts.
        tell_apart(params, [{"output_len": n and 2 ** round(math.log2(n))} for n in outputs])
    for record, own in zip(records, params, strict=True):
        own["model"] = own.get("model") if source.options.benchmark else None
        completed = number(record["completed"])
        unanswered = (number(record.get("num_prompts")) or 0) - (completed or 0)
        failed = max(number(record.get("failed")) or 0, unanswered)
        measured = {key.rstrip(":"): value for key, value in record.items()}
        name = findings.name(model_name(record.get("model_id") or source.stem))
        add_serving(findings, name, own, measured, completed, failed)
    return findings.run()


def _of_inferencemax(record: Record) -> Record:
    """The record with its unit in each time's key, and without the settings that are off."""
    bare = (key for key in record if (named := metric_named(key)) and named[1:] == ("", "lower"))
    renamed = {key: f"{key}_s" for key in bare}
    return {
        renamed.get(key, key): value
        for key, value in record.items()
        if str(value).lower() not in ("false", "none", "off") and (key, value) != ("ep", 1)
    }


def _params(record: Record) -> dict[str, object]:
    """A record's params, with the user's keys that `--metadata` mixes in, always as text."""
    metadata = {
        key: value
        for key, value in record.items()
        if isinstance(value, str) and not (_ITS_OWN.fullmatch(key) or metric_named(key))
    }
    return {
        **load_params(record.get("max_concurrency"), record.get("request_rate")),
        "num_prompts": record.get("num_prompts"),
        "burstiness": None if record.get("burstiness") == 1 else record.get("burstiness"),
        **settings_in(metadata),
    }


def _extras(record: Record) -> dict[str, object]:
    return {
        "model": model_name(record.get("model_id") or ""),
        "backend": record.get("backend") or record.get("endpoint_type"),
    }


def _mean(record: Record, tokens: str) -> int | None:
    return mean_length(record.get(tokens), record["completed"])


def _recognises(source: Source) -> bool:
    return source.has("completed", "num_prompts") or source.has("tput_per_gpu", "conc")


READER = Reader("json", _recognises, read)

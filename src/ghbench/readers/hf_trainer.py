"""Hugging Face Trainer's `all_results.json` and its parts, and `trainer_state.json`."""

import re

from ghbench.errors import BadInput
from ghbench.model.run import Run
from ghbench.model.units import Better
from ghbench.readers.cells import quantity
from ghbench.readers.declared import pick
from ghbench.readers.findings import Findings, number
from ghbench.readers.identity import tell_apart
from ghbench.readers.reader import Reader
from ghbench.readers.source import Record, Source

_RATE = "_samples_per_second"
# The unit and direction by the end of a key. Any other key of a stage is a score of the user's.
_KINDS: dict[str, tuple[str, Better | None]] = {
    "_runtime|_model_preparation_time|_jit_compilation_time": ("s", "lower"),
    _RATE: ("sample/s", "higher"),
    "_steps_per_second": ("step/s", "higher"),
    "_tokens_per_second": ("tok/s", "higher"),
    "_loss|perplexity": ("", "lower"),
    "_mem_[cg]pu_(alloc|peaked)_delta": ("B", None),
}
_SETTING = re.compile(r"_(samples|steps|epochs|size)$")
_WORK_OF_TRAINING = {"epochs": "epoch", "flop": "total_flos", "tokens": "num_input_tokens_seen"}
# Three decimals leave a rate below this with an error of 1% or more. The runtime is exact.
_COARSE = 0.05


def read(source: Source) -> Run:
    findings, records = Findings(source.options), [_final(record) for record in source.records]
    params: list[dict[str, object]] = [{} for _ in records]
    tell_apart(params, [{"epoch": record.get("epoch")} for record in records])
    for record, own in zip(records, params, strict=True):
        timed = (key.removesuffix(_RATE) for key in record if key.endswith(_RATE))
        stages = sorted({*timed, "train", "eval", "test", "predict"}, key=len, reverse=True)
        for key, value in record.items():
            stage = next((each for each in stages if key.startswith(f"{each}_")), None)
            kinds = (kind for end, kind in _KINDS.items() if re.search(f"({end})$", key))
            unit, better = next(kinds, ("", None))
            is_measured = (stage or key == "perplexity") and not _SETTING.search(key)
            found = quantity(str(value))
            is_number = isinstance(value, float) or (found and not found.unit)
            if not (is_measured and (better or is_number)):
                continue
            is_coarse = better == "higher" and (number(value) or 1) < _COARSE
            paths = {"samples": f"{stage}_samples"} | (
                _WORK_OF_TRAINING if stage == "train" else {}
            )
            findings.add(
                *(findings.name("trainer"), own, key, value, unit),
                better=better,
                gate=not is_coarse and "preparation" not in key,
                work={name: number(amount) for name, amount in pick(record, paths).items()},
            )
    return findings.run()


def _final(record: Record) -> Record:
    """The record itself, or what a state's log holds last of each stage."""
    if "log_history" not in record:
        return record
    summaries = filter(_is_timed, record["log_history"])
    final = {key: value for summary in summaries for key, value in summary.items()}
    if f"train{_RATE}" not in final:
        raise BadInput(
            "its training has not ended, as in a checkpoint. Give the state that "
            "`trainer.save_state()` writes after `train()`, or all_results.json"
        )
    return final


def _is_timed(record: Record) -> bool:
    return any(key.endswith(_RATE) and key.replace(_RATE, "_runtime") in record for key in record)


def _recognises(source: Source) -> bool:
    return source.has("log_history", "global_step") or _is_timed(source.records[0])


READER = Reader("json", _recognises, read)

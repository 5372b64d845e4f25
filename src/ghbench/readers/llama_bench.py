"""llama.cpp's `llama-bench -o json` and `-o jsonl`."""

import re

from ghbench.model.result import testbed_name
from ghbench.model.run import Run
from ghbench.readers.findings import Findings
from ghbench.readers.identity import model_name, tell_apart
from ghbench.readers.reader import Reader
from ghbench.readers.source import Record, Source

# Params where they are not at their default, so that a build which lacks the key agrees.
_DEFAULTS = {
    "n_batch": 2048,
    "n_ubatch": 512,
    "type_k": "f16",
    "type_v": "f16",
    "flash_attn": False,
}
_NO_SETTING = re.compile(r"(build|avg|stddev|samples|model)_.*|.*_info|test_time|main_gpu")


def read(source: Source) -> Run:
    findings, rows = Findings(source.options), source.records
    params = [_params(row) for row in rows]
    # Other settings come and go between builds, so they count only where this file varies them.
    tell_apart(params, [_extras(row) for row in rows])
    is_ambiguous = source.options.benchmark and len({row["model_type"] for row in rows}) > 1
    for row, own in zip(rows, params, strict=True):
        model = own.pop("model")
        findings.add(
            findings.name(str(model)),
            own | ({"model": model} if is_ambiguous else {}),
            _metric(row),
            row["avg_ts"],
            "tok/s",
            spread=None if len(row.get("samples_ts") or ()) == 1 else row.get("stddev_ts"),
            samples=row.get("samples_ts") or (),
            testbed=_testbed(row),
        )
    return findings.run()


def _params(row: Record) -> dict[str, object]:
    backends = [name for name in (row.get("backends") or "").split(",") if name != "RPC"]
    return {
        "model": row["model_type"],
        "backend": ",".join(backends) or None,
        **{key: row.get(key) or None for key in ("n_prompt", "n_gen", "n_depth")},
        **{key: row[key] for key, usual in _DEFAULTS.items() if row.get(key, usual) != usual},
    }


def _extras(row: Record) -> dict[str, object]:
    settings = {
        k: v for k, v in row.items() if not (_NO_SETTING.fullmatch(k) or isinstance(v, list))
    }
    return {"file": model_name(row.get("model_filename") or "").rpartition("/")[2], **settings}


def _metric(row: Record) -> str:
    if row["n_prompt"] and row["n_gen"]:
        return "total_token_throughput"
    return "input_throughput" if row["n_prompt"] else "output_throughput"


def _testbed(row: Record) -> str | None:
    gpus = filter(None, re.split(", |/", row.get("gpu_info") or ""))
    return "+".join(sorted(set(map(testbed_name, gpus)))) or None


READER = Reader("json", lambda source: source.has("avg_ts", "n_prompt", "n_gen"), read)

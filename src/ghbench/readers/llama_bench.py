"""llama.cpp's llama-bench: its JSON, JSON Lines, CSV and Markdown."""

import re

from ghbench.model.result import testbed_name
from ghbench.model.run import Run
from ghbench.readers import llama_bench_tables
from ghbench.readers.findings import Findings, number
from ghbench.readers.headings import snake_case
from ghbench.readers.identity import model_name, tell_apart
from ghbench.readers.reader import Reader
from ghbench.readers.source import Record, Source

# Params where they are not at their default, so that a build which lacks the key agrees.
_DEFAULTS = {
    "n_batch": 2048,
    "n_ubatch": 512,
    "type_k": "f16",
    "type_v": "f16",
}
_NO_SETTING = re.compile(
    r"(build|avg|stddev|samples|model)_.*|.*_info|test_time|main_gpu|flash_attn"
)
# Builds before `backends` have a flag for each. The first that is set names the backend.
_FLAGS = ("CUDA", "OpenCL", "Vulkan", "Kompute", "Metal", "SYCL", "GPU BLAS", "BLAS")
_AUTO = -1


def recognises(source: Source) -> bool:
    if source.looks_like_json:
        return source.has("avg_ts", "n_prompt", "n_gen")
    # A log may hold a table as well as the JSON, which says more.
    return llama_bench_tables.is_in(source) and '"avg_ts":' not in source.text


def read(source: Source) -> Run:
    findings = Findings(source.options)
    rows = source.records if source.looks_like_json else llama_bench_tables.rows(source, findings)
    params = [_params(row) for row in rows]
    # "Auto" took the place of "off" as the default, and continues its series unless both are here.
    if any(row.get("flash_attn") == 0 for row in rows):
        for row, own in zip(rows, params, strict=True):
            own |= {"flash_attn": _AUTO} if row.get("flash_attn") == _AUTO else {}
    # Other settings come and go between builds, so they count only where this file varies them.
    builds: dict[object, int] = {}
    tell_apart(params, [_extras(row, builds) for row in rows])
    is_ambiguous = source.options.benchmark and len({row["model_type"] for row in rows}) > 1
    for row, own in zip(rows, params, strict=True):
        model = own.pop("model")
        findings.add(
            findings.name(str(model)),
            own | ({"model": model} if is_ambiguous else {}),
            _metric(row),
            row["avg_ts"],
            "tok/s",
            spread=number(row.get("stddev_ts")) or None,  # it is 0 after one repetition
            statistics={"mean": row["avg_ts"]},
            samples=row.get("samples_ts") or (),
            testbed=_testbed(row),
        )
    return findings.run()


def _params(row: Record) -> dict[str, object]:
    backends = [name for name in re.split("[,+]", _backends(row)) if name != "RPC"]
    return {
        "model": row["model_type"],
        "backend": ",".join(backends) or None,
        **{key: row.get(key) or None for key in ("n_prompt", "n_gen", "n_depth")},
        **{key: row[key] for key, usual in _DEFAULTS.items() if row.get(key, usual) != usual},
        "flash_attn": row.get("flash_attn") == 1 or None,
    }


def _backends(row: Record) -> str:
    if "cuda" not in row:
        return row.get("backends") or ""
    name = next((name for name in _FLAGS if row.get(snake_case(name))), "CPU")
    return "ROCm" if name == "CUDA" and re.search("AMD|Radeon", row.get("gpu_info", "")) else name


def _extras(row: Record, builds: dict[object, int]) -> dict[str, object]:
    settings = {
        k: v for k, v in row.items() if not (_NO_SETTING.fullmatch(k) or isinstance(v, list))
    }
    return {
        "file": model_name(row.get("model_filename") or "").rpartition("/")[2] or None,
        **settings,
        "block": builds.setdefault(row.get("build_commit"), len(builds) + 1),
    }


def _metric(row: Record) -> str:
    if row["n_prompt"] and row["n_gen"]:
        return "total_token_throughput"
    return "input_throughput" if row["n_prompt"] else "output_throughput"


def _testbed(row: Record) -> str | None:
    gpus = filter(None, re.split(", |/", row.get("gpu_info") or ""))
    return "+".join(sorted(set(map(testbed_name, gpus)))) or None


READER = Reader("both", recognises, read, statistic="mean", takes=("decimal",))

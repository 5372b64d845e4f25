"""llama-bench's CSV and Markdown, as the rows of its JSON."""

import re
from collections import Counter
from collections.abc import Iterator

from ghbench.errors import BadInput
from ghbench.model.params import canonical_value
from ghbench.readers.exports import CsvExport, MarkdownExport, mean_and_spread
from ghbench.readers.findings import Findings
from ghbench.readers.source import Record, Source

_CSV = CsvExport(
    ("avg_ts", "model_type", "n_prompt", "n_gen"),
    numeric="(avg|stddev)_ts|n_(u?batch|prompt|gen|depth)",
)
_MARKDOWN = MarkdownExport(" t/s |", r"model\|(.*\|)?test\|t/s")
_KEYS = {
    **{"model": "model_type", "backend": "backends", "params": "model_n_params"},
    **{"ngl": "n_gpu_layers", "threads": "n_threads", "fa": "flash_attn", "sm": "split_mode"},
    **{"nkvo": "no_kv_offload", "nopo": "no_op_offload", "noh": "no_host", "dev": "devices"},
    **{"mmap": "use_mmap", "dio": "use_direct_io", "embd": "embeddings", "ts": "tensor_split"},
    **{"ot": "tensor_buft_overrides", "fitt": "fit_target", "fitc": "fit_min_ctx"},
    **{"lm": "load_mode"},
}
_BOOLEAN = re.compile("cpu_strict|no_kv_offload|no_host|use_.*|embeddings|repack|f16_kv|mul_mat_q")
_TEST = re.compile(r"(?:pp ?(\d+))?\+?(?:tg ?(\d+))?(?: ?@ ?d(\d+))?")
_BUILD = re.compile(r"^\W*build: (\w+) \(\d+\)", re.MULTILINE)
# The log above the table. Vulkan adds its driver's name in brackets.
_GPU = re.compile(
    r"Device \d+: ([^,\n]+), (?:compute capability|gfx)"
    r"|ggml_vulkan: \d+ = ([^|\n]+) \([^(|\n]+\) \|"
)


def is_in(source: Source) -> bool:
    return _CSV.is_in(source) or _MARKDOWN.is_in(source)


def rows(source: Source, findings: Findings) -> list[Record]:
    found = _CSV.records(source) if _CSV.is_in(source) else _of_markdown(source, findings)
    return [{key: _typed(key, cell) for key, cell in row.items()} for row in found]


def _typed(key: str, cell: object) -> object:
    if _BOOLEAN.fullmatch(key) and cell in ("0", "1"):
        return cell == "1"
    return canonical_value(cell) if isinstance(cell, str) and "model_" not in key else cell


def _of_markdown(source: Source, findings: Findings) -> Iterator[Record]:
    for position, table in enumerate(_MARKDOWN.tables(source), 1):
        gpus = ", ".join(map("".join, _GPU.findall("\n".join(table.above))))
        if not (build := _BUILD.search("\n".join(table.below))):
            reason = f"table {position} lacks its closing `build:` line: it crashed or is cut off"
            findings.status(findings.name("llama-bench"), {}, "failed", reason)
        seen = Counter[str]()
        for cells in table.rows:
            row: Record = {_KEYS.get(title, title): cell for title, cell in cells.items() if cell}
            mean, spread = mean_and_spread(row.pop("t/s", ""))
            seen[settings := repr(row)] += 1  # twins are of files that the table does not name
            test = _TEST.fullmatch(row.pop("test", ""))
            if not (test and (test[1] or test[2])):
                raise BadInput(f"the test '{cells['test']}' is unknown. Use llama-bench -o json")
            counts = (int(count or 0) for count in test.groups())
            yield row | {
                **dict(zip(("n_prompt", "n_gen", "n_depth"), counts, strict=True)),
                **{"avg_ts": mean, "stddev_ts": spread, "gpu_info": gpus},
                "build_commit": (build[1] if build else position, seen[settings]),
            }
        if not gpus and "ngl" in table.titles and position == 1:
            source.guesses.append(
                "llama-bench's Markdown does not name the GPU, so it has no testbed of its own. "
                "`-o json` names it"
            )

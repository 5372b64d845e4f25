"""Which files in a folder of downloaded artifacts are shards."""

from pathlib import Path

from ghbench.model.run import RUN_FILE

_SUFFIXES = {".json", ".jsonl", ".csv", ".tsv"}
_SGLANG_PARTITIONS = ("metrics-*.json", "diffusion-metrics-*.json", "comparison-metrics-*.json")
_BESIDE_A_RUN_FILE = ("logs", "site")


def find_shard_files(folder: Path, output: Path, *, raw: bool) -> list[Path]:
    """The shard files at any depth, since a download's layout depends on its artifact count."""
    files = [
        path
        for path in sorted(folder.rglob("*"), key=str)
        if path.suffix in _SUFFIXES and path.is_file() and path.resolve() != output.resolve()
        if not any(part.startswith(".") for part in path.relative_to(folder).parts)
    ]
    # sglang's artifacts also hold traces. Elsewhere, metrics-*.json is a name like any other.
    partitions = [path for path in files if any(map(path.match, _SGLANG_PARTITIONS))]
    if any(raw or "-partition-" in path.name for path in partitions):
        files = [path for path in files if path in partitions or path.name == RUN_FILE]
    ours = {
        path.parent / name for path in files if path.name == RUN_FILE for name in _BESIDE_A_RUN_FILE
    }
    return [
        path
        for path in files
        if ours.isdisjoint(path.parents) and not path.match("consolidated-metrics-*.json")
    ]

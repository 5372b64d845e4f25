"""One side of a comparison: the shards of a recording, or a plain folder of tensor files."""

from dataclasses import dataclass, field
from pathlib import Path

from ghbench.errors import BadInput
from ghbench.outputs.recording import MANIFEST, Manifest, RecordedCase, read_entries, read_manifest
from ghbench.outputs.tensor_files import SUFFIXES

_PICKLES = (".pkl", ".pickle", ".pt", ".pth", ".pdtensor")


@dataclass
class Stored:
    entry: RecordedCase
    path: Path


@dataclass
class Side:
    folder: Path
    manifests: list[Manifest] = field(default_factory=list)
    # None for a case that was planned and not finished.
    cases: dict[str, Stored | None] = field(default_factory=dict)

    @property
    def missing_shards(self) -> list[tuple[int, int]]:
        present = {manifest.shard for manifest in self.manifests}
        count = max((shard[1] for shard in present), default=0)
        return [(index, count) for index in range(1, count + 1) if (index, count) not in present]


def read_side(folder: Path) -> Side:
    if not folder.is_dir():
        raise BadInput(f"{folder} is no folder. Name a recording, or a folder of tensor files")
    recordings = [(read_manifest(path.parent), path.parent) for path in folder.rglob(MANIFEST)]
    return _recorded(folder, recordings) if recordings else _plain(folder)


def _recorded(folder: Path, recordings: list[tuple[Manifest, Path]]) -> Side:
    """A side from each shard's newest attempt. A shared folder may also hold an earlier run's."""

    def origin(manifest: Manifest) -> object:
        return (
            manifest.run_id,
            manifest.commit_sha,
            manifest.seed,
            manifest.case_list,
            manifest.shard[1],
        )

    recordings.sort(key=lambda found: found[0].date)
    newest, side = origin(recordings[-1][0]), Side(folder)
    shards = {found[0].shard: found for found in recordings if origin(found[0]) == newest}
    for _, (manifest, place) in sorted(shards.items()):
        side.manifests.append(manifest)
        side.cases |= dict.fromkeys(manifest.cases)
        side.cases |= {
            each.name: Stored(each, place / each.archive) for each in read_entries(place)
        }
    return side


def _plain(folder: Path) -> Side:
    side = Side(folder)
    for path in sorted(folder.rglob("*")):
        relative = path.relative_to(folder)
        is_hidden = any(part.startswith(".") for part in relative.parts)
        if path.suffix in (*SUFFIXES, *_PICKLES) and path.is_file() and not is_hidden:
            entry = RecordedCase(name=relative.with_suffix("").as_posix(), status="ok")
            if other := side.cases.get(entry.name):
                entry.status, entry.message = (
                    "error",
                    f"{other.path.name} and {path.name} both hold it",
                )
            side.cases[entry.name] = Stored(entry, path)
    return side

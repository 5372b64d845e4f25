"""Fills a recording, or the rest of one that was interrupted."""

import contextlib
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from ghbench import console
from ghbench.errors import BadInput
from ghbench.files import write_atomically
from ghbench.machine.stopping import Stop
from ghbench.model.params import Params
from ghbench.outputs import recording
from ghbench.outputs.recording import INDEX, MANIFEST, Manifest, RecordedCase
from ghbench.outputs.workers import WorkerPool

_PROGRESS_SECONDS = 5


def begin(manifest: Manifest, folder: Path) -> dict[str, RecordedCase]:
    """Readies the folder, and returns the cases finished by a like recording that was cut off."""
    done: dict[str, RecordedCase] = {}
    with contextlib.suppress(FileNotFoundError, BadInput):
        if manifest.continues(earlier := recording.read_manifest(folder)):
            done = {entry.name: entry for entry in recording.read_entries(folder)}
            manifest.frameworks = earlier.frameworks
    # A finished one is not reused: what its function imports may have changed since.
    done = {} if done.keys() >= set(manifest.cases) else done
    kept = {entry.archive for entry in done.values()}
    write_atomically(folder / INDEX, "".join(map(_line, done.values())))
    for path in (*folder.glob(recording.ARCHIVES), folder / "workers.log"):
        if path.name not in kept:
            path.unlink(missing_ok=True)
    write_atomically(folder / MANIFEST, manifest.model_dump_json(indent=1))
    return done


def record(
    manifest: Manifest,
    cases: Mapping[str, Params],
    done: dict[str, RecordedCase],
    pool: WorkerPool,
    places: Sequence[Mapping[str, str]],
    stop: Stop,
) -> None:
    """Records the cases not in `done`, and adds each only at its end, so a cut one is repeated."""
    if done:
        console.say(f"Resuming: {len(done):,} of {len(cases):,} cases are done")
    todo, shown = {name: cases[name] for name in cases if name not in done}, time.monotonic()
    with (
        (pool.folder / INDEX).open("a", buffering=1, encoding="utf-8") as index,
        contextlib.closing(pool.run(todo, places, stop)) as entries,
    ):
        for entry in entries:
            index.write(_line(entry))
            done[entry.name] = entry
            if not pool.frameworks.items() <= manifest.frameworks.items():
                manifest.frameworks |= pool.frameworks
                write_atomically(pool.folder / MANIFEST, manifest.model_dump_json(indent=1))
            if entry.status not in ("ok", "skipped"):
                console.say(f"{entry.name}: {entry.status}: {entry.message}")
            if time.monotonic() - shown > _PROGRESS_SECONDS:
                console.say(f"[{len(done):,}/{len(cases):,}] {tally(done)}")
                shown = time.monotonic()


def tally(done: Mapping[str, RecordedCase]) -> str:
    counts = Counter(entry.status for entry in done.values())
    return ", ".join(f"{count:,} {status}" for status, count in counts.most_common())


def _line(entry: RecordedCase) -> str:
    return entry.model_dump_json(exclude_defaults=True) + "\n"

"""The options of every command that reads results files."""

import glob
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from ghbench.commands.declaration import assignment, option
from ghbench.errors import BadInput
from ghbench.loading import load_with
from ghbench.measure.ledger import RUN_FILE
from ghbench.model.params import canonical_params
from ghbench.model.result import DEFAULT_TESTBED
from ghbench.model.run import Run
from ghbench.readers.source import ReadOptions

DEFAULT_OUTPUT = Path("ghbench-out")
DEFAULT_RUN_FILE = DEFAULT_OUTPUT / RUN_FILE


@dataclass(frozen=True, kw_only=True)
class ReadingOptions:
    format: str | None = option("Forces a format instead of recognising it.", metavar="NAME")
    benchmark: str | None = option(
        "The benchmark's name, for a file that gives none.", metavar="NAME"
    )
    param: tuple[tuple[str, str], ...] = option(
        "A param to add to every result.", (), metavar="NAME=VALUE", parse=assignment
    )
    testbed: str | None = option(
        "The hardware class, instead of what the file says.", metavar="NAME"
    )

    def load(self, path: Path) -> Run:
        """A folder stands for the run file in it."""
        options = ReadOptions(
            format=self.format, benchmark=self.benchmark, params=canonical_params(dict(self.param))
        )
        run = load_with(path / RUN_FILE if path.is_dir() else path, options)
        return _on_testbed(run, self.testbed, path) if self.testbed else run


def _on_testbed(run: Run, testbed: str, path: Path) -> Run:
    if len(own := {result.testbed for result in run.results} - {DEFAULT_TESTBED}) > 1:
        raise BadInput(
            f"{path} holds several testbeds ({', '.join(sorted(own))}), which --testbed would "
            "mix up. Leave it out"
        )
    is_unnamed = bool(run.shards) and run.shards[0].name == run.content_name()
    for result in run.results:
        result.testbed = testbed
    return run.renamed(run.content_name()) if is_unnamed else run


def expanded(paths: Iterable[Path]) -> list[Path]:
    """No shell stands between an action's input and us, so globs are expanded here."""
    found: list[Path] = []
    for path in paths:
        matches = [] if path.exists() else glob.glob(str(path), recursive=True)  # noqa: PTH207
        found += sorted(map(Path, matches)) or [path]
    return found

"""The nodes that serve a run. They are the same for both sides, from its start to its end."""

import contextlib
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from ghbench.errors import abridge
from ghbench.measure.runners.nodes.node import Node, NodeError, answers


@dataclass
class Allocation:
    first: str = ""
    address: str = "127.0.0.1"  # of the first
    others: list[Node] = field(default_factory=list)

    def require_shared(self, folders: Mapping[str, Path]) -> None:
        """By a new file, since a node may have a stale folder of its own at the same path."""
        with contextlib.ExitStack() as probes:
            paths = {}
            for what, folder in folders.items() if self.others else ():
                path = str(folder)
                with contextlib.suppress(OSError):  # it may be read-only
                    probe = tempfile.NamedTemporaryFile(prefix=".ghbench-", dir=folder)  # noqa: SIM115
                    path = probes.enter_context(probe).name
                paths[path] = f"{what}, {folder}"
            lacking = answers(node.ask("unseen", paths=list(paths)) for node in self.others)
        for path, what in paths.items():
            if blind := [
                n.name for n, own in zip(self.others, lacking, strict=True) if path in own
            ]:
                raise NodeError(
                    f"{abridge(blind)} cannot see {what}. Put it on a shared file system"
                )

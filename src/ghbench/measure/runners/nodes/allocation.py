"""The nodes that serve a run. They are the same for both sides, from its start to its end."""

import contextlib
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from ghbench.errors import abridge
from ghbench.measure.runners.nodes.node import Node, NodeError, answers

# Beside the placeholders, whose names a benchmark without `nodes` may use for its own.
NODE_RANK, NODE_COUNT = "ghbench.rank", "ghbench.nodes"


@dataclass
class Allocation:
    first: str = ""
    address: str = "127.0.0.1"  # of the first
    others: list[Node] = field(default_factory=list)

    def as_a_task(self, values: Mapping[str, str]) -> dict[str, str]:
        """What `srun` would tell one task on each of a case's nodes, which may not be all."""
        counts = ("SLURM_NNODES", "SLURM_JOB_NUM_NODES", "SLURM_NTASKS", "SLURM_NPROCS")
        ranks = dict.fromkeys(("SLURM_NODEID", "SLURM_PROCID"), values[NODE_RANK])
        told = ranks | dict.fromkeys(counts, values[NODE_COUNT]) | {"SLURM_LOCALID": "0"}
        return told if self.others else {}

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

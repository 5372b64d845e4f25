"""The options of every command that leases GPUs."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ghbench.commands.declaration import option
from ghbench.github import context
from ghbench.machine.locks import DEFAULT_FOLDER
from ghbench.model.units import parse_duration, parse_size
from ghbench.suite.plan import Leasing
from ghbench.suite.schema import gpu_count


@dataclass(frozen=True, kw_only=True)
class LeaseOptions:
    gpus: int | Literal["all"] | None = option(
        "How many idle GPUs to lease, or `all`.", metavar="N", parse=gpu_count
    )
    gpu_memory: float | None = option(
        "What each must have free, as in `10GiB`.", metavar="SIZE", parse=parse_size
    )
    gpu_wait: float = option(
        "How long to wait for a lease.", "30m", metavar="DURATION", parse=parse_duration
    )
    ignore_process: tuple[str, ...] = option(
        "A glob for the name of a process that may share a GPU, such as Xorg.", (), metavar="NAME"
    )
    lease_dir: Path | None = option(
        f"The folder that the host's jobs share leases in. By default, {DEFAULT_FOLDER}.",
        metavar="DIR",
        envvar="GHBENCH_LEASE_DIR",
    )

    def leasing(self, also_ignored: Sequence[str] = ()) -> Leasing:
        github = context.current()
        return Leasing(
            folder=(self.lease_dir or DEFAULT_FOLDER).absolute(),
            holder=github.run_url if github else f"PID {os.getpid()}",
            wait=self.gpu_wait,
            ignore_process=[*self.ignore_process, *also_ignored],
        )

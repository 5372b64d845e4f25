"""What the guardian does once ghbench has been killed."""

import json
import signal
import sys
from pathlib import Path

from ghbench.machine.descendants import Family
from ghbench.measure.runners.container import remove_leftovers
from ghbench.measure.runners.slurm import cancel

_GRACE_SECONDS = 1.0


def main() -> None:
    for kind, name in reversed(json.loads(sys.argv[1])):
        if kind == "family":
            leader, marker = name.split()
            Family(int(leader), marker, is_ours=False).end([(signal.SIGTERM, _GRACE_SECONDS)])
        elif kind == "containers":
            remove_leftovers(Path(name))
        else:
            cancel(name)

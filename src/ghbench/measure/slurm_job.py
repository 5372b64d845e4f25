"""What runs inside a Slurm allocation, and the files through which it talks to the runner."""

import sys
from dataclasses import dataclass
from pathlib import Path

from ghbench.errors import Cancelled, GhbenchError
from ghbench.files import write_atomically
from ghbench.machine.stopping import Stop
from ghbench.measure.executor import execute
from ghbench.model.base import Model
from ghbench.suite.plan import Plan


class JobRecord(Model):
    """The executor's own word that it came to an end."""

    exit_status: int = 0
    error: str | None = None


@dataclass
class JobFiles:
    folder: Path

    @property
    def plan(self) -> Path:
        return self.folder / ".slurm-plan.json"

    @property
    def record(self) -> Path:
        return self.folder / ".slurm-record.json"

    @property
    def log(self) -> Path:
        return self.folder / "logs" / "slurm.log"

    def clear(self) -> None:
        self.log.parent.mkdir(parents=True, exist_ok=True)
        self.log.unlink(missing_ok=True)
        self.record.unlink(missing_ok=True)


def main() -> None:
    files, record = JobFiles(Path(sys.argv[1])), JobRecord()
    plan = Plan.model_validate_json(files.plan.read_bytes())
    try:
        with Stop(plan.deadline).listening() as stop:
            execute(plan, files.folder, stop)
        if stop.signal:
            raise Cancelled(f"the Slurm job was ended by {stop.signal.name}", stop.signal)
    except GhbenchError as error:
        record = JobRecord(exit_status=error.exit_status, error=str(error))
    write_atomically(files.record, record.model_dump_json())
    sys.exit(record.exit_status)

"""What runs inside a Slurm allocation: the executor, on the plan that the runner left."""

import os
import signal
import sys
import threading
from pathlib import Path

from ghbench.errors import Cancelled, GhbenchError
from ghbench.files import write_atomically
from ghbench.machine import shelf
from ghbench.machine.stopping import Stop
from ghbench.measure.executor import execute
from ghbench.measure.runners.slurm import ENDS_WITH_STDIN, JobFiles, JobRecord
from ghbench.suite.plan import Plan


def main() -> None:
    files, record = JobFiles(Path(sys.argv[1])), JobRecord()
    plan = Plan.model_validate_json(files.plan.read_bytes())
    try:
        with shelf.in_use(), Stop(plan.deadline).listening() as stop:
            if os.environ.pop(ENDS_WITH_STDIN, None):
                threading.Thread(target=_stop_at_the_end_of_stdin, args=[stop], daemon=True).start()
            # The job may outlive its node's failure. By then the runner has ended the run file.
            execute(plan, files.folder, stop, owns_file=files.plan.exists)
            if stop.signal:
                raise Cancelled(f"the Slurm job was ended by {stop.signal.name}", stop.signal)
    except GhbenchError as error:
        record = JobRecord(exit_status=error.exit_status, error=str(error))
    write_atomically(files.record, record.model_dump_json())
    sys.exit(record.exit_status)


def _stop_at_the_end_of_stdin(stop: Stop) -> None:
    os.read(0, 1)
    stop.signal = signal.SIGHUP

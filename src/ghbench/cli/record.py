"""`ghbench record`."""

from ghbench.app.record import record_files
from ghbench.cli.declaration import REQUIRED, Command, Option
from ghbench.cli.groups import (
    READING,
    STORE,
    TRUNK,
)
from ghbench.cli.values import (
    moment,
)
from ghbench.model.run import DEFAULT_RUN_FILE

COMMAND = Command(
    "Store runs in a history: a directory, or a git branch.",
    record_files,
    dict(
        **STORE,
        **TRUNK,
        **READING,
        run_file=Option(
            "Run files, or results files in any supported format.",
            REQUIRED,
            metavar="RUN...",
            positional=True,
            action_default=str(DEFAULT_RUN_FILE),
        ),
        commit_sha=Option("The commit, for a file that names none.", metavar="SHA"),
        branch=Option("The branch, for a file that names none.", metavar="NAME"),
        run_date=Option(
            "When it was measured, for a file that does not say, as in 2026-02-01T03:00Z.",
            metavar="DATE",
            parse=moment,
        ),
    ),
)

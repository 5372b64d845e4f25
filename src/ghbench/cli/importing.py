"""`ghbench import`."""

from ghbench.app.record import import_history
from ghbench.cli.declaration import REQUIRED, Command, Option
from ghbench.cli.groups import (
    STORE,
)

COMMAND = Command(
    "Bring a history of github-action-benchmark in, from its data.js or that file's JSON form.",
    import_history,
    dict(
        **STORE,
        file=Option(
            "The file, which may be gzipped.", REQUIRED, metavar="DATA_JS", positional=True
        ),
        testbed=Option(
            "The hardware that it was measured on, as `ghbench env` names it.", metavar="NAME"
        ),
    ),
)

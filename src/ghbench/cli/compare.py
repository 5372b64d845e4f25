"""`ghbench compare`."""

from ghbench.app.judge import judge_file
from ghbench.cli.declaration import Command, Option
from ghbench.cli.groups import (
    EXPECTING,
    GATE,
    READING,
    STORE,
    TRUNK,
)
from ghbench.model.run import DEFAULT_RUN_FILE

COMMAND = Command(
    "Judge a run: by its own paired values, against its history, or against another run.",
    judge_file,
    dict(
        **STORE,
        **TRUNK,
        **GATE,
        **EXPECTING,
        **READING,
        run_file=Option(
            "A run file, a results file in any supported format, or a stored run's commit or id.",
            DEFAULT_RUN_FILE,
            metavar="[RUN]",
            positional=True,
        ),
        baseline=Option(
            "Another run to compare with: a file, or the commit or id of a stored run.",
            metavar="RUN",
        ),
        baseline_testbed=Option(
            "Compares every testbed with the baseline's values on this one.", metavar="NAME"
        ),
    ),
)

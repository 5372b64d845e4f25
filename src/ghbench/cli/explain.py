"""`ghbench explain`."""

from ghbench.app.explain import explain
from ghbench.cli.declaration import REQUIRED, Command, Option

COMMAND = Command(
    "Say which kernels, operators or functions account for a change, from profiles.",
    explain,
    dict(
        new=Option(
            "Profiles of the new code, one for each capture.",
            REQUIRED,
            metavar="NEW...",
            positional=True,
        ),
        baseline=Option("A profile of the old code. Repeat it for each capture.", metavar="OLD"),
        json=Option("Writes the parts there as JSON, in seconds per capture.", metavar="FILE"),
    ),
)

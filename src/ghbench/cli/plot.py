"""`ghbench plot`."""

from ghbench.app.plot import plot
from ghbench.cli.declaration import Command, Option
from ghbench.cli.groups import DRAWING, READING, STORE
from ghbench.cli.values import at_least
from ghbench.model.run import DEFAULT_OUTPUT, DEFAULT_RUN_FILE

COMMAND = Command(
    "Draw a run, or the trends of a history.",
    plot,
    dict(
        **DRAWING,
        **READING,
        **STORE,
        run_file=Option(
            f"A run file, or any supported results file. By default, {DEFAULT_RUN_FILE}.",
            metavar="[RUN]",
            positional=True,
        ),
        output=Option(
            "A .png or .svg file for one sheet of all plots, or a folder for a file per plot.",
            DEFAULT_OUTPUT / "figures",
            metavar="PATH",
        ),
        image_format=Option("The format of the files in a folder.", "png"),
        commit_sha=Option("The commit for the title, for a file that names none.", metavar="SHA"),
        trends=Option(
            "Draws the history's trends instead of a run. Naming a history and no run does too.",
            False,
        ),
        last=Option(
            "How many of the newest runs a trend shows.", 100, metavar="N", parse=at_least(1)
        ),
    ),
)

"""`ghbench request`."""

from ghbench.app.request import take_request
from ghbench.cli.declaration import Command, Option
from ghbench.cli.groups import (
    TOKEN,
)

COMMAND = Command(
    "Turn `/bench` on a pull request, or a dispatch, into an authorised request for fixed commits.",
    take_request,
    dict(
        **TOKEN,
        command=Option("What a comment must start with.", "/bench", metavar="WORD"),
        ref=Option(
            "For a dispatch: the branch to try. By default, the one that it was run on.",
            metavar="REF",
        ),
        select=Option(
            "For a dispatch: the selection, and perhaps `--expect-faster 10%`.", "", metavar="WORDS"
        ),
        suite=Option(
            "The trusted suite file, to answer a selection that matches nothing.", metavar="FILE"
        ),
    ),
)

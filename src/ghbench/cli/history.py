"""Look into a history, and tend it."""

from ghbench.app import history, steps
from ghbench.cli.declaration import REQUIRED, Command, Option
from ghbench.cli.groups import (
    STORE,
)
from ghbench.cli.values import (
    age,
    assignment,
    at_least,
)

_SERIES = dict(
    select=Option(
        "Benchmark globs and key=value filters. By default, all.",
        (),
        metavar="[SELECT]...",
        positional=True,
    ),
    metric=Option("A metric, or a glob. By default, all of them.", metavar="NAME"),
)

COMMANDS = {
    "list": Command(
        "List the newest stored runs, and the history's notes.",
        history.list_runs,
        dict(
            **STORE,
            last=Option("How many runs to list.", 30, metavar="N", parse=at_least(1)),
            pr=Option("Only this pull request's runs.", metavar="NUMBER", parse=at_least(1)),
        ),
    ),
    "events": Command(
        "List the steps of trunk, each with the command that bisects it.",
        steps.list_events,
        dict(
            **STORE,
            **_SERIES,
            last=Option("How many events to list.", 20, metavar="N", parse=at_least(1)),
        ),
    ),
    "accept": Command(
        "Mark a step as intended. Baselines start there, and reports stop naming it.",
        steps.accept,
        dict(
            **STORE,
            step=Option(
                "The first commit, or the first run, that has the new level.",
                REQUIRED,
                metavar="COMMIT_OR_RUN",
                positional=True,
            ),
            **_SERIES,
            reason=Option("Why, for whoever reads the history later.", "", metavar="TEXT"),
            undo=Option("Takes back the acceptance of these series at this step.", False),
        ),
    ),
    "export": Command(
        "Write the whole history as CSV, with a row for each run and series.",
        history.export,
        dict(
            **STORE,
            output=Option("The file to write.", REQUIRED, metavar="FILE"),
        ),
    ),
    "exclude": Command(
        "Keep a bad run out of baselines, trends and events. The run itself stays.",
        history.exclude,
        dict(
            **STORE,
            run=Option("The run's id, or its commit.", REQUIRED, metavar="RUN", positional=True),
            reason=Option("Why, for whoever reads the history later.", "", metavar="TEXT"),
            undo=Option("Takes the run in again.", False),
        ),
    ),
    "rename": Command(
        "Continue series under a new name or a new param. The stored runs stay as they are.",
        history.rename,
        dict(
            **STORE,
            old=Option(
                "The benchmark's name, or a glob.", REQUIRED, metavar="OLD", positional=True
            ),
            new=Option("Its new name.", metavar="[NEW]", positional=True),
            where=Option(
                "Only the series with this param, metric, testbed or suite.",
                (),
                metavar="NAME=VALUE",
                parse=assignment,
            ),
            to=Option(
                "Their new param, metric, testbed or suite. `NAME=` takes a param away.",
                (),
                metavar="NAME=VALUE",
                parse=assignment,
            ),
            unit=Option(
                "The unit that their stored numbers were really in, if it was misread or absent.",
                metavar="UNIT",
            ),
            dry_run=Option("Shows what would be renamed, and changes nothing.", False),
            undo=Option("Takes back the rename that had these arguments.", False),
        ),
    ),
    "prune": Command(
        "Delete the runs of pull requests that have long had no new one. Trunk is never pruned.",
        history.prune,
        dict(
            **STORE,
            older_than=Option(
                "The age of a pull request's newest run, as in 90d.",
                REQUIRED,
                metavar="DURATION",
                parse=age,
            ),
            dry_run=Option("Counts what would go, and deletes nothing.", False),
        ),
    ),
}

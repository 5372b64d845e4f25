"""`ghbench init`."""

from ghbench.app.init import init
from ghbench.cli.declaration import Command, Option

COMMAND = Command(
    "Find a repository's benchmarks, and write a suite and a workflow. Nothing is overwritten.",
    init,
    dict(
        run=Option("A command to measure, instead of what is found.", metavar="COMMAND"),
        results=Option(
            "Where that command leaves its results: a file, a glob or `stdout`.", metavar="PATH"
        ),
        benchmark=Option("The name of that command's benchmark.", "benchmark", metavar="NAME"),
        runs_on=Option(
            "A label of the runner. By default, that of the job found, else self-hosted.",
            (),
            metavar="LABEL",
        ),
        deploy=Option("The workflow also deploys the dashboard to GitHub Pages.", False),
    ),
)

"""`ghbench env`."""

from ghbench.app.environment import check_machine
from ghbench.cli.declaration import Command, Option
from ghbench.cli.values import at_least

COMMAND = Command(
    "Find the GPUs, say what will make numbers noisy, and build the benchmarks' Python.",
    check_machine,
    dict(
        require_gpus=Option(
            "Fails unless the job has this many GPUs.", 0, metavar="N", parse=at_least(0)
        ),
        ignore_process=Option(
            "A glob for the name of a process that may share a GPU, such as Xorg.",
            (),
            metavar="NAME",
        ),
        python_version=Option(
            "Builds an environment with this Python, as in `3.12`.", metavar="VERSION"
        ),
        install=Option(
            "Arguments of `uv pip install`, such as `-r requirements.txt`. They run in order.",
            (),
            metavar="LINE",
        ),
        refresh=Option("Asks the package index again, as nightlies need.", False),
    ),
)

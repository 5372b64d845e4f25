"""`ghbench merge`."""

from ghbench.app.merge import merge_files
from ghbench.cli.declaration import Command, Option
from ghbench.cli.groups import DESCRIBING
from ghbench.cli.values import expectation
from ghbench.model.run import DEFAULT_RUN_FILE

COMMAND = Command(
    "Make one run of many shards, and fail if one is missing, corrupt or foreign.",
    merge_files,
    dict(
        **DESCRIBING,
        files=Option(
            "Shards, or results files in any supported format.",
            (),
            metavar="[FILE]...",
            positional=True,
        ),
        input_dir=Option("A folder to search for shards.", (), metavar="DIR"),
        output=Option("The merged run.", DEFAULT_RUN_FILE, metavar="FILE"),
        run_id=Option(
            "A shard of another run is foreign. By default, the workflow run's id.", metavar="ID"
        ),
        commit_sha=Option(
            "A shard of another commit is foreign. By default, the commit of most shards.",
            metavar="SHA",
        ),
        branch=Option("By default, the branch that the shards name.", metavar="NAME"),
        expect=Option(
            "How many shards must arrive, or the names of the shards, files or folders. "
            "Shards of `--shard I/N` need none.",
            metavar="N_OR_NAMES",
            parse=expectation,
        ),
        allow_missing=Option("Only warns of a shard that did not arrive.", False),
        raw=Option("Writes sglang's consolidated file, from its partition files.", False),
    ),
)

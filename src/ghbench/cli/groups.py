"""The options that several commands share."""

from ghbench.cli.declaration import Option
from ghbench.cli.values import assignment, at_least, finite, json_field, matrix_values, shard_of
from ghbench.machine.locks import DEFAULT_FOLDER
from ghbench.model.run import DEFAULT_BRANCH, DEFAULT_OUTPUT, DEFAULT_SUITE, LOCAL_HISTORY
from ghbench.model.units import parse_duration, parse_share, parse_size
from ghbench.readers.source import checked_path, checked_pattern
from ghbench.suite.schema import gpu_count

TOKEN = dict(
    token=Option(
        "The token for git and GitHub's API. It goes to no other host, and to no benchmark.",
        envvar="GITHUB_TOKEN",
        action_default="${{ github.token }}",
    ),
)
LEASES = dict(
    gpus=Option("How many idle GPUs to lease, or `all`.", metavar="N", parse=gpu_count),
    gpu_memory=Option("What each must have free, as in `10GiB`.", metavar="SIZE", parse=parse_size),
    gpu_wait=Option(
        "How long to wait for a lease.", "30m", metavar="DURATION", parse=parse_duration
    ),
    ignore_process=Option(
        "A glob for the name of a process that may share a GPU, such as Xorg.", (), metavar="NAME"
    ),
    lease_dir=Option(
        f"The folder that the host's jobs share leases in. By default, {DEFAULT_FOLDER}.",
        metavar="DIR",
        envvar="GHBENCH_LEASE_DIR",
    ),
)
MEASURING = dict(
    **LEASES,
    select=Option(
        "Name globs and key=value filters, as in `llama-* tp=4,8 or bert-*`. By default, all.",
        (),
        metavar="[SELECT]...",
        positional=True,
    ),
    skip=Option("A selection to leave out.", (), metavar="SELECT"),
    suite=Option(f"The suite file. By default, {DEFAULT_SUITE}.", metavar="FILE"),
    suite_ref=Option(
        "Reads the suite file from this trusted commit, and not from the tree.", metavar="REF"
    ),
    run=Option("One command to measure, instead of a suite.", metavar="COMMAND"),
    results=Option(
        "Where that command leaves its results: a file, a glob or `stdout`. "
        "Without it, its wall time is measured.",
        metavar="PATH",
    ),
    benchmark=Option("The name of that command's benchmark.", metavar="NAME"),
    set=Option("Overrides one of the suite's `vars`.", (), metavar="NAME=VALUE", parse=assignment),
    repeat=Option("Launches to measure, for every case.", parse=at_least(1), metavar="N"),
    warmup=Option("Launches to discard first, for every case.", parse=at_least(0), metavar="N"),
    timeout=Option(
        "The limit of one launch, for every case.", metavar="DURATION", parse=parse_duration
    ),
    slurm=Option(
        "Whether to measure in a Slurm allocation. By default, if the suite has the key `slurm`."
    ),
    container=Option("Whether the suite's containers are used.", True),
    max_time=Option(
        "Stops measuring after this long, in time to upload what there is.",
        metavar="DURATION",
        parse=parse_duration,
    ),
    shard=Option("Measures the I-th of N parts of the plan.", metavar="I/N", parse=shard_of),
    shard_name=Option(
        "By default it is made of the job, its matrix values, the suite and the selection.",
        metavar="NAME",
    ),
    testbed=Option(
        "The hardware class. By default, what the results say, else the GPU's model.",
        metavar="NAME",
    ),
    tree=Option(
        "The checkout that is measured. By default, the one in the working folder.", metavar="DIR"
    ),
    branch=Option("The measured branch, where git cannot tell.", metavar="NAME"),
    run_id=Option("By default, the workflow run's id.", metavar="ID"),
    output=Option("The folder for run.json and the logs.", DEFAULT_OUTPUT, metavar="DIR"),
    show_output=Option(
        "Prints all that the commands print. It is always in the log files.",
        False,
        envvar="RUNNER_DEBUG",
        action_default="${{ runner.debug == '1' }}",
    ),
    job_matrix=Option(
        "The job's matrix values as JSON, which set its shard apart.",
        metavar="JSON",
        parse=matrix_values,
        action_default="${{ toJSON(matrix) }}",
    ),
)
_OF_A_SHARD = ("shard", "shard_name", "branch", "run_id", "job_matrix")
OUTSIDE_A_SHARD = {name: option for name, option in MEASURING.items() if name not in _OF_A_SHARD}
EXPECTING = dict(
    expect_faster=Option(
        "Fails unless a series is proven better by this much, nothing has regressed, and no output "
        "differs. A paired run goes on until it can tell.",
        metavar="PERCENT",
        parse=parse_share,
    ),
)
PAIRING = dict(
    baseline=Option(
        "A commit or a folder to measure too, launch by launch with this tree. `auto` is a pull "
        "request's base, on a push the branch's last measured commit, and otherwise the merge base "
        "with the default branch.",
        metavar="REF_OR_DIR",
    ),
    margin=Option(
        "In a paired run, a series is unchanged once a slowdown beyond this is ruled out.",
        "5%",
        metavar="PERCENT",
        parse=parse_share,
    ),
    max_rounds=Option(
        "The most launches of a paired case, in rounds of four launches. By default 20, and with "
        "`max-time` more while a series leans towards a slowdown.",
        metavar="N",
        parse=at_least(1),
    ),
    measure_on=Option("Goes on after a proven regression, until every series is decided.", False),
    paths=Option("Whether a benchmark is skipped if the change touches none of its `paths`.", True),
)
READING = dict(
    format=Option("Forces a format instead of recognising it.", metavar="NAME"),
    benchmark=Option("The benchmark's name, for a file that gives none.", metavar="NAME"),
    param=Option("A param to add to every result.", (), metavar="NAME=VALUE", parse=assignment),
    testbed=Option("The hardware class, instead of what the file says.", metavar="NAME"),
    suite_name=Option("The suite's name, for a file that gives none.", metavar="NAME"),
)
DESCRIBING = dict(
    **READING,
    metric=Option("The metric's name, for a file that gives none.", metavar="NAME"),
    unit=Option("The unit, for a file that gives none.", metavar="UNIT"),
    better=Option("The direction, for a file that gives none."),
    skip_first=Option("How many lines of numbers to drop.", 0, metavar="N", parse=at_least(0)),
    reduce=Option("The statistic to take, where a tool gives several. Each format has its own."),
    param_column=Option(
        "A table's numeric column that is a param, and no metric, or `none`.", (), metavar="NAME"
    ),
    decimal=Option("The decimal mark, where a table leaves it open."),
    pattern=Option(
        "Reads any log: a regular expression whose named groups are columns.",
        metavar="REGEX",
        parse=checked_pattern,
    ),
    field=Option(
        "Reads any JSON: a column, and its JMESPath expression.",
        (),
        metavar="NAME=PATH",
        parse=json_field,
    ),
    rows=Option("Where the entries are that `field` reads.", metavar="PATH", parse=checked_path),
)
STORE = dict(
    **TOKEN,
    history=Option(
        f"A directory that holds the history. Off GitHub, the default is {LOCAL_HISTORY}.",
        metavar="DIR",
    ),
    history_branch=Option(
        f"A git branch that holds the history. On GitHub, the default is {DEFAULT_BRANCH}.",
        metavar="NAME",
    ),
    history_remote=Option(
        "The repository of that branch. By default, the checkout's origin.", metavar="URL"
    ),
    history_token=Option(
        "The token for that repository, where `token` cannot reach it.",
        envvar="GHBENCH_HISTORY_TOKEN",
    ),
)
TRUNK = dict(
    default_branch=Option(
        "The branch whose runs are the baseline. By default, the repository's default branch.",
        metavar="NAME",
    ),
    trunk=Option(
        "Whether the run counts towards the baseline. By default it does if it measured the "
        "default branch, without `set` and, off CI, without local changes."
    ),
)
GATE = dict(
    comment=Option("Keeps one comment on the pull request up to date.", True),
    comment_key=Option(
        "Keeps two jobs' comments apart. By default, there is one for each suite.", metavar="TEXT"
    ),
    site_url=Option(
        "The address of the deployed benchmarks page, for the comment to link to.", metavar="URL"
    ),
    accept_label=Option(
        "The label that accepts a pull request's regressions.", "accept-regression", metavar="NAME"
    ),
    open_issue=Option("Reports the default branch's new suspects in one issue.", False),
    fail_on=Option("What fails the job. Each level includes those before it.", "error"),
    max_change=Option(
        "A budget for every gated series: the largest change for the worse that is allowed.",
        metavar="PERCENT",
        parse=parse_share,
    ),
    json=Option("Writes the comparison there as JSON.", metavar="FILE"),
    markdown=Option("Writes the report there as Markdown.", metavar="FILE"),
)
DRAWING = dict(
    x=Option(
        "What goes along the x axis: a param, benchmark, testbed or suite, or another metric.",
        metavar="NAME",
    ),
    hue=Option("What the colours stand for: a param, benchmark, testbed or suite.", metavar="NAME"),
    metric=Option("A metric to draw, or a glob. By default, all of them.", (), metavar="NAME"),
    kind=Option(
        "auto draws lines over a numeric param with three or more values, and otherwise bars. "
        "frontier is a serving run's throughput per user against its total.",
        "auto",
    ),
    log=Option(
        "Whether the value axis is logarithmic. By default it is where values lie far apart."
    ),
    reference_line=Option(
        "Draws a dashed line at this value, in s for times and B for sizes. Ratios get one at 1.",
        metavar="NUMBER",
        parse=finite,
    ),
    title=Option("The title, to which the measured commit is added.", metavar="TEXT"),
    label=Option(
        "Renames a benchmark, metric, param or param value. Values are drawn in this order.",
        (),
        metavar="OLD=NEW",
        parse=assignment,
    ),
)

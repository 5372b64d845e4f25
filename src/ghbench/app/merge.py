"""Makes one run of many shards, and fails if one is missing, corrupt or foreign."""

from dataclasses import dataclass
from pathlib import Path

from ghbench.app.headers import now, with_workflow_header
from ghbench.app.job import Job
from ghbench.app.reading import Description, Reading, expanded, load_file, read_options
from ghbench.app.shard_files import find_shard_files
from ghbench.errors import BadInput, CheckFailed, counted
from ghbench.files import write_atomically
from ghbench.loading import read_bytes
from ghbench.model.merging import merge
from ghbench.model.run import Run, RunHeader
from ghbench.readers.formats import Interpretation, refuse_idle_options
from ghbench.readers.sglang_raw import Consolidation
from ghbench.report.blocks import Block, Heading
from ghbench.report.results import problems, run_report


@dataclass(frozen=True)
class Merging:
    files: tuple[Path, ...]
    input_dir: tuple[Path, ...]
    output: Path
    run_id: str | None
    commit_sha: str | None
    branch: str | None
    expect: int | list[str] | None
    allow_missing: bool
    raw: bool
    reading: Reading
    description: Description


@dataclass
class _Merged:
    content: str | bytes
    blocks: list[Block]
    shards: int
    missing: list[str]
    rejected: list[str]


def merge_files(job: Job, options: Merging) -> None:
    if not (options.files or options.input_dir):
        raise BadInput("there is nothing to merge. Give files, or --input-dir DIR")
    found = (
        find_shard_files(folder, options.output, raw=options.raw) for folder in options.input_dir
    )
    files = [*expanded(options.files), *(file for files in found for file in files)]
    absent = [file for file in files if options.allow_missing and not file.exists()]
    files = [file for file in files if file not in absent]
    github = job.github
    run_id = options.run_id or (github.run_id if github else None)
    wanted = RunHeader(run_id=run_id, commit_sha=options.commit_sha, branch=options.branch or None)

    merged = (_consolidate if options.raw else _merge)(job, files, wanted, options)
    merged.missing += map(str, absent)
    write_atomically(options.output, merged.content)
    job.set_outputs(
        run_file=options.output,
        shards=merged.shards,
        complete=bool(merged.shards and not merged.missing and not merged.rejected),
        artifact_name=job.artifact_name("run", options.output),
    )
    job.show(merged.blocks)

    missing = [f"{shard} did not arrive" for shard in merged.missing]
    if options.allow_missing and missing:
        job.warn("; ".join(missing))
    if faults := [*merged.rejected, *([] if options.allow_missing else missing)]:
        raise CheckFailed(f"{'; '.join(faults[:10])}. {options.output} holds what did arrive")


def _merge(job: Job, files: list[Path], wanted: RunHeader, options: Merging) -> _Merged:
    read: list[tuple[str, Interpretation]] = []
    unreadable = [] if files else [_nothing_arrived(options)]
    for file in files:
        try:
            read.append((str(file), load_file(file, options.reading, options.description)))
        except BadInput as error:
            unreadable.append(str(error))
    if not unreadable:  # an option may have been meant for a file that is damaged
        told = read_options(options.reading, options.description)
        refuse_idle_options(told, [file for _, file in read if file.format != "run"])
    runs = [(name, file.run) for name, file in read]
    run = with_workflow_header(job, merge(runs, wanted))
    run.merged_by = f"the merge in {job.name}" if job.name else "a merge"
    run.run_date = run.run_date or now()
    run.expected = _still_expected(options, [Path(file) for file, _ in runs]) or run.expected
    rejected = [*unreadable, *run.rejected]
    run.rejected = rejected if files or not run.missing_shards else []  # which say it already
    return _Merged(run.to_json(), run_report(run), len(run.shards), run.missing_shards, rejected)


def _consolidate(job: Job, files: list[Path], wanted: RunHeader, options: Merging) -> _Merged:
    whole = Consolidation(wanted.run_id)
    rejected = [] if files else [_nothing_arrived(options)]
    arrived = []
    for file in files:
        try:
            whole.add(str(file), read_bytes(file))
            arrived.append(file)
        except BadInput as error:
            rejected.append(str(error))
    header = with_workflow_header(
        job, Run(**wanted.header_fields() | {"run_id": whole.run_id}, results=[])
    )
    header.expected = _still_expected(options, arrived)
    missing = header.missing_shards
    empty = [f"the results of {name} (its list is empty)" for name in whole.empty]
    if isinstance(options.expect, int):
        absent = options.expect - whole.partitions - len(empty)
        missing = [f"{absent} of the {options.expect} expected shards"] if absent > 0 else []
    missing += empty
    if empty and not whole.partitions:
        rejected.append("no partition holds results. Look at the jobs that measure")
    blocks = [
        Heading(f"{counted(whole.partitions, 'partition')} consolidated", 2),
        *problems([], [*rejected, *(f"{shard} did not arrive" for shard in missing)]),
    ]
    content = whole.to_json(now(), header.commit_sha, header.branch)
    return _Merged(content, blocks, whole.partitions, missing, rejected)


def _still_expected(options: Merging, arrived: list[Path]) -> int | list[str] | None:
    """What `--expect` still asks for. A tool's own file goes by its file's or folder's name."""
    if not isinstance(options.expect, list):
        return options.expect
    names = {name for file in arrived for name in (file.stem, *file.parts)}
    return [name for name in options.expect if name not in names]


def _nothing_arrived(options: Merging) -> str:
    folders = ", ".join(map(str, (*options.files, *options.input_dir)))
    return f"no shard arrived in {folders}. Look at the jobs that measure, and at `needs:`"

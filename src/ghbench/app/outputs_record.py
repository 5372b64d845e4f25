"""Runs a function on each case, and records its tensors. A case that fails is recorded as that."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ghbench.app.headers import measured_header, now
from ghbench.app.job import Job
from ghbench.app.planning import Leases, leasing
from ghbench.errors import BadInput, Cancelled, CheckFailed, counted
from ghbench.git.checkout import find_checkout
from ghbench.loading import decode, read_text
from ghbench.machine.gpus.detect import find_gpus
from ghbench.machine.host import PACKAGES_PROBE, describe_environment, detect_testbed, packages_in
from ghbench.machine.stopping import Stop, Stopped
from ghbench.measure.executor import gpu_pool
from ghbench.model.base import digest
from ghbench.model.params import Params
from ghbench.model.units import format_value
from ghbench.outputs import recorder
from ghbench.outputs.recording import Manifest, RecordedCase, in_shard
from ghbench.outputs.workers import WorkerPool
from ghbench.programs import NOT_STARTED, call_users, users_environment
from ghbench.report.blocks import Block, Heading, Paragraph, Table
from ghbench.suite.cases import expand_suite
from ghbench.suite.document import parse_document


@dataclass(frozen=True)
class Recording:
    function: str
    cases: Path | None
    cases_from: str | None
    suite: Path | None
    output: Path
    seed: int
    shard: tuple[int, int] | None
    python: str
    workers: int
    timeout: float
    max_size: float | None
    job_matrix: str | None
    leases: Leases


def record_outputs(job: Job, options: Recording) -> None:
    everything, shard = _all_cases(options), options.shard or (1, 1)
    cases = {name: params for name, params in everything.items() if in_shard(name, shard)}
    folder = options.output / "shard-{}-of-{}".format(*shard) if options.shard else options.output
    manifest = _manifest(job, options, list(cases), digest(sorted(everything)))
    job.set_outputs(
        recording=folder,
        artifact_suffix="shard-{}-of-{}-{}".format(*shard, manifest.attempt),
        report_artifact=job.artifact_name("outputs-report", options.job_matrix),
    )
    done = recorder.begin(manifest, folder)
    pool = WorkerPool(
        options.python, options.function, options.seed, options.timeout, folder.absolute()
    )
    with Stop().listening() as stop:
        try:
            with _places(job, options, stop) as places:
                recorder.record(manifest, cases, done, pool, places, stop)
        except Stopped:
            progress = f"{len(done):,} of {counted(len(cases), 'case')}"
            raise Cancelled(
                f"cancelled after {progress}. Run it again to resume", stop.signal or 0
            ) from None
    size = sum(path.stat().st_size for path in folder.iterdir())
    job.show(_report(manifest, done, size))
    if options.max_size and size > options.max_size:
        raise CheckFailed(
            f"the recording has {format_value(size, 'B')}, over the max-size of "
            f"{format_value(options.max_size, 'B')}. Raise that, use shards, or a shared directory"
        )


def _all_cases(options: Recording) -> dict[str, Params]:
    if sum(map(bool, (options.cases, options.cases_from, options.suite))) != 1:
        raise BadInput("give one of --cases, --cases-from and --suite")
    if options.suite:
        document = parse_document(str(options.suite), read_text(options.suite))
        expanded = expand_suite(document, {}, {"run": "true"})  # its commands are not used
        return {case.name: case.params for case in expanded.cases}
    text = read_text(options.cases) if options.cases else _printed(options.cases_from or "")
    lines = (line.strip() for line in text.splitlines())
    if found := {line: Params() for line in lines if line and not line.startswith("#")}:
        return found
    raise BadInput(f"{options.cases or options.cases_from} gives no case. Write one on each line")


def _printed(command: str) -> str:
    if not (reply := call_users(["bash", "-e", "-o", "pipefail", "-c", command])).ok:
        ending = f"--cases-from: the command exited with status {reply.status}"
        raise BadInput(f"{ending}\n{reply.complaint[-2000:]}".strip())
    return decode(reply.output, "--cases-from")


def _manifest(job: Job, options: Recording, cases: list[str], case_list: str) -> Manifest:
    github, inventory = job.github, find_gpus()
    source = Path(options.function.rpartition(":")[0])
    if source.suffix == ".py" and not source.is_file():
        raise BadInput(f"there is no file {source}. Name the function as in ops.py:run")
    environment = describe_environment(inventory, ())
    if (probe := call_users([options.python, "-c", PACKAGES_PROBE])).status == NOT_STARTED:
        raise BadInput(f"--python {options.python}: {probe.complaint}")
    environment.packages = packages_in(probe.text)
    code = source.read_text(errors="replace") if source.suffix == ".py" else ""
    return Manifest(
        run_id=github.run_id if github else None,
        attempt=github.attempt if github else 1,
        date=now(),
        commit_sha=measured_header(job, find_checkout(Path.cwd()), None, None).commit_sha,
        seed=options.seed,
        function=digest([options.function.rpartition(":")[2], code]),
        case_list=case_list,
        shard=options.shard or (1, 1),
        testbed=detect_testbed(inventory),
        environment=environment,
        cases=cases,
    )


@contextlib.contextmanager
def _places(job: Job, options: Recording, stop: Stop) -> Iterator[list[dict[str, str]]]:
    """The environment of each worker. With a lease, each sees one GPU."""
    env, memory = users_environment(), options.leases.gpu_memory
    if not (options.leases.gpus or memory):
        yield [env] * options.workers
        return
    with gpu_pool(leasing(job, options.leases), stop).acquire(
        options.leases.gpus or 1, memory
    ) as lease:
        places = []
        for gpu, reading in zip(lease.gpus, lease.read(), strict=True):
            room = int((reading.memory_free or 0) // memory) if memory else options.workers
            places += [lease.vendor.pinned(env, [gpu], "auto")] * max(1, min(options.workers, room))
        yield places


def _report(manifest: Manifest, done: dict[str, RecordedCase], size: int) -> list[Block]:
    frameworks = (f"{name} {version}" for name, version in manifest.frameworks.items())
    facts = [manifest.testbed, *frameworks, f"seed {manifest.seed}", format_value(size, "B")]
    failed = [
        [e.name, e.status, e.message] for e in done.values() if e.status not in ("ok", "skipped")
    ]
    return [
        Heading(f"Recorded {counted(len(done), 'case')}: {recorder.tally(done) or 'none'}", 2),
        Paragraph(" · ".join(facts)),
        *([Table(["case", "status", "why"], failed)] if failed else []),
    ]

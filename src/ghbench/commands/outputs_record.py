"""Run a function on each case, and record its tensors. A case that fails is recorded as that."""

import contextlib
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ghbench.commands.declaration import REQUIRED, at_least, option
from ghbench.commands.headers import measured_header, now
from ghbench.commands.leasing import LeaseOptions
from ghbench.commands.outputs_cases import CaseOptions
from ghbench.commands.planning import matrix_values, shard_of
from ghbench.commands.reading import DEFAULT_OUTPUT
from ghbench.commands.reporting import report
from ghbench.errors import BadInput, Cancelled, CheckFailed, counted
from ghbench.git.checkout import find_checkout
from ghbench.github import context, workflow
from ghbench.github.environment import environment_for_benchmarks
from ghbench.machine.gpus.detect import find_gpus
from ghbench.machine.host import PACKAGES_PROBE, describe_environment, detect_testbed, packages_in
from ghbench.machine.stopping import Stop, Stopped
from ghbench.measure.executor import lessor_for
from ghbench.model.base import digest
from ghbench.model.units import format_value, parse_duration, parse_size
from ghbench.outputs import recorder
from ghbench.outputs.recording import Entry, Manifest, in_shard
from ghbench.outputs.workers import Workforce
from ghbench.report.blocks import Block, Heading, Paragraph, Table


def _function(text: str) -> str:
    return text if ":" in text else f"{text}:run"


@dataclass(frozen=True, kw_only=True)
class Options(LeaseOptions, CaseOptions):
    function: str = option(
        "From a case to its outputs, as in `ops.py:run` or `package.module:run`.",
        REQUIRED,
        metavar="FUNCTION",
        positional=True,
        parse=_function,
    )
    output: Path = option("The recording's folder.", DEFAULT_OUTPUT / "outputs", metavar="DIR")
    seed: int = option("With the case, it decides the inputs.", 0, metavar="N", parse=at_least(0))
    shard: tuple[int, int] | None = option(
        "Takes the I-th of N parts of the cases.", metavar="I/N", parse=shard_of
    )
    python: str = option("The Python that has the framework.", "python3", metavar="PATH")
    workers: int = option(
        "Workers for each leased GPU, as far as each has `gpu-memory`. With no lease, in all.",
        1,
        metavar="N",
        parse=at_least(1),
    )
    timeout: float = option(
        "The limit of one case.", "10m", metavar="DURATION", parse=parse_duration
    )
    max_size: float | None = option(
        "Fails if the recording is larger, before it is uploaded.",
        metavar="SIZE",
        parse=parse_size,
        action_default="2GB",
    )
    job_matrix: str | None = option(
        "The job's matrix values as JSON, which set its report apart.",
        metavar="JSON",
        parse=matrix_values,
        action_default="${{ toJSON(matrix) }}",
    )


def main(options: Options) -> None:
    everything, shard = options.all_cases(), options.shard or (1, 1)
    cases = {name: params for name, params in everything.items() if in_shard(name, shard)}
    folder = options.output / "shard-{}-of-{}".format(*shard) if options.shard else options.output
    manifest = _manifest(options, list(cases), digest(sorted(everything)))
    workflow.set_outputs(
        recording=folder,
        artifact_suffix="shard-{}-of-{}-{}".format(*shard, manifest.attempt),
        report_artifact=workflow.artifact_name("outputs-report", options.job_matrix),
    )
    done = recorder.begin(manifest, folder)
    force = Workforce(
        options.python, options.function, options.seed, options.timeout, folder.absolute()
    )
    with Stop().listening() as stop:
        try:
            with _places(options, stop) as places:
                recorder.record(manifest, cases, done, force, places, stop)
        except Stopped:
            progress = f"{len(done):,} of {counted(len(cases), 'case')}"
            raise Cancelled(
                f"cancelled after {progress}. Run it again to resume", stop.signal or 0
            ) from None
    size = sum(path.stat().st_size for path in folder.iterdir())
    report(_report(manifest, done, size))
    if options.max_size and size > options.max_size:
        raise CheckFailed(
            f"the recording has {format_value(size, 'B')}, over the max-size of "
            f"{format_value(options.max_size, 'B')}. Raise that, use shards, or a shared directory"
        )


def _manifest(options: Options, cases: list[str], case_list: str) -> Manifest:
    github, inventory = context.current(), find_gpus()
    source = Path(options.function.rpartition(":")[0])
    if source.suffix == ".py" and not source.is_file():
        raise BadInput(f"there is no file {source}. Name the function as in ops.py:run")
    environment = describe_environment(inventory, ())
    try:
        probe = subprocess.run(
            [options.python, "-c", PACKAGES_PROBE],
            env=environment_for_benchmarks(),
            capture_output=True,
            text=True,
        )
    except OSError as error:
        raise BadInput(f"--python {options.python}: {error.strerror}") from None
    environment.packages = packages_in(probe.stdout)
    code = source.read_text(errors="replace") if source.suffix == ".py" else ""
    return Manifest(
        run_id=github.run_id if github else None,
        attempt=github.attempt if github else 1,
        date=now(),
        commit_sha=measured_header(find_checkout(Path.cwd()), None, None).commit_sha,
        seed=options.seed,
        function=digest([options.function.rpartition(":")[2], code]),
        case_list=case_list,
        shard=options.shard or (1, 1),
        testbed=detect_testbed(inventory),
        environment=environment,
        cases=cases,
    )


@contextlib.contextmanager
def _places(options: Options, stop: Stop) -> Iterator[list[dict[str, str]]]:
    """The environment of each worker. With a lease, each sees one GPU."""
    env, memory = environment_for_benchmarks(), options.gpu_memory
    if not (options.gpus or memory):
        yield [env] * options.workers
        return
    with lessor_for(options.leasing(), stop).acquire(options.gpus or 1, memory) as lease:
        places = []
        for gpu, reading in zip(lease.gpus, lease.read(), strict=True):
            room = int((reading.memory_free or 0) // memory) if memory else options.workers
            places += [lease.vendor.pinned(env, [gpu], lease.pin_by)] * max(
                1, min(options.workers, room)
            )
        yield places


def _report(manifest: Manifest, done: dict[str, Entry], size: int) -> list[Block]:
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

"""Finds a repository's benchmarks, and writes a suite and a workflow. Nothing is overwritten."""

import os
from pathlib import Path

from ghbench.app.job import Job
from ghbench.errors import BadInput
from ghbench.files import write_atomically
from ghbench.git.checkout import find_checkout
from ghbench.machine.gpus.detect import find_gpus
from ghbench.model.run import DEFAULT_OUTPUT, DEFAULT_SUITE
from ghbench.report.blocks import Bullets, Code, Paragraph
from ghbench.scaffold import old_action, pytest_files
from ghbench.scaffold.draft import Draft
from ghbench.scaffold.harness import harness_in
from ghbench.scaffold.texts import suite_text, workflow_text
from ghbench.suite.cases import expand_suite
from ghbench.suite.document import parse_document

WORKFLOW = Path(".github/workflows/ghbench.yml")


def init(
    job: Job,
    run: str | None,
    results: str | None,
    benchmark: str,
    runs_on: tuple[str, ...],
    deploy: bool,
) -> None:
    checkout = find_checkout(Path.cwd())
    root = checkout.root if checkout else Path.cwd()
    has_suite = os.path.lexists(root / DEFAULT_SUITE)
    if os.path.lexists(root / WORKFLOW) or (has_suite and run):
        taken = DEFAULT_SUITE if has_suite and run else WORKFLOW
        raise BadInput(f"{taken} exists, and stays as it is. Edit it, or move it away first")
    draft = Draft() if has_suite else _found(root, run, results, benchmark)
    draft.harness = harness_in(root, draft)
    draft.runs_on = list(runs_on) or draft.runs_on
    branch = (checkout and (checkout.default_branch or checkout.branch)) or "main"
    has_gpu = bool(find_gpus().gpus)
    if draft.harness:
        draft.notes.append(
            f"Head's copy of {', '.join(draft.harness)} will serve both sides of a paired run. If "
            "that holds code which is to be measured, remove `harness`."
        )
    if not (has_suite or has_gpu):
        draft.notes.append("On a GPU runner, add `gpus: 1` under `defaults`, to lease an idle GPU.")
    files = {} if has_suite else {DEFAULT_SUITE: suite_text(draft, has_gpu)}
    for path, text in files.items():
        expand_suite(parse_document(f"the new {path}", text), {}, {})
    files[WORKFLOW] = workflow_text(draft, branch, deploy)
    for path, text in files.items():
        write_atomically(root / path, text)
    done = Bullets([*draft.notes, *(f"Wrote {path}." for path in files), *_ignore_output(root)])
    job.show([done, Paragraph(f"Try it in {root}, then commit and push:"), Code("ghbench ci")])
    price = "On the runner, this says how noisy the benchmarks are, and what a verdict will cost:"
    job.show([Paragraph(price), Code("ghbench calibrate")])


def _ignore_output(root: Path) -> list[str]:
    file, line = root / ".gitignore", f"{DEFAULT_OUTPUT}/".encode()
    before = file.read_bytes() if file.is_file() else b""
    if line[:-1] in before:
        return []
    with file.open("ab") as opened:
        opened.write(b"\n" * (before[-1:] not in (b"", b"\n")) + line + b"\n")
    return [f"Added {line.decode()} to .gitignore."]


def _found(root: Path, run: str | None, results: str | None, benchmark: str) -> Draft:
    draft = Draft()
    if run:
        draft.add(benchmark, {"run": run} | ({"results": results} if results else {}))
        return draft
    if results:
        raise BadInput("--results describes the command in --run. Give that too")
    # A job that runs the benchmarks already knows best how, so the first find stands.
    for source in (old_action, pytest_files):
        source.find(root, draft)
        if draft.benchmarks:
            return draft
    nothing = "found no pytest-benchmark test, and no github-action-benchmark step to take over."
    raise BadInput(
        " ".join([nothing, *draft.notes, "Name the command: ghbench init --run COMMAND"])
    )

"""Find a repository's benchmarks, and write a suite and a workflow. Nothing is overwritten."""

import os
from dataclasses import dataclass
from pathlib import Path

from ghbench.adopt import old_action, pytest_files
from ghbench.adopt.draft import Draft
from ghbench.adopt.texts import suite_text, workflow_text
from ghbench.commands.declaration import option
from ghbench.commands.planning import DEFAULT_SUITE
from ghbench.commands.reading import DEFAULT_OUTPUT
from ghbench.commands.reporting import report
from ghbench.errors import BadInput
from ghbench.files import write_atomically
from ghbench.git.checkout import find_checkout
from ghbench.machine.gpus.detect import find_gpus
from ghbench.report.blocks import Bullets, Code, Paragraph
from ghbench.suite.cases import expand_suite
from ghbench.suite.document import parse_document

WORKFLOW = Path(".github/workflows/ghbench.yml")


@dataclass(frozen=True, kw_only=True)
class Options:
    run: str | None = option("A command to measure, instead of what is found.", metavar="COMMAND")
    results: str | None = option(
        "Where that command leaves its results: a file, a glob or `stdout`.", metavar="PATH"
    )
    benchmark: str = option("The name of that command's benchmark.", "benchmark", metavar="NAME")
    runs_on: tuple[str, ...] = option(
        "A label of the runner. By default, that of the job found, else self-hosted.",
        (),
        metavar="LABEL",
    )
    deploy: bool = option("The workflow also deploys the dashboard to GitHub Pages.", False)


def main(options: Options) -> None:
    checkout = find_checkout(Path.cwd())
    root = checkout.root if checkout else Path.cwd()
    has_suite = os.path.lexists(root / DEFAULT_SUITE)
    if os.path.lexists(root / WORKFLOW) or (has_suite and options.run):
        taken = DEFAULT_SUITE if has_suite and options.run else WORKFLOW
        raise BadInput(f"{taken} exists, and stays as it is. Edit it, or move it away first")
    draft = Draft() if has_suite else _found(root, options)
    draft.runs_on = list(options.runs_on) or draft.runs_on
    branch = (checkout and (checkout.default_branch or checkout.branch)) or "main"
    has_gpu = bool(find_gpus().gpus)
    if not (has_suite or has_gpu):
        draft.notes.append("On a GPU runner, add `gpus: 1` under `defaults`, to lease an idle GPU.")
    files = {} if has_suite else {DEFAULT_SUITE: suite_text(draft, has_gpu)}
    for path, text in files.items():
        expand_suite(parse_document(f"the new {path}", text), {}, {})
    files[WORKFLOW] = workflow_text(draft, branch, options.deploy)
    for path, text in files.items():
        write_atomically(root / path, text)
    done = Bullets([*draft.notes, *(f"Wrote {path}." for path in files), *_ignore_output(root)])
    report([done, Paragraph(f"Try it in {root}, then commit and push:"), Code("ghbench ci")])


def _ignore_output(root: Path) -> list[str]:
    file, line = root / ".gitignore", f"{DEFAULT_OUTPUT}/".encode()
    before = file.read_bytes() if file.is_file() else b""
    if line[:-1] in before:
        return []
    with file.open("ab") as opened:
        opened.write(b"\n" * (before[-1:] not in (b"", b"\n")) + line + b"\n")
    return [f"Added {line.decode()} to .gitignore."]


def _found(root: Path, options: Options) -> Draft:
    draft = Draft()
    if options.run:
        results = {"results": options.results} if options.results else {}
        draft.add(options.benchmark, {"run": options.run, **results})
        return draft
    if options.results:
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

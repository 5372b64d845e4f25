"""Turn `/bench` on a pull request, or a dispatch, into an authorised request for fixed commits."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from ghbench.commands.access import AccessOptions
from ghbench.commands.declaration import option
from ghbench.commands.reporting import report
from ghbench.errors import BadInput, MachineError
from ghbench.github import context, workflow
from ghbench.loading import read_text
from ghbench.report import markdown
from ghbench.report.blocks import Block, Code, Paragraph
from ghbench.suite.cases import expand_suite
from ghbench.suite.document import parse_document
from ghbench.suite.selection import select

if TYPE_CHECKING:
    from ghbench.github.bench_requests import Request


@dataclass(frozen=True, kw_only=True)
class Options(AccessOptions):
    command: str = option("What a comment must start with.", "/bench", metavar="WORD")
    ref: str | None = option(
        "For a dispatch: the branch to try. By default, the one that it was run on.", metavar="REF"
    )
    select: str = option("For a dispatch: the selection.", "", metavar="WORDS")
    suite: Path | None = option(
        "The trusted suite file, to answer a selection that matches nothing.", metavar="FILE"
    )


def main(options: Options) -> None:
    github = context.current()
    if not github or github.event_name not in ("issue_comment", "workflow_dispatch"):
        raise BadInput("a request comes from a workflow on `issue_comment` or `workflow_dispatch`")
    workflow.set_outputs(accepted=False)
    read = _from_comment if github.event_name == "issue_comment" else _from_dispatch
    if not (request := read(github, options)):
        return
    workflow.set_outputs(
        accepted=True,
        pr=request.pr,
        head_sha=request.head_sha,
        base_sha=request.base_sha,
        branch=request.branch,
        select="\n".join(request.select),
    )
    commits = f"{request.head_sha[:7]} against {request.base_sha[:7]}"
    report([Paragraph(f"Measuring {' '.join(request.select) or 'every case'}: {commits}.")])


def _from_comment(github: context.Context, options: Options) -> "Request | None":
    line = (github.payload("comment", "body") or "").strip().partition("\n")[0]
    is_new = github.payload("action") == "created"
    if not (github.pr and is_new and line.split()[:1] == [options.command]):
        report([Paragraph(f"This is no new {options.command} comment on a pull request.")])
        return None
    from ghbench.github import bench_requests, comments

    api, number, comment = options.api(), github.pr.number, github.payload("comment", "id")
    if not bench_requests.may_write(api, login := github.payload("comment", "user", "login")):
        report([Paragraph(f"{login} has no write permission, so nothing is run.")])
        return None
    request = None
    try:
        words = bench_requests.selection_in(line.removeprefix(options.command))
        request = _checked(
            bench_requests.for_pull_request(api, number, words, github.repository), options
        )
    except BadInput as error:
        usage = f"{options.command} [FULL_SHA] [NAME_GLOB ...] [KEY=VALUE ...]"
        answer: list[Block] = [Paragraph(f"Nothing was run: {error}"), Code(usage)]
        report(answer)
        comments.keep_comment(
            api, number, comments.Note(f"answer {comment}", markdown.render(answer))
        )
    try:
        bench_requests.react(api, number, comment, "rocket" if request else "confused")
    except MachineError as error:
        workflow.warn(str(error))
    return request


def _from_dispatch(github: context.Context, options: Options) -> "Request":
    """GitHub lets only those with write permission dispatch."""
    from ghbench.github import bench_requests

    ref, words = (
        options.ref or github.ref.split("/", 2)[-1],
        bench_requests.selection_in(options.select),
    )
    request = bench_requests.for_branch(options.api(), ref, github.default_branch or "main", words)
    return _checked(request, options)


def _checked(request: "Request", options: Options) -> "Request":
    if options.suite:
        document = parse_document(str(options.suite), read_text(options.suite))
        select(expand_suite(document, {}, {}).cases, request.select)
    return request

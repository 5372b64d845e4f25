"""Turns `/bench` on a pull request, or a dispatch, into an authorised request for fixed commits."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from ghbench.app.job import Job
from ghbench.errors import BadInput, MachineError
from ghbench.github import context
from ghbench.loading import read_text
from ghbench.report import markdown
from ghbench.report.blocks import Block, Code, Paragraph
from ghbench.suite import selection
from ghbench.suite.cases import expand_suite
from ghbench.suite.document import parse_document

if TYPE_CHECKING:
    from ghbench.github.bench_requests import Request


def take_request(job: Job, command: str, ref: str | None, select: str, suite: Path | None) -> None:
    github = job.github
    if not github or github.event_name not in ("issue_comment", "workflow_dispatch"):
        raise BadInput("a request comes from a workflow on `issue_comment` or `workflow_dispatch`")
    job.set_outputs(accepted=False)
    request: Request | None
    if github.event_name == "workflow_dispatch":
        request = _checked(_from_dispatch(job, github, ref, select), suite)
    elif not (request := _from_comment(job, github, command, suite)):
        return
    job.set_outputs(
        accepted=True,
        pr=request.pr,
        head_sha=request.head_sha,
        base_sha=request.base_sha,
        branch=request.branch,
        select="\n".join(request.select),
        expect_faster=f"{100 * request.expect_faster:g}%" if request.expect_faster else "",
    )
    commits = f"{request.head_sha[:7]} against {request.base_sha[:7]}"
    job.show([Paragraph(f"Measuring {' '.join(request.select) or 'every case'}: {commits}.")])


def _from_comment(
    job: Job, github: context.Context, command: str, suite: Path | None
) -> "Request | None":
    line = (github.payload("comment", "body") or "").strip().partition("\n")[0]
    is_new = github.payload("action") == "created"
    if not (github.pr and is_new and line.split()[:1] == [command]):
        job.show([Paragraph(f"This is no new {command} comment on a pull request.")])
        return None
    from ghbench.github import bench_requests, comments

    api, number, comment = job.api(), github.pr.number, github.payload("comment", "id")
    if not bench_requests.may_write(api, login := github.payload("comment", "user", "login")):
        job.show([Paragraph(f"{login} has no write permission, so nothing is run.")])
        return None
    request = None
    try:
        expected, rest = bench_requests.expectation_in(line.removeprefix(command))
        words = bench_requests.selection_in(rest)
        asked = bench_requests.for_pull_request(api, number, words, github.repository)
        request = _checked(replace(asked, expect_faster=expected), suite)
    except BadInput as error:
        usage = f"{command} [FULL_SHA] [NAME_GLOB ...] [KEY=VALUE ...] [--expect-faster PERCENT]"
        answer: list[Block] = [Paragraph(f"Nothing was run: {error}"), Code(usage)]
        job.show(answer)
        comments.keep_comment(
            api, number, comments.Note(f"answer {comment}", markdown.render(answer))
        )
    try:
        bench_requests.react(api, number, comment, "rocket" if request else "confused")
    except MachineError as error:
        job.warn(str(error))
    return request


def _from_dispatch(job: Job, github: context.Context, ref: str | None, select: str) -> "Request":
    """The request of a dispatch, which GitHub allows only to those with write permission."""
    from ghbench.github import bench_requests

    expected, rest = bench_requests.expectation_in(select)
    ref, words = ref or github.ref.split("/", 2)[-1], bench_requests.selection_in(rest)
    asked = bench_requests.for_branch(job.api(), ref, github.default_branch or "main", words)
    return replace(asked, expect_faster=expected)


def _checked(request: "Request", suite: Path | None) -> "Request":
    if suite:
        document = parse_document(str(suite), read_text(suite))
        selection.select(expand_suite(document, {}, {}).cases, request.select)
    return request

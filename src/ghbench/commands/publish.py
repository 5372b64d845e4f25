"""Write the benchmarks page from a history, build the site, and commit or deploy them."""

import shlex
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from ghbench.commands.declaration import option
from ghbench.commands.headers import with_workflow_header
from ghbench.commands.publish_options import PublishOptions
from ghbench.commands.reading import DEFAULT_RUN_FILE, ReadingOptions
from ghbench.commands.reporting import report
from ghbench.errors import BadInput
from ghbench.github import context, workflow
from ghbench.history.history import History
from ghbench.model.run import PullRequest, Run
from ghbench.publish.docs import DashboardPlan, latest_run, page_and_dashboard
from ghbench.publish.mounting import has_dashboard
from ghbench.publish.ownership import Edition, write_into
from ghbench.publish.pushing import Pushed, Target, commit_docs, deploy_site
from ghbench.publish.site import project_site, standalone_site
from ghbench.report.blocks import Bullets, Heading, Paragraph
from ghbench.report.results import provenance, run_headline


@dataclass(frozen=True, kw_only=True)
class Options(PublishOptions):
    run_file: tuple[Path, ...] = option(
        "On a pull request, the first of these is the run that the page shows.",
        (DEFAULT_RUN_FILE,),
        metavar="RUN",
    )


def main(options: Options) -> None:
    options.check_places()
    github = context.current()
    pr = github.pr if github else None
    run = _measured_here(options.run_file[0]) if pr else None
    answers_request = _answers_request(options)
    if pr and options.publish_pr and not run:
        raise BadInput(
            f"--publish-pr shows this workflow run's {options.run_file[0]}, and there is none. "
            "Run or merge the benchmarks into that file first"
        )
    with options.open() as history:
        # The pull request that adds the workflow finds an empty history.
        if pr and not (run or history.latest(trunk_only=False)):
            report([Paragraph(_held_back(pr))])
            return
        run = (answers_request and history.latest()) or run or _stored_run(history, options)
        plan = _dashboard_plan(options) if options.site_folder else None
        docs, dashboard = page_and_dashboard(history, run, options.figures, plan)
        for sentence in history.damaged:
            workflow.warn(sentence)
    about = " · ".join(filter(None, [run_headline(run), provenance(run, run.results)]))
    done: list[str] = []
    held = None if options.publish_pr else pr or run.pr
    try:
        for sentence in _publish(docs, dashboard, options, held):
            done.append(sentence)
    finally:  # what was committed stays so, even if the deploy fails
        if done:
            report([Heading("Benchmarks page", 2), Paragraph(about), Bullets(done)])


def _dashboard_plan(options: Options) -> DashboardPlan:
    head = options.checkout.head if options.checkout else None
    return DashboardPlan(options.lineage(head, options.checkout), not options.is_local_default)


def _answers_request(options: Options) -> bool:
    """A `/bench` job that has the default branch's docs deploys trunk's site, with the request."""
    github, checkout = context.current(), options.checkout
    if not (github and github.event_name == "issue_comment") or options.publish_pr:
        return False
    return not options.project or bool(checkout and checkout.head == github.sha)


def _measured_here(path: Path) -> Run | None:
    """A pull request's run comes from its file, since a fork's is in no history."""
    github = context.current()
    if not (github and path.exists()):
        return None
    run = ReadingOptions().load(path)
    return with_workflow_header(run) if run.run_id in (None, github.run_id) else None


def _stored_run(history: History, options: Options) -> Run:
    """Trunk's latest, unless a laptop or this very workflow run has measured another branch."""
    trunk, github = latest_run(history), context.current()
    newest = history.latest(trunk_only=False) or trunk
    is_own = github and newest.run_id == github.run_id
    is_elsewhere = newest.branch != trunk.branch
    return newest if options.is_local_default or (is_own and is_elsewhere) else trunk


def _publish(
    docs: Edition, dashboard: Mapping[str, bytes], options: Options, pr: PullRequest | None
) -> Iterator[str]:
    """Does each step, and says what came of it. A `pr` holds the pushes back."""
    may_deploy = not pr or _answers_request(options)
    docs_target = options.docs_target(docs.run) if options.commit and not pr else None
    site_target = options.site_target() if options.deploy and may_deploy else None

    if folder := options.page_folder:
        write_into(folder, docs)
        yield f"Wrote the page to {folder}."
        if options.project and not options.project.lists(folder.resolve() / "index.md"):
            yield f"To reach it from the menu, add its index.md to nav in {options.project.config}."
    site = _site(docs, dashboard, options) if options.site_folder else None
    if site and options.site_folder:
        write_into(options.site_folder, site)
        workflow.set_outputs(site_dir=options.site_folder)
        yield f"Built the site in {options.site_folder}."
        if not has_dashboard(site.files):
            yield f"It has no dashboard: the build made no index.html of {options.page_folder}."
    if docs_target:
        pushed = commit_docs(docs, docs_target)
        workflow.set_outputs(docs_commit=pushed.commit or "")
        yield _outcome("Committed the page", pushed, docs_target)
    if site and site_target:
        pushed = deploy_site(site, site_target)
        workflow.set_outputs(deploy_commit=pushed.commit or "")
        yield _outcome("Deployed the site", pushed, site_target)
        _warn_if_not_served(site_target.branch)
    if pr and (options.commit or options.deploy) and not site_target:
        yield _held_back(pr)


def _warn_if_not_served(branch: str) -> None:
    github = context.current()
    if github and github.payload("repository", "has_pages") is False:
        source = shlex.join(["-f", f"source[branch]={branch}", "-f", "source[path]=/"])
        workflow.warn(
            f"GitHub Pages is not enabled, so nothing serves the site. In {github.repository_url}"
            f"/settings/pages, choose 'Deploy from a branch' and {branch}. Or run, as an admin:\n"
            f"    gh api repos/{github.repository}/pages {source}"
        )


def _held_back(pr: PullRequest) -> str:
    return (
        f"Nothing was committed or deployed, since this is pull request {pr.number}. "
        "The option publish-pr allows it."
    )


def _site(docs: Edition, dashboard: Mapping[str, bytes], options: Options) -> Edition:
    if (project := options.project) and (page := options.page_folder):
        return project_site(docs, dashboard, project, page, options.build_command)
    return standalone_site(docs, dashboard)


def _outcome(action: str, pushed: Pushed, target: Target) -> str:
    if pushed.commit:
        return f"{action} to {target}, as {pushed.commit[:7]}."
    reason = "it shows a newer run" if pushed.overtaken else "it is up to date"
    return f"Left {target} as it is: {reason}."

"""Writes the benchmarks page from a history, builds the site, and commits or deploys them."""

import shlex
from collections.abc import Iterator, Mapping
from pathlib import Path

from ghbench.app import site_places
from ghbench.app.headers import with_workflow_header
from ghbench.app.job import Job
from ghbench.app.reading import Reading, load_run
from ghbench.app.site_places import Places, Publishing, find_places
from ghbench.app.store import Store, is_on_a_laptop, lineage, opened
from ghbench.errors import BadInput
from ghbench.history.history import History
from ghbench.model.run import PullRequest, Run
from ghbench.publish.docs import latest_run, page_and_dashboard
from ghbench.publish.mounting import has_dashboard
from ghbench.publish.ownership import SiteFiles, write_into
from ghbench.publish.pushing import Pushed, Target, commit_docs, deploy_site
from ghbench.publish.site import project_site, standalone_site
from ghbench.report.blocks import Bullets, Heading, Paragraph
from ghbench.report.figures.options import FigureOptions
from ghbench.report.results import provenance


def publish(
    job: Job, store: Store, figures: FigureOptions, wanted: Publishing, run_file: tuple[Path, ...]
) -> None:
    places, pr = find_places(job, wanted), job.github.pr if job.github else None
    run = _measured_here(job, run_file[0]) if pr else None
    answers_request = _answers_request(job, wanted, places)
    if pr and wanted.publish_pr and not run:
        raise BadInput(
            f"--publish-pr shows this workflow run's {run_file[0]}, and there is none. "
            "Run or merge the benchmarks into that file first"
        )
    with opened(job, store) as history:
        # The pull request that adds the workflow finds an empty history.
        if pr and not (run or history.latest(trunk_only=False)):
            job.show([Paragraph(_held_back(pr))])
            return
        run = (answers_request and history.latest()) or run or _stored_run(job, store, history)
        ancestors = lineage(job, job.checkout.head if job.checkout else None, job.checkout)
        docs, dashboard = page_and_dashboard(
            history,
            run,
            figures,
            not is_on_a_laptop(job, store),
            ancestors,
            has_dashboard=bool(places.site),
        )
        job.warn(*history.damaged)
    about = " · ".join(filter(None, [docs.verdict, provenance(run, run.results)]))
    done: list[str] = []
    held = None if wanted.publish_pr else pr or run.pr
    try:
        for sentence in _publish(job, docs, dashboard, wanted, places, held):
            done.append(sentence)
    finally:  # what was committed stays so, even if the deploy fails
        if done:
            job.show([Heading("Benchmarks page", 2), Paragraph(about), Bullets(done)])


def _answers_request(job: Job, wanted: Publishing, places: Places) -> bool:
    """Whether this `/bench` job may deploy trunk's site: any docs must be the default branch's."""
    github, checkout = job.github, job.checkout
    if not (github and github.event_name == "issue_comment") or wanted.publish_pr:
        return False
    return not places.project or bool(checkout and checkout.head == github.sha)


def _measured_here(job: Job, path: Path) -> Run | None:
    """This workflow run's results from their file, since a fork's are in no history."""
    github = job.github
    if not (github and path.exists()):
        return None
    run = load_run(path, Reading())
    return with_workflow_header(job, run) if run.run_id in (None, github.run_id) else None


def _stored_run(job: Job, store: Store, history: History) -> Run:
    """Trunk's latest run, or a newer one from a laptop or this workflow run's other branch."""
    trunk, github = latest_run(history), job.github
    newest = history.latest(trunk_only=False) or trunk
    is_own = github and newest.run_id == github.run_id
    is_elsewhere = newest.branch != trunk.branch
    return newest if is_on_a_laptop(job, store) or (is_own and is_elsewhere) else trunk


def _publish(
    job: Job,
    docs: SiteFiles,
    dashboard: Mapping[str, bytes],
    wanted: Publishing,
    places: Places,
    pr: PullRequest | None,
) -> Iterator[str]:
    """Does each step of publishing, and says what came of it. A `pr` holds the pushes back."""
    may_deploy = not pr or _answers_request(job, wanted, places)
    docs_target = (
        site_places.docs_target(job, wanted, places.page, docs.run)
        if wanted.commit and not pr
        else None
    )
    site_target = site_places.site_target(job, wanted) if wanted.deploy and may_deploy else None

    if folder := places.page:
        write_into(folder, docs)
        yield f"Wrote the page to {folder}."
        if places.project and not places.project.lists(folder.resolve() / "index.md"):
            yield f"To reach it from the menu, add its index.md to nav in {places.project.config}."
    site = _site(docs, dashboard, places, wanted.build_command) if places.site else None
    if site and places.site:
        write_into(places.site, site)
        job.set_outputs(site_dir=places.site)
        yield f"Built the site in {places.site}."
        if not has_dashboard(site.files):
            yield f"It has no dashboard: the build made no index.html of {places.page}."
    if docs_target:
        pushed = commit_docs(docs, docs_target)
        job.set_outputs(docs_commit=pushed.commit or "")
        yield _outcome("Committed the page", pushed, docs_target)
    if site and site_target:
        pushed = deploy_site(site, site_target)
        job.set_outputs(deploy_commit=pushed.commit or "")
        yield _outcome("Deployed the site", pushed, site_target)
        _warn_if_not_served(job, site_target.branch)
    if pr and (wanted.commit or wanted.deploy) and not site_target:
        yield _held_back(pr)


def _warn_if_not_served(job: Job, branch: str) -> None:
    github = job.github
    if github and github.payload("repository", "has_pages") is False:
        source = shlex.join(["-f", f"source[branch]={branch}", "-f", "source[path]=/"])
        job.warn(
            f"GitHub Pages is not enabled, so nothing serves the site. In {github.repository_url}"
            f"/settings/pages, choose 'Deploy from a branch' and {branch}. Or run, as an admin:\n"
            f"    gh api repos/{github.repository}/pages {source}"
        )


def _held_back(pr: PullRequest) -> str:
    return (
        f"Nothing was committed or deployed, since this is pull request {pr.number}. "
        "The option publish-pr allows it."
    )


def _site(
    docs: SiteFiles, dashboard: Mapping[str, bytes], places: Places, build_command: str | None
) -> SiteFiles:
    if (project := places.project) and (page := places.page):
        return project_site(docs, dashboard, project, page, build_command)
    return standalone_site(docs, dashboard)


def _outcome(action: str, pushed: Pushed, target: Target) -> str:
    if pushed.commit:
        return f"{action} to {target}, as {pushed.commit[:7]}."
    reason = "it shows a newer run" if pushed.overtaken else "it is up to date"
    return f"Left {target} as it is: {reason}."

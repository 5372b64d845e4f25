"""Write the benchmarks page from a history, build the site, and commit or deploy them."""

from collections.abc import Iterator
from dataclasses import dataclass

from ghbench.commands.publish_options import PublishOptions
from ghbench.commands.reporting import report
from ghbench.github import context, workflow
from ghbench.history.history import History
from ghbench.model.run import Run
from ghbench.publish.docs import docs_edition, latest_run
from ghbench.publish.ownership import Edition, write_into
from ghbench.publish.pushing import Pushed, Target, commit_docs, deploy_site
from ghbench.publish.site import project_site, standalone_site
from ghbench.report.blocks import Bullets, Heading, Paragraph
from ghbench.report.results import provenance, run_headline


@dataclass(frozen=True, kw_only=True)
class Options(PublishOptions):
    pass


def main(options: Options) -> None:
    options.check_places()
    with options.open() as history:
        run = _run_to_show(history, options)
        docs = docs_edition(history, run, options.figures)
        for sentence in history.damaged:
            workflow.warn(sentence)
    about = " · ".join(filter(None, [run_headline(run), provenance(run, run.results)]))
    done: list[str] = []
    try:
        for sentence in _publish(docs, options):
            done.append(sentence)
    finally:  # what was committed stays so, even if the deploy fails
        if done:
            report([Heading("Benchmarks page", 2), Paragraph(about), Bullets(done)])


def _run_to_show(history: History, options: Options) -> Run:
    """Trunk's latest, unless a laptop or this very workflow run has measured another branch."""
    trunk, github = latest_run(history), context.current()
    newest = history.latest(trunk_only=False) or trunk
    is_own = github and newest.run_id == github.run_id
    is_elsewhere = newest.pr or newest.branch != trunk.branch
    return newest if options.is_local_default or (is_own and is_elsewhere) else trunk


def _publish(docs: Edition, options: Options) -> Iterator[str]:
    """Does each step, and says what came of it."""
    github = context.current()
    pr = None if options.publish_pr else docs.run.pr or (github.pr if github else None)
    docs_target = options.docs_target(docs.run) if options.commit and not pr else None
    site_target = options.site_target() if options.deploy and not pr else None

    if folder := options.page_folder:
        write_into(folder, docs)
        yield f"Wrote the page to {folder}."
        if options.project and not options.project.lists(folder.resolve() / "index.md"):
            yield f"To reach it from the menu, add its index.md to nav in {options.project.config}."
    site = _site(docs, options) if options.site_folder else None
    if site and options.site_folder:
        write_into(options.site_folder, site)
        workflow.set_outputs(site_dir=options.site_folder)
        yield f"Built the site in {options.site_folder}."
    if docs_target:
        pushed = commit_docs(docs, docs_target)
        workflow.set_outputs(docs_commit=pushed.commit or "")
        yield _outcome("Committed the page", pushed, docs_target)
    if site and site_target:
        pushed = deploy_site(site, site_target)
        workflow.set_outputs(deploy_commit=pushed.commit or "")
        yield _outcome("Deployed the site", pushed, site_target)
    if pr and (options.commit or options.deploy):
        yield (
            f"Nothing was committed or deployed, since this is pull request {pr.number}. "
            "The option publish-pr allows it."
        )


def _site(docs: Edition, options: Options) -> Edition:
    if options.project:
        return project_site(options.project, options.build_command, docs.run)
    return standalone_site(docs)


def _outcome(action: str, pushed: Pushed, target: Target) -> str:
    if pushed.commit:
        return f"{action} to {target}, as {pushed.commit[:7]}."
    reason = "it shows a newer run" if pushed.overtaken else "it is up to date"
    return f"Left {target} as it is: {reason}."

"""Where `publish` writes, commits and deploys."""

from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from ghbench.app.job import Job
from ghbench.errors import BadInput
from ghbench.git.remote import Remote
from ghbench.model.run import DEFAULT_OUTPUT, Run
from ghbench.publish.project import Project, projects_in
from ghbench.publish.pushing import Target

DEFAULT_SITE = DEFAULT_OUTPUT / "site"


@dataclass(frozen=True)
class Publishing:
    site_dir: Path | None
    docs_dir: Path | None
    standalone: bool
    build_command: str | None
    commit: bool
    docs_branch: str | None
    deploy: bool
    deploy_branch: str
    deploy_dir: str | None
    publish_pr: bool


@dataclass(frozen=True)
class Places:
    project: Project | None  # the MkDocs project that the page is part of
    page: Path | None
    site: Path | None


def find_places(job: Job, wanted: Publishing) -> Places:
    project = None if wanted.standalone else _project(job, wanted.docs_dir)
    if wanted.build_command and not project:
        raise BadInput("--build-command builds a MkDocs project, and the page is in none")
    needs_site = wanted.deploy or wanted.build_command or not project
    site = wanted.site_dir or (DEFAULT_SITE if needs_site else None)
    docs = project.docs_dir if project else wanted.docs_dir
    if docs and site and site.resolve().is_relative_to(docs.resolve()):
        raise BadInput(f"the site would lie inside the docs, {docs}. Give another --site-dir")
    page = wanted.docs_dir or (project.docs_dir / "benchmarks" if project else None)
    return Places(project, page, site)


def _project(job: Job, docs_dir: Path | None) -> Project | None:
    usual = [Path.cwd(), *([job.checkout.root] if job.checkout else [])]
    if not docs_dir:
        return next(projects_in(usual), None)
    docs = docs_dir.resolve()
    around = projects_in([*docs.parents, *usual])
    return next((project for project in around if docs.is_relative_to(project.docs_dir)), None)


def docs_target(job: Job, wanted: Publishing, page: Path | None, run: Run) -> Target:
    if not (page and (checkout := job.checkout)):
        lacking = "--docs-dir, or a mkdocs.yml" if job.checkout else "a git checkout"
        raise BadInput(f"--commit needs {lacking}, to know where the page belongs")
    if not (folder := page.resolve()).is_relative_to(checkout.root):
        raise BadInput(f"cannot commit {folder}, which is outside {checkout.root}")
    source = job.github and job.github.payload("pull_request", "head", "repo", "full_name")
    if job.github and source and source != job.github.repository and not wanted.docs_branch:
        raise BadInput(f"the measured branch is in the fork {source}. Give --docs-branch")
    if not (branch := wanted.docs_branch or run.branch or checkout.branch):
        raise BadInput("the run names no branch to commit to. Give --docs-branch")
    return Target(
        _origin(job, "--commit"), branch, PurePosixPath(folder.relative_to(checkout.root))
    )


def site_target(job: Job, wanted: Publishing) -> Target:
    folder = PurePosixPath((wanted.deploy_dir or "").strip("/"))
    if {"..", ".git"} & set(folder.parts):
        raise BadInput(f"--deploy-dir must be a folder of the branch, not {wanted.deploy_dir}")
    return Target(_origin(job, "--deploy"), wanted.deploy_branch, folder)


def _origin(job: Job, flag: str) -> Remote:
    if remote := job.remote_of(job.checkout):
        return remote
    raise BadInput(f"{flag} pushes to the checkout's origin, and there is none here")

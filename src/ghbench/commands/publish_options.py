"""The options of `publish`, and the places that they come to."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath

from ghbench.commands.declaration import option
from ghbench.commands.figure_options import DrawingOptions
from ghbench.commands.reading import DEFAULT_OUTPUT
from ghbench.commands.store import StoreOptions
from ghbench.errors import BadInput
from ghbench.git.remote import Remote
from ghbench.github import context
from ghbench.model.run import Run
from ghbench.publish.project import Project, projects_in
from ghbench.publish.pushing import Target

DEFAULT_SITE = DEFAULT_OUTPUT / "site"


@dataclass(frozen=True, kw_only=True)
class PublishOptions(DrawingOptions, StoreOptions):
    site_dir: Path | None = option(
        f"Where the built site goes. By default {DEFAULT_SITE}, but a MkDocs project is built "
        "only if this, `deploy` or `build-command` is given.",
        metavar="DIR",
    )
    docs_dir: Path | None = option(
        "Where the page, its figures and its CSV go. In a MkDocs project, the default is the "
        "folder `benchmarks` in its docs.",
        metavar="DIR",
    )
    standalone: bool = option("Builds a site of its own, even in a MkDocs project.", False)
    build_command: str | None = option(
        "Builds a MkDocs project that needs its own plugins. It runs under bash beside "
        "mkdocs.yml, and must write the site to $GHBENCH_SITE_DIR.",
        metavar="COMMAND",
    )
    commit: bool = option("Commits the page and its files to the branch that was measured.", False)
    docs_branch: str | None = option("Commits to this branch instead.", metavar="NAME")
    deploy: bool = option("Pushes the built site to the branch that GitHub Pages serves.", False)
    deploy_branch: str = option("The branch to deploy to.", "gh-pages", metavar="NAME")
    deploy_dir: str | None = option(
        "The folder on that branch to deploy to. By default, its root.", metavar="DIR"
    )
    publish_pr: bool = option("Commits and deploys even for a pull request.", False)

    @cached_property
    def project(self) -> Project | None:
        """The MkDocs project that the page is part of."""
        if self.standalone:
            return None
        usual = [Path.cwd(), *([self.checkout.root] if self.checkout else [])]
        if not self.docs_dir:
            return next(projects_in(usual), None)
        docs = self.docs_dir.resolve()
        around = projects_in([*docs.parents, *usual])
        return next((project for project in around if docs.is_relative_to(project.docs_dir)), None)

    @property
    def page_folder(self) -> Path | None:
        return self.docs_dir or (self.project.docs_dir / "benchmarks" if self.project else None)

    @property
    def site_folder(self) -> Path | None:
        is_wanted = self.deploy or self.build_command or not self.project
        return self.site_dir or (DEFAULT_SITE if is_wanted else None)

    def check_places(self) -> None:
        if self.build_command and not self.project:
            raise BadInput("--build-command builds a MkDocs project, and the page is in none")
        docs, site = self.project.docs_dir if self.project else self.docs_dir, self.site_folder
        if docs and site and site.resolve().is_relative_to(docs.resolve()):
            raise BadInput(f"the site would lie inside the docs, {docs}. Give another --site-dir")

    def docs_target(self, run: Run) -> Target:
        if not (self.page_folder and self.checkout):
            lacking = "--docs-dir, or a mkdocs.yml" if self.checkout else "a git checkout"
            raise BadInput(f"--commit needs {lacking}, to know where the page belongs")
        folder = self.page_folder.resolve()
        if not folder.is_relative_to(self.checkout.root):
            raise BadInput(f"cannot commit {folder}, which is outside {self.checkout.root}")
        github = context.current()
        source = github and github.payload("pull_request", "head", "repo", "full_name")
        if github and source and source != github.repository and not self.docs_branch:
            raise BadInput(f"the measured branch is in the fork {source}. Give --docs-branch")
        if not (branch := self.docs_branch or run.branch or self.checkout.branch):
            raise BadInput("the run names no branch to commit to. Give --docs-branch")
        inside = PurePosixPath(folder.relative_to(self.checkout.root))
        return Target(self._origin("--commit"), branch, inside)

    def site_target(self) -> Target:
        folder = PurePosixPath((self.deploy_dir or "").strip("/"))
        if {"..", ".git"} & set(folder.parts):
            raise BadInput(f"--deploy-dir must be a folder of the branch, not {self.deploy_dir}")
        return Target(self._origin("--deploy"), self.deploy_branch, folder)

    def _origin(self, flag: str) -> Remote:
        if remote := self.workspace_remote():
            return remote
        raise BadInput(f"{flag} pushes to the checkout's origin, and there is none here")

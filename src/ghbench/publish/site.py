"""Builds a site: the user's MkDocs project, or a page of our own. Either gets the dashboard."""

import re
import sys
import tempfile
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path, PurePosixPath
from string import Template

from ghbench.errors import BadInput
from ghbench.files import read_tree
from ghbench.model.run import Run
from ghbench.programs import call_users
from ghbench.publish.mounting import with_dashboard
from ghbench.publish.ownership import SiteFiles
from ghbench.publish.project import Project
from ghbench.report import extra

SITE_VARIABLE = "GHBENCH_SITE_DIR"
_TEMPLATE = Path(__file__).with_name("standalone.html")


def standalone_site(docs: SiteFiles, dashboard: Mapping[str, bytes]) -> SiteFiles:
    extra.require("markdown")
    from markdown import markdown

    files = dict(docs.files)
    content = markdown(files.pop("index.md").decode(), extensions=["tables", "fenced_code"])
    title = re.findall("<h1>(.*)</h1>", content)[0]
    page = Template(_TEMPLATE.read_text("utf-8")).substitute(title=title, content=content)
    files["index.html"] = page.encode()
    return replace(docs, files=with_dashboard(files, dashboard, PurePosixPath()))


def project_site(
    docs: SiteFiles,
    dashboard: Mapping[str, bytes],
    project: Project,
    page: Path,
    command: str | None,
) -> SiteFiles:
    """Builds the project's site with the dashboard. `page` is the folder that holds `docs`."""
    built = _build(project.config, command, docs.run)
    if not built:
        raise BadInput(
            f"the build command wrote nothing to ${SITE_VARIABLE}. Write it like: "
            f'mkdocs build --site-dir "${SITE_VARIABLE}"'
        )
    folder = PurePosixPath(page.resolve().relative_to(project.docs_dir))
    return replace(docs, files=with_dashboard(built, dashboard, folder), of_project=True)


def _build(config: Path, command: str | None, run: Run) -> dict[str, bytes]:
    """Builds the site in a new folder, since MkDocs empties the one that it is given."""
    if not command:
        extra.require("mkdocs", "material")
    with tempfile.TemporaryDirectory(prefix="ghbench-site-") as site:
        variables = {SITE_VARIABLE: site}
        if run.run_date:  # or the sitemap's dates would make every day's build a change
            variables["SOURCE_DATE_EPOCH"] = str(int(run.run_date.timestamp()))
        mkdocs = [sys.executable, "-m", "mkdocs", "build", "-f", config.name, "-d", site]
        arguments = ["bash", "-e", "-c", command] if command else mkdocs
        if not (reply := call_users(arguments, variables, config.parent)).ok:
            fix = "" if command else " If it needs its own plugins or theme, give --build-command."
            said = f"{reply.text}\n{reply.complaint}".strip().splitlines()[-8:]
            tail = "\n".join(said) or f"It ended with status {reply.status}."
            raise BadInput(f"{config} did not build.{fix}\n{tail}")
        return read_tree(Path(site))

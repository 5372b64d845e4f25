"""Builds a site: the user's MkDocs project, or a page of our own. Either gets the dashboard."""

import re
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path, PurePosixPath
from string import Template

from ghbench.errors import BadInput
from ghbench.files import read_tree
from ghbench.github.environment import environment_for_benchmarks
from ghbench.model.run import Run
from ghbench.publish.mounting import with_dashboard
from ghbench.publish.ownership import Edition
from ghbench.publish.project import Project
from ghbench.report import extra

SITE_VARIABLE = "GHBENCH_SITE_DIR"
_TEMPLATE = Path(__file__).with_name("standalone.html")


def standalone_site(docs: Edition, dashboard: Mapping[str, bytes]) -> Edition:
    extra.require("markdown")
    from markdown import markdown

    files = dict(docs.files)
    content = markdown(files.pop("index.md").decode(), extensions=["tables", "fenced_code"])
    title = re.findall("<h1>(.*)</h1>", content)[0]
    page = Template(_TEMPLATE.read_text("utf-8")).substitute(title=title, content=content)
    files["index.html"] = page.encode()
    return replace(docs, files=with_dashboard(files, dashboard, PurePosixPath()))


def project_site(
    docs: Edition, dashboard: Mapping[str, bytes], project: Project, page: Path, command: str | None
) -> Edition:
    """`page` is the folder that `docs` has been written to."""
    try:
        built = _build(project.config, command, docs.run)
    except subprocess.CalledProcessError as error:
        fix = "" if command else " If it needs its own plugins or theme, give --build-command."
        raise BadInput(f"{project.config} did not build.{fix}\n{_tail(error)}") from None
    if not built:
        raise BadInput(
            f"the build command wrote nothing to ${SITE_VARIABLE}. Write it like: "
            f'mkdocs build --site-dir "${SITE_VARIABLE}"'
        )
    folder = PurePosixPath(page.resolve().relative_to(project.docs_dir))
    return replace(docs, files=with_dashboard(built, dashboard, folder), of_project=True)


def _build(config: Path, command: str | None, run: Run) -> dict[str, bytes]:
    """Builds in a new folder, since MkDocs empties the one that it is given."""
    if not command:
        extra.require("mkdocs", "material")
    with tempfile.TemporaryDirectory(prefix="ghbench-site-") as site:
        variables = environment_for_benchmarks() | {SITE_VARIABLE: site}
        if run.run_date:  # or the sitemap's dates would make every day's build a change
            variables["SOURCE_DATE_EPOCH"] = str(int(run.run_date.timestamp()))
        mkdocs = [sys.executable, "-m", "mkdocs", "build", "-f", config.name, "-d", site]
        subprocess.run(
            ["bash", "-e", "-c", command] if command else mkdocs,
            cwd=config.parent,
            env=variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            check=True,
        )
        return read_tree(Path(site))


def _tail(error: subprocess.CalledProcessError) -> str:
    lines = error.output.decode(errors="replace").strip().splitlines()
    return "\n".join(lines[-8:]) or f"It ended with status {error.returncode}."

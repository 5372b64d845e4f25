"""Builds a site with MkDocs: the user's project, or one of our own."""

import subprocess
import sys
import tempfile
from fnmatch import fnmatchcase
from pathlib import Path

from ghbench.compare.comparison import Comparison
from ghbench.errors import BadInput, MachineError
from ghbench.files import read_tree
from ghbench.github.environment import environment_for_benchmarks
from ghbench.history.history import History
from ghbench.model.run import Run
from ghbench.publish.docs import docs_edition, latest_run
from ghbench.publish.ownership import Edition, write_into
from ghbench.publish.project import Project
from ghbench.report import extra
from ghbench.report.figures.options import FigureOptions

SITE_VARIABLE = "GHBENCH_SITE_DIR"
_HERE = Path(__file__).parent
# Of no use without search and a known address.
_UNUSED = ("404.html", "sitemap.*", "assets/*.map", "assets/*/lunr/*", "assets/*/workers/*")


def build_site(
    history: History,
    site_dir: Path,
    figures: FigureOptions,
    latest: Run | None = None,
    comparison: Comparison | None = None,
) -> None:
    """Writes a site of our own, for `latest` or else for the history's latest run."""
    docs = docs_edition(history, latest or latest_run(history), figures, comparison)
    write_into(site_dir, standalone_site(docs))


def standalone_site(docs: Edition) -> Edition:
    sources = {
        "mkdocs.yml": (_HERE / "standalone.yml").read_bytes(),
        "docs/ghbench.css": (_HERE / "standalone.css").read_bytes(),
        **{f"docs/{path}": content for path, content in docs.files.items()},
    }
    with tempfile.TemporaryDirectory(prefix="ghbench-docs-") as folder:
        write_into(Path(folder), Edition(sources, docs.run))
        try:
            built = _build(Path(folder, "mkdocs.yml"), None, docs.run)
        except subprocess.CalledProcessError as error:
            raise MachineError(f"MkDocs could not build the site:\n{_tail(error)}") from None
    used = (path for path in built if not any(fnmatchcase(path, glob) for glob in _UNUSED))
    return Edition({path: built[path] for path in used}, docs.run)


def project_site(project: Project, command: str | None, run: Run) -> Edition:
    try:
        built = _build(project.config, command, run)
    except subprocess.CalledProcessError as error:
        fix = "" if command else " If it needs its own plugins or theme, give --build-command."
        raise BadInput(f"{project.config} did not build.{fix}\n{_tail(error)}") from None
    if not built:
        raise BadInput(
            f"the build command wrote nothing to ${SITE_VARIABLE}. Write it like: "
            f'mkdocs build --site-dir "${SITE_VARIABLE}"'
        )
    return Edition(built, run, of_project=True)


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

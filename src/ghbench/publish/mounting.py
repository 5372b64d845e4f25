"""Puts the dashboard into a built site, on the page that has its mark."""

import hashlib
import re
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from ghbench.errors import BadInput
from ghbench.report.dashboard.scripts import script as data_script

FOLDER = "dashboard"
# A minifier may have dropped the quotes.
_MARK = re.compile(rb'(<div id="?ghbench-dashboard"?(?: data-opens="?latest"?)?>\s*</div>)')
_PAGE_STYLE = Path(__file__).with_name("page.css")


def with_dashboard(
    site: Mapping[str, bytes], dashboard: Mapping[str, bytes], page_folder: PurePosixPath
) -> dict[str, bytes]:
    """The site with the dashboard on our pages, which may be several or in a language's folder."""
    marked = [PurePosixPath(p) for p in site if p.endswith(".html") and _MARK.search(site[p])]
    pages = [page for page in marked if str(page).endswith(str(page_folder / "index.html"))]
    version = hashlib.sha256()
    for content in dashboard.values():
        version.update(content)
    query = f"?v={version.hexdigest()[:8]}"  # so that a browser mixes no old file with new ones
    dashboard = {**dashboard, **data_script("build", query)}  # by which an open tab sees a rebuild
    styles = f'<link rel="stylesheet" href="{FOLDER}/app.css{query}">'.encode()
    styles += b"<style>" + _PAGE_STYLE.read_bytes() + b"</style>"
    script = f'<script src="{FOLDER}/app.js{query}"></script>'.encode()
    files = dict(site)
    for page in pages:
        above, mark, below = _MARK.split(site[str(page)], maxsplit=1)
        below = below.replace(b"<img ", b'<img loading="lazy" ')
        files[str(page)] = above + styles + mark + script + below
        own = {str(page.parent / FOLDER / path): content for path, content in dashboard.items()}
        if clashes := own.keys() & site.keys():
            raise BadInput(f"the docs hold {min(clashes)}, which the dashboard needs. Move it")
        files |= own
    return files


def has_dashboard(site: Mapping[str, bytes]) -> bool:
    return any(path.endswith(f"{FOLDER}/app.js") for path in site)

"""The benchmarks page, in plain Markdown, with its plots and its CSV."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from ghbench.errors import BadInput
from ghbench.model.run import Run
from ghbench.model.trend import Trend
from ghbench.report import latest_words, markdown
from ghbench.report.blocks import Block, Bullets, Heading, Links, Paragraph
from ghbench.report.csv import latest_csv
from ghbench.report.figures.choice import run_panels
from ghbench.report.figures.options import FigureOptions
from ghbench.report.figures.panels import Panel, panel_name
from ghbench.report.figures.sheet import render, sheet_title
from ghbench.report.figures.trends import trend_panels
from ghbench.report.latest import Latest
from ghbench.standing.fold import SeriesState

PAGE, CSV = "index.md", "results.csv"
MOST_PLOTS, MOST_TRENDS = 20, 6
MOST_BYTES = 200_000
# GitHub shows nothing for these. A site that ghbench builds has the dashboard at the first.
_DASHBOARD_MARK = '<div id="ghbench-dashboard"{}></div>\n'
_TABLE_MARK = '<div id="ghbench-results"></div>\n'

Plot = tuple[Panel, str]  # with the title of its sheet


def page_files(
    latest: Latest, trends: Sequence[Trend], figures: FigureOptions, damaged: Sequence[str] = ()
) -> dict[str, bytes]:
    """The page's files, by their path from its folder. The same data gives the same bytes."""
    plots, why_none = _plots(latest, figures)
    leading = plots[:1] if figures.chooses_plots else []
    page = _Page()
    page.write(Heading(figures.title or "Benchmarks", 1))
    page.parts.append(_DASHBOARD_MARK.format(' data-opens="latest"' if leading else ""))
    page.write(Heading("The latest commit", 2))
    page.parts.append(f'<div id="ghbench-{latest.standing.level}"></div>\n')
    page.parts += [f"**{markdown.escape(latest_words.verdict(latest))}**\n", _commit(latest.run)]
    page.write(*latest_words.origins(latest))
    page.draw(leading)
    page.write(*latest_words.troubles(latest))
    if damaged:
        page.write(Heading("Damaged history"), Bullets(damaged))
    page.write(Heading("Results", 2), Links({"Download as CSV": CSV}))
    page.parts.append(_TABLE_MARK)
    page.write(latest_words.table(latest, figures.metric), *latest_words.key(latest))
    if why_none:
        page.write(Heading("Plots", 2), Paragraph(why_none))
    page.gallery("Plots", plots[len(leading) :], MOST_PLOTS - len(leading))
    page.gallery("Trends", _trend_plots(latest, trends, figures), MOST_TRENDS)
    page.write(*latest_words.details(latest))
    text = "\n".join(filter(None, page.parts))
    return {PAGE: text.encode(), CSV: latest_csv(latest).encode(), **page.images}


@dataclass
class _Page:
    parts: list[str] = field(default_factory=list)
    images: dict[str, bytes] = field(default_factory=dict)

    def write(self, *blocks: Block) -> None:
        if blocks:
            rest = f"{CSV} has every result."
            self.parts.append(markdown.render(blocks, MOST_BYTES, rest, folding=False))

    def gallery(self, heading: str, plots: Sequence[Plot], most: int) -> None:
        if plots:
            self.write(Heading(heading, 2))
        if len(plots) > most:
            shown = f"These are the first {most} of {len(plots):,} plots."
            self.write(Paragraph(f"{shown} The option metric chooses which are drawn."))
        self.draw(plots[:most])

    def draw(self, plots: Sequence[Plot]) -> None:
        """Draws them in one paragraph, in which they stand side by side where there is room."""
        links = []
        for panel, title in plots:
            path = f"figures/{panel.name}.svg"
            self.images[path] = render([panel], title, "svg")
            # The link opens it at full size, where a narrow screen has shrunk it.
            links.append(f"[![{markdown.escape(panel.title)}]({path})]({path})\n")
        self.parts.append("".join(links))


def _commit(run: Run) -> str:
    words = [run.dirty and "with local changes", run.subject, run.branch and f"branch {run.branch}"]
    parts = [markdown.escape(text) for text in words if text]
    if sha := run.commit_sha:
        label, home = f"commit {run.short_sha}", run.repository_url.rstrip("/")
        is_linked = re.fullmatch(r"https?://\S+", home)  # an imported file could hold any text
        named = Links({label: f"{home}/commit/{sha}"}) if is_linked else Paragraph(label)
        parts.insert(0, markdown.render([named]).strip())
    return f"{' · '.join(parts)}\n" if parts else ""


def _plots(latest: Latest, figures: FigureOptions) -> tuple[list[Plot], str]:
    """The plots, or why there are none.

    A suite or testbed that the newest run lacks is drawn apart, so that it renames no file.
    """
    own = {(result.suite, result.testbed) for result in latest.run.results}
    places: dict[tuple[str, str] | None, list[SeriesState]] = defaultdict(list, {None: []})
    for row in latest.rows:
        if row.result:
            place = row.series.suite, row.series.testbed
            places[None if place in own else place].append(row)
    plots, errors = [], []
    for apart, rows in places.items():
        run = rows[0].fact.run if rows else latest.run
        title = sheet_title(run, figures)
        if any(row.fact.header.commit_sha != run.commit_sha for row in rows):
            title += " or earlier" if run.short_sha else ""
        try:
            panels = run_panels(
                run.model_copy(update={"results": [r.result for r in rows]}), figures
            )
        except BadInput as error:
            errors.append(error)
            continue
        if apart:
            panels = [replace(panel, name=panel_name(panel.name, *apart)) for panel in panels]
        plots += [(panel, title) for panel in panels]
    # What the options ask for may be just what failed, and the page must say that it did.
    has_gaps = latest.standing.level == "failed"
    if not (plots or has_gaps) and any(row.status == "ok" for row in latest.rows):
        raise errors[0]
    return plots, "" if plots else str(errors[0])


def _trend_plots(latest: Latest, trends: Sequence[Trend], figures: FigureOptions) -> list[Plot]:
    """The trends of the page's series, in their order."""
    by_key = {trend.series.key: trend for trend in trends}
    ordered = [by_key[row.series.key] for row in latest.rows if row.series.key in by_key]
    try:
        panels = trend_panels(ordered, figures)
    except BadInput:  # a chosen metric is new in this run, and has no history yet
        return []
    return [(panel, "") for panel in panels if len(panel.ticks) > 1]

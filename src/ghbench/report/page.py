"""The benchmarks page, in plain Markdown, with its figures and its CSV."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import takewhile

from ghbench.compare.comparison import Comparison
from ghbench.errors import BadInput
from ghbench.model.run import Run
from ghbench.model.trend import Trend
from ghbench.report import markdown
from ghbench.report.blocks import Block, Bullets, Folded, Heading, Links, Paragraph, Table
from ghbench.report.comparison import comparison_report, page_headline
from ghbench.report.csv import run_csv
from ghbench.report.figures.choice import run_panels
from ghbench.report.figures.options import FigureOptions
from ghbench.report.figures.panels import Panel
from ghbench.report.figures.sheet import render, sheet_title
from ghbench.report.figures.trends import trend_panels
from ghbench.report.results import run_report

PAGE, CSV = "index.md", "results.csv"
MOST_FIGURES, MOST_TRENDS = 20, 6
MOST_BYTES = 200_000
# GitHub shows nothing for it. A site that ghbench builds has the dashboard there.
_DASHBOARD_MARK = '<div id="ghbench-dashboard"></div>\n'


def page_files(
    run: Run,
    trends: Sequence[Trend],
    figures: FigureOptions,
    comparison: Comparison | None = None,
    damaged: Sequence[str] = (),
) -> dict[str, bytes]:
    """The page's files, by their path from its folder. The same data gives the same bytes."""
    report = comparison_report(comparison, run) if comparison else run_report(run)
    state = list(takewhile(lambda block: not isinstance(block, Table | Folded), report))
    state = state[:-1] if len(state) > 1 and isinstance(state[-1], Heading) else state
    page = _Page()
    page.write(Heading(figures.title or "Benchmarks", 1))
    page.parts.append(_DASHBOARD_MARK)
    page.write(Heading("The latest run", 2), Paragraph(page_headline(run, comparison)), *state[1:])
    if damaged:
        page.write(Heading("Damaged history"), Bullets(damaged))
    if run.run_date:
        page.write(Paragraph(f"Measured on {run.run_date:%Y-%m-%d at %H:%M} UTC."))
    try:
        page.draw("Figures", run_panels(run, figures), sheet_title(run, figures), MOST_FIGURES)
    except BadInput as error:
        # What the options ask for may be just what failed, and the page must say that it did.
        if not (run.failed_cases or run.shortfalls) and any(r.values for r in run.results):
            raise
        page.write(Heading("Figures", 2), Paragraph(f"{error}"))
    page.draw("Trends", _trend_panels(run, trends, figures), "", MOST_TRENDS)
    page.write(Heading("Results", 2), Links({"Download as CSV": CSV}), *report[len(state) :])
    return {PAGE: "\n".join(page.parts).encode(), CSV: run_csv(run).encode(), **page.images}


@dataclass
class _Page:
    parts: list[str] = field(default_factory=list)
    images: dict[str, bytes] = field(default_factory=dict)

    def write(self, *blocks: Block) -> None:
        rest = f"{CSV} has every result."
        self.parts.append(markdown.render(blocks, MOST_BYTES, rest, folding=False))

    def draw(self, heading: str, panels: Sequence[Panel], title: str, most: int) -> None:
        if panels:
            self.write(Heading(heading, 2))
        if len(panels) > most:
            shown = f"These are the first {most} of {len(panels):,} figures."
            self.write(Paragraph(f"{shown} The option metric chooses which are drawn."))
        for panel in panels[:most]:
            path = f"figures/{panel.name}.svg"
            self.images[path] = render([panel], title, "svg")
            # The link opens it at full size, where a narrow screen has shrunk it.
            self.parts.append(f"[![{markdown.escape(panel.title)}]({path})]({path})\n")


def _trend_panels(run: Run, trends: Sequence[Trend], figures: FigureOptions) -> list[Panel]:
    """The trend panels, in the order of the run's results, and then the series that it lacks."""
    places = {result.key: place for place, result in enumerate(run.results)}
    ordered = sorted(trends, key=lambda trend: places.get(trend.series.key, len(places)))
    try:
        panels = trend_panels(ordered, figures)
    except BadInput:  # a chosen metric is new in this run, and has no history yet
        return []
    return [panel for panel in panels if len(panel.ticks) > 1]

"""SVG badges for a README: the state of the latest run, and each series' latest value."""

from html import escape

from ghbench.console import printable
from ghbench.model.run import Run
from ghbench.model.timeline import Timeline
from ghbench.model.units import format_value
from ghbench.report.dashboard.series import series_id
from ghbench.report.results import trouble

_GREEN, _RED, _BLUE, _GREY = "#1a7f37", "#cf222e", "#0969da", "#57606a"
_LETTER, _PADDING, _LONGEST = 6.4, 7, 60


def badge_files(timeline: Timeline, latest: Run, stopped: set[int]) -> dict[str, bytes]:
    problems = ", ".join(trouble(latest.failed_cases, latest.shortfalls))
    files = {"status": _badge("benchmarks", problems or "complete", _RED if problems else _GREEN)}
    for number, track in enumerate(timeline.tracks):
        if len(track.values):
            value = format_value(float(track.values[-1]), track.series.unit)
            look = ("stopped", _GREY) if number in stopped else (value, _BLUE)
            files[series_id(track.series)] = _badge(track.series.label, *look)
    return {f"badges/{name}.svg": content for name, content in files.items()}


def _badge(label: str, message: str, colour: str) -> bytes:
    parts, x = [], 0
    for whole, fill in [(label, "#424a53"), (message, colour)]:
        text = printable(whole if len(whole) <= _LONGEST else f"{whole[:_LONGEST]}…")
        length = round(len(text) * _LETTER)  # the text is fitted to it, whatever the font
        parts.append(
            f'<rect x="{x}" width="{length + 2 * _PADDING}" height="20" fill="{fill}"/>'
            f'<text x="{x + _PADDING}" y="14" textLength="{length}">{escape(text)}</text>'
        )
        x += length + 2 * _PADDING
    title = escape(printable(f"{label}: {message}"))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{x}" height="20" role="img" fill="#fff" '
        f'font-family="Verdana,DejaVu Sans,sans-serif" font-size="11"><title>{title}</title>'
        f"{''.join(parts)}</svg>\n"
    ).encode()

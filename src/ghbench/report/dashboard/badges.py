"""SVG badges for a README: the state of trunk's checks, and each series' latest value."""

import re
from collections.abc import Mapping, Sequence
from html import escape

from ghbench.console import printable
from ghbench.model.timeline import Timeline
from ghbench.model.units import format_value
from ghbench.report.dashboard.checks import Card
from ghbench.report.dashboard.series import series_id
from ghbench.standing.fold import WORST_FIRST

_GREEN, _AMBER, _RED, _BLUE, _GREY = "#1a7f37", "#9a6700", "#cf222e", "#0969da", "#57606a"
_LETTER, _PADDING, _LONGEST = 6.4, 7, 60


def badge_files(
    timeline: Timeline, cards: Sequence[Card], states: Mapping[int, str]
) -> dict[str, bytes]:
    worst = min(cards, key=lambda card: WORST_FIRST.index(card.state))
    files = {"status": _badge("benchmarks", *_status(worst))}
    for number, track in enumerate(timeline.tracks):
        if len(track.values):
            value = format_value(float(track.values[-1]), track.series.unit)
            files[series_id(track.series)] = _badge(
                track.series.label, *_reading(value, states.get(number))
            )
    return {f"badges/{name}.svg": content for name, content in files.items()}


def _status(card: Card) -> tuple[str, str]:
    if card.state in ("passed", "complete"):
        return card.state, _GREEN
    opening = re.split(", |: ", card.headline)[0]
    if card.state == "failed":
        return "inconclusive" if opening.startswith("No regression") else opening, _RED
    return opening if opening[:1].isdigit() else "inconclusive", _AMBER


def _reading(value: str, state: str | None) -> tuple[str, str]:
    if not state:
        return value, _BLUE
    if state in ("regressed", "suspect", "inconclusive"):
        return f"{value}, {state}", _RED if state == "regressed" else _AMBER
    return state, _GREY if state == "stopped" else _RED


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

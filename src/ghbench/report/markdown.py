"""Blocks as Markdown, for GitHub and for MkDocs."""

import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar
from urllib.parse import quote

from ghbench.console import printable
from ghbench.report.blocks import Block, Bullets, Code, Folded, Heading, Links, Paragraph, Table

T = TypeVar("T")

LONGEST_TEXT = 1000
_MARKUP = re.compile(
    r"[\\`*\[\]<>&|~${}^#]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\."
    r"|^[-+=!](?![\d.])|(?<=^\d)[.)](?= )",
    re.IGNORECASE,
)
# GitHub finds mentions, references and emoji after it has decoded the entities.
_GITHUB_TRIGGER = re.compile(r"@(?=\w)|#(?=\d)|\bGH(?=-\d)|(?<![\w:]):(?=[\w+-]+:)", re.IGNORECASE)


def escape(text: str) -> str:
    """The text with markup as entities, since GitHub and MkDocs disagree on backslashes."""
    return _MARKUP.sub(lambda match: f"&#{ord(match[0])};", _inert(text))


def _inert(text: str) -> str:
    line = printable(" ".join(text.split()))
    line = f"{line[:LONGEST_TEXT]}…" if len(line) > LONGEST_TEXT else line
    return _GITHUB_TRIGGER.sub("\\g<0>\u200b", line)


def render(
    blocks: Sequence[Block], limit: int | None = None, rest: str = "", *, folding: bool = True
) -> str:
    """The blocks as Markdown within `limit` bytes. `rest` says where to find what had to go.

    MkDocs reads no Markdown inside <details>, so its pages turn `folding` off.
    """
    caps = [(None, None), (None, 1000), (None, 100)]
    for most, most_folded in [*caps, *((int(4000 / 1.5**n), 0) for n in range(22))]:
        text = "\n\n".join(_Writer(most, most_folded, rest, folding).write(blocks)) + "\n"
        if limit is None or len(text.encode()) <= limit:
            break
    return text


@dataclass
class _Writer:
    most: int | None  # rows in a table, items in a list, lines of code
    most_folded: int | None
    rest: str
    folding: bool

    def write(self, blocks: Sequence[Block]) -> Iterator[str]:
        for block in blocks:
            match block:
                case Heading(text, level):
                    yield f"{'#' * level} {escape(text)}"
                case Paragraph(text):
                    yield escape(text)
                case Bullets(items):
                    if shown := items[: self.most]:
                        yield "\n".join(f"- {escape(item)}" for item in shown)
                    yield from self._left_out(items)
                case Code(text):
                    if lines := text.splitlines()[-self.most if self.most else None :]:
                        yield _code(lines if self.most != 0 else ["…"])
                case Links(urls):
                    yield " · ".join(_link(label, url) for label, url in urls.items())
                case Table(headings, rows, numeric):
                    if shown_rows := rows[: self.most]:
                        yield table(headings, shown_rows, numeric)
                    yield from self._left_out(rows)
                case Folded():
                    yield from self._folded(block)

    def _folded(self, block: Folded) -> Iterator[str]:
        inside = _Writer(self.most_folded, self.most_folded, self.rest, self.folding)
        if not self.folding:
            yield from inside.write([Paragraph(f"{block.summary}:"), *block.blocks])
            return
        yield f"<details><summary>{html.escape(_inert(block.summary))}</summary>"
        yield from inside.write(block.blocks)
        yield "</details>"

    def _left_out(self, items: Sequence[T]) -> Iterator[str]:
        if self.most is not None and len(items) > self.most:
            yield escape(f"{len(items) - self.most:,} more did not fit. {self.rest}")


def table(
    headings: Sequence[str], rows: Sequence[Sequence[str]], numeric: Sequence[str] = ()
) -> str:
    rule = ["--:" if heading in numeric else "---" for heading in headings]
    lines = [map(escape, headings), rule, *(map(escape, row) for row in rows)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def _link(label: str, url: str) -> str:
    return f"[{escape(label)}]({quote(url, safe=':/?#&=%.+,')})"


def _code(lines: Sequence[str]) -> str:
    text = printable("\n".join(line[:LONGEST_TEXT] for line in lines))
    fence = "`" * (1 + max(map(len, re.findall("``+", text)), default=2))
    return f"{fence}text\n{text}\n{fence}"

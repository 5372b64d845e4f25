"""Blocks as aligned text on stdout."""

import textwrap
from collections.abc import Iterator, Sequence

import click
from rich.cells import cell_len

from ghbench.console import printable
from ghbench.report.blocks import Block, Bullets, Code, Folded, Heading, Links, Paragraph, Table

# A terminal cannot fold, so it shows the start of what a page would fold away.
FOLDED_ROWS = 40


def show(blocks: Sequence[Block]) -> None:
    click.echo("\n\n".join(_write(blocks, None)))


def write(text: str) -> None:
    click.echo(text, nl=False)


def _write(blocks: Sequence[Block], most_rows: int | None) -> Iterator[str]:
    for block in blocks:
        match block:
            case Heading(text):
                yield click.style(_line(text), bold=True)
            case Paragraph(text):
                yield _line(text)
            case Bullets(items):
                yield "\n".join(f"- {_line(item)}" for item in items)
            case Code(text):
                yield textwrap.indent(printable(text), "    ")
            case Links(urls):
                yield "\n".join(_line(f"{label}: {url}") for label, url in urls.items())
            case Table():
                yield _table(block, most_rows)
            case Folded(summary, inside):
                yield f"{_line(summary)}:"
                yield from _write(inside, FOLDED_ROWS)


def _line(text: str) -> str:
    return printable(text.replace("\n", " ").replace("\t", " "))


def _table(table: Table, most_rows: int | None) -> str:
    # Not rich's table, which cuts names to the terminal's width and is slow for a big run.
    rows = [[_line(cell) for cell in row] for row in [table.headings, *table.rows[:most_rows]]]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]

    def aligned(row: list[str]) -> Iterator[str]:
        for cell, width, heading in zip(row, widths, table.headings, strict=True):
            padding = " " * (width - cell_len(cell))
            yield padding + cell if heading in table.numeric else cell + padding

    heading, *lines = ("  ".join(aligned(row)).rstrip() for row in rows)
    if left_out := len(table.rows) - len(lines):
        lines.append(f"… and {left_out:,} more")
    return "\n".join([click.style(heading, dim=True), *lines])

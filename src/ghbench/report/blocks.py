"""A report as plain blocks, which `terminal` and `markdown` render. All text is literal."""

import contextlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, get_args


@dataclass(frozen=True)
class Heading:
    text: str
    level: int = 3


@dataclass(frozen=True)
class Paragraph:
    text: str


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]


@dataclass(frozen=True)
class Code:
    text: str


@dataclass(frozen=True)
class Links:
    urls: dict[str, str]


@dataclass(frozen=True)
class Table:
    """A table, with the most important rows first, since a size limit cuts from the end."""

    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    numeric: Sequence[str] = ()

    def without_empty_columns(self) -> "Table":
        kept = [n for n in range(len(self.headings)) if any(row[n] for row in self.rows)]
        rows = [[row[n] for n in kept] for row in self.rows]
        return Table([self.headings[n] for n in kept], rows, self.numeric)


@dataclass(frozen=True)
class Folded:
    """Detail that a page shows on request, and that a size limit drops first."""

    summary: str
    blocks: Sequence["Block"]


Block = Heading | Paragraph | Bullets | Code | Links | Table | Folded


def as_data(blocks: Sequence[Block]) -> list[dict[str, Any]]:
    return [
        {"kind": type(block).__name__, **vars(block)}
        | ({"blocks": as_data(block.blocks)} if isinstance(block, Folded) else {})
        for block in blocks
    ]


def from_data(data: Sequence[Mapping[str, Any]]) -> list[Block]:
    """The stored blocks, without those that this release does not know."""
    kinds, blocks = {kind.__name__: kind for kind in get_args(Block)}, []
    for each in data:
        with contextlib.suppress(KeyError, TypeError):
            fields = {name: value for name, value in each.items() if name != "kind"}
            inner = {"blocks": from_data(fields["blocks"])} if "blocks" in fields else {}
            blocks.append(kinds[each["kind"]](**fields | inner))
    return blocks

"""The two halves of a check's report: its tables of series, and the rest."""

from collections.abc import Iterator, Sequence

from ghbench.report.blocks import Block, Folded, Heading, Table


def series_tables(blocks: Sequence[Block]) -> list[Block]:
    return [block for block, lists_series in _marked(blocks) if lists_series]


def without_series(blocks: Sequence[Block]) -> list[Block]:
    return [block for block, lists_series in _marked(blocks) if not lists_series]


def _marked(blocks: Sequence[Block]) -> Iterator[tuple[Block, bool]]:
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        is_its_heading = isinstance(block, Heading) and isinstance(following, Table)
        yield block, _lists_series(following if is_its_heading else block)


def _lists_series(block: Block | None) -> bool:
    if isinstance(block, Folded):
        return any(map(_lists_series, block.blocks))
    return isinstance(block, Table) and not {"now", "evidence"}.isdisjoint(block.headings)

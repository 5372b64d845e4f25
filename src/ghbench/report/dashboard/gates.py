"""What a check keeps with its run, so that the dashboard can say the same without judging."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

from ghbench.model.run import Gate, Run
from ghbench.report.blocks import Block, Folded, Table
from ghbench.report.comparison import comparison_report
from ghbench.verdict.comparison import Comparison

_MOST_ROWS_IN_TRUNK = 10


def store_gate(run: Run, gate: Gate, comparison: Comparison, blocks: Sequence[Block]) -> None:
    """Gives each shard the gate. A pull request keeps all, and other runs only what went wrong."""
    outcomes = {each.key: each for each in comparison.series if run.pr or each.fails_from}
    owners = {result.key: result.shard for result in run.results}
    for shard in run.shards:
        keys = (result.key for result in run.results if result.shard == shard.name)
        verdicts = {
            row: (each.verdict if each.gate else None, each.change)
            for row, key in enumerate(keys)
            if (each := outcomes.get(key))
        }
        steps = [step for step in comparison.earlier_steps if owners.get(step.key) == shard.name]
        shard.gate = gate.model_copy(update={"earlier_steps": steps, "verdicts": verdicts})
    # An older attempt is stored already, and a stored shard never changes.
    speaker = max(run.shards, key=lambda shard: shard.attempt, default=None)
    if speaker and speaker.gate:
        speaker.gate.judged_with = [shard.name for shard in run.shards if shard is not speaker]
        speaker.gate.report = as_data(blocks[1:] if run.pr else list(_reasons(comparison, run)))


def _reasons(comparison: Comparison, run: Run) -> Iterator[Block]:
    """The first rows of the report's tables of what fails, each under its heading."""
    failing = [each for each in comparison.series if each.fails_from]
    lists = {"series": failing, "means": [], "earlier_steps": []}
    blocks = comparison_report(comparison.model_copy(update=lists), run) if failing else []
    for title, block in pairwise(blocks):
        if isinstance(block, Table):
            yield from (title, replace(block, rows=block.rows[:_MOST_ROWS_IN_TRUNK]))


def as_data(blocks: Sequence[Block]) -> list[dict[str, Any]]:
    return [
        {"kind": type(block).__name__, **vars(block)}
        | ({"blocks": as_data(block.blocks)} if isinstance(block, Folded) else {})
        for block in blocks
    ]

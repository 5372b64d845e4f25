"""What trunk's paired runs found, where the base was no older than the series' run before."""

from typing import NamedTuple

from ghbench.model.timeline import Timeline


class Move(NamedTuple):
    change: float
    is_proven: bool


Moves = dict[tuple[int, int], Move]  # by series, and by place in its track


def paired_moves(timeline: Timeline) -> Moves:
    moves = {}
    shards = ((run, rows) for run, entry in enumerate(timeline.trunk) for rows in entry.shards)
    for run, rows in shards:
        for row, (verdict, change) in rows.paired.items() if rows.paired_with else ():
            number = int(rows.series[row])
            runs = timeline.tracks[number].runs
            place = int(runs.searchsorted(run))
            if change is None or change <= -1 or not (0 < place < len(runs) and runs[place] == run):
                continue
            is_proven = verdict in ("regressed", "improved")
            # A later base, which another testbed measured, can prove a step but not rule one out.
            bases = timeline.trunk[runs[place - 1] : run if is_proven else runs[place - 1] + 1]
            if any(rows.paired_with == base.header.commit_sha for base in bases):
                moves[number, place] = Move(change, is_proven)
    return moves

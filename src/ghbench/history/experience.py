"""What a history knows of a suite before it runs: its noise, and how long its launches take."""

import math
import statistics
from collections import defaultdict
from collections.abc import Collection

from ghbench.history.history import History
from ghbench.history.reader import StoredRun
from ghbench.model.capacity import CAPACITY
from ghbench.model.noise import Experience, SeriesNoise, launch_times
from ghbench.model.result import Series, SeriesKey
from ghbench.model.run import CaseRecord
from ghbench.stats.noise import recorded_noise

_RECENT_RUNS = 30


def experience(
    history: History, suite: str, served: Collection[str], trunk_only: bool = True
) -> Experience:
    """From calibrations and recent runs. The `served` cases' launches shared a server's start."""
    known, noises = Experience(), dict[SeriesKey, SeriesNoise]()
    runs = list(history.reader.runs(history.newest_first(trunk_only)[:_RECENT_RUNS]))[::-1]
    notes = [note for note in history.reader.notes.calibrations if note.suite == suite]
    series: dict[SeriesKey, Series] = {}
    launches: dict[SeriesKey, list[list[float]]] = defaultdict(list)
    for run in runs:
        known.take_times(launch_times(_cases(run, suite)))
        values = run.launches()
        for shard, layout in run.newest_attempts:
            for row, (key, each) in enumerate(layout):
                own = values[shard.name][row]
                if key.suite == suite and row not in shard.disturbed and own and min(own) > 0:
                    series[key] = each
                    known.capacities |= {each.case: own[-1]} if key.metric == CAPACITY else {}
                    logs = list(map(math.log, own))
                    launches[key].append([statistics.median(logs)] if each.case in served else logs)
    for key, by_run in launches.items():
        if (noise := recorded_noise(by_run)) is not None:
            noises[key] = SeriesNoise(**series[key].series_fields(), noise=noise)
    for note in notes:
        # It measured fresh starts, which is the better evidence until the runs have moved on.
        is_recent = len(runs) < _RECENT_RUNS or note.date > runs[0].date
        for each in note.found.series:
            if (today := history.reader.today(each, note.date)).key not in noises or is_recent:
                noises[today.key] = each.model_copy(update=today.series_fields())
        if is_recent:
            known.take_times(note.found)
    return known.model_copy(update={"series": list(noises.values())})


def _cases(run: StoredRun, suite: str) -> list[CaseRecord]:
    shards = (run.details_of(columns.name) for columns, _ in run.newest_attempts)
    own = (shard for shard in shards if shard.shard.get("suite", "") == suite)
    return [CaseRecord.model_validate(case) for shard in own for case in shard.cases]

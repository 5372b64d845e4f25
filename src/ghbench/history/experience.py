"""What a history knows of a suite before it runs: its noise, and how long its launches take."""

import math
import statistics
from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import datetime

from ghbench.history.history import History
from ghbench.history.names import RunName
from ghbench.history.notes import CalibrationNote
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
    runs = list(history.reader.runs(history.newest_first(trunk_only)[:_RECENT_RUNS]))
    return _from(history, runs[::-1], history.reader.notes.calibrations, suite, served)


def experience_before(
    history: History, moment: datetime, suite: str, served: Collection[str]
) -> Experience:
    """The same whenever it is asked, whatever has been recorded or excluded since that moment."""
    reader, cut, runs = history.reader, RunName.date_text(moment), list[StoredRun]()
    names = [name for name in history.names() if not name.pr and name.date < cut][::-1]
    while names and len(runs) < _RECENT_RUNS:
        batch, names = names[:_RECENT_RUNS], names[_RECENT_RUNS:]
        runs += filter(None, (reader.as_it_was(run, cut) for run in reader.runs(batch)))
    notes = [note for note in reader.notes.calibrations if note.date < moment]
    return _from(history, runs[:_RECENT_RUNS][::-1], notes, suite, served)


def _from(
    history: History,
    runs: Sequence[StoredRun],
    calibrations: Sequence[CalibrationNote],
    suite: str,
    served: Collection[str],
) -> Experience:
    known, noises = Experience(), dict[SeriesKey, SeriesNoise]()
    notes = [note for note in calibrations if note.suite == suite]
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

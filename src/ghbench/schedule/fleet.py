"""Tells each case what the first pairs of all cases show of its noise."""

import math
from collections import defaultdict
from collections.abc import Sequence

from ghbench.model.result import SeriesKey
from ghbench.schedule.case_log import CaseLog
from ghbench.stats.betting import difference
from ghbench.stats.pooling import Prior, pooled

# Every case gets so many pairs, so those are not chosen by what they show.
_PAIRS_WITH_A_RECORD, _PAIRS_WITHOUT = 1, 3
Kind = tuple[str, bool]  # a metric, and whether history has recorded its noise


def share_noise(logs: Sequence[CaseLog], pairs: int) -> None:
    """With a record, what is shared is how today's noise compares with that."""
    draws: dict[Kind, dict[str, list[float]]] = defaultdict(dict)  # of one series in each case
    scales: list[tuple[CaseLog, SeriesKey, Kind, float]] = []
    for log in (log for log in logs if log.paired and not log.turns):
        for key, series in log.series.items():
            record = log.paired and log.paired.usual_noise.get(key)
            count = _PAIRS_WITH_A_RECORD if record else min(pairs, _PAIRS_WITHOUT)
            kind, scale = (key.metric, bool(record)), record or 1
            own = [toss for toss in series.launches.test.costs[:count] if len(toss) == 2]
            if series.first.is_gated and len(own) == count:
                draws[kind].setdefault(
                    log.name, [difference(t) / math.sqrt(2) / scale for t in own]
                )
                scales.append((log, key, kind, scale))
    priors = {kind: pooled(list(own.values())) for kind, own in draws.items()}
    found: dict[str, dict[SeriesKey, Prior]] = defaultdict(dict)
    for log, key, kind, scale in scales:
        if prior := priors[kind]:
            found[log.name][key] = prior._replace(noise=prior.noise * scale)
    for log in logs:
        log.take_priors(found[log.name])

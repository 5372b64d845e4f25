"""Which of today's series an imported one continues as."""

from collections import defaultdict
from collections.abc import Iterable

from ghbench.model.result import IMPORTED, Series, SeriesKey

# A history with this file holds imported runs.
MARK = "imported"
# github-action-benchmark leaves these out of a Go benchmark's name where it can.
_UNRECORDED_PARAMS = {"pkg", "procs"}


def successors(known: Iterable[Series]) -> dict[SeriesKey, Series]:
    """The series that surely continues each imported one. A tool's own file may name no suite."""
    imported: dict[SeriesKey, dict[SeriesKey, Series]] = defaultdict(dict)
    measured: dict[SeriesKey, dict[SeriesKey, Series]] = defaultdict(dict)
    for series in known:
        params = tuple(each for each in series.key.params if each[0] not in _UNRECORDED_PARAMS)
        group = series.key._replace(suite="", params=params)
        (imported if series.case == IMPORTED else measured)[group][series.key] = series
    found = {}
    for group, olds in imported.items():
        news = measured[group]
        pairs = [(old, new) for old in olds for new in news if _continues(old, new)]
        for old, new in pairs:
            suites = {other.suite for other, same in pairs if same == new}
            if old not in news and len(suites) == 1 == sum(other == old for other, _ in pairs):
                found[old] = news[new].model_copy(update={"unit": olds[old].unit})
    return found


def _continues(old: SeriesKey, new: SeriesKey) -> bool:
    return (new.suite == old.suite or not (new.suite and old.suite)) and {*old.params} <= {
        *new.params
    }

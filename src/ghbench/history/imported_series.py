"""Which of today's series an imported one continues as."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from ghbench.model.params import canonical_params, params_key
from ghbench.model.result import IMPORTED, Series, SeriesKey
from ghbench.readers import benchmarkdotnet, jmh

# A history with this file holds imported runs.
MARK = "imported"
# github-action-benchmark leaves these out of a Go benchmark's name where it can.
_UNRECORDED_IN_GO = {"pkg", "procs"}
# Of Catch2, JMH and the like it keeps one number, imported as `value`, and none of these params.
_UNRECORDED_IN_HARNESSES = {"test_case", "mode", "threads", "jmh_mode", "jmh_threads"}
_METRICS_OF_HARNESSES = {("time", "s"), ("throughput", "op/s")}

# A series, and its key as far as both tools know it.
Named = tuple[Series, SeriesKey]


def successors(known: Iterable[Series]) -> dict[SeriesKey, Series]:
    """The series that surely continues each imported one. A tool's own file may name no suite."""
    imported: dict[SeriesKey, Series] = {}
    measured: dict[SeriesKey, Series] = {}
    for series in known:
        (imported if series.case == IMPORTED else measured)[series.key] = series
    olds, news = ([(each, key) for key, each in side.items()] for side in (imported, measured))
    same_names = _pairs(olds, news, _UNRECORDED_IN_GO)
    paired = {series.key for pair in same_names for series in pair}
    harnesses = _pairs(
        (named for old, key in olds if key not in paired for named in _as_read_today(old)),
        (named for new, key in news if key not in paired for named in _as_imported(new)),
        _UNRECORDED_IN_HARNESSES,
    )
    heirs: dict[SeriesKey, set[SeriesKey]] = defaultdict(set)
    suites: dict[SeriesKey, set[str]] = defaultdict(set)
    for old, new in (pairs := same_names + harnesses):
        heirs[old.key].add(new.key)
        suites[new.key].add(old.suite)
    return {
        old.key: new.model_copy(update={"unit": old.unit})
        for old, new in pairs
        if old.key not in measured and len(heirs[old.key]) == 1 == len(suites[new.key])
    }


def _pairs(
    olds: Iterable[Named], news: Iterable[Named], unrecorded: set[str]
) -> list[tuple[Series, Series]]:
    """Each imported series with each measured one that could continue it."""

    def group(key: SeriesKey) -> SeriesKey:
        return key._replace(suite="", params=tuple(p for p in key.params if p[0] not in unrecorded))

    groups = defaultdict(list)
    for new, key in news:
        groups[group(key)].append((new, key))
    return [
        (old, new)
        for old, old_key in olds
        for new, new_key in groups[group(old_key)]
        if new.suite == old.suite or not (new.suite and old.suite)
        if {*old_key.params} <= {*new_key.params}
    ]


def _as_read_today(old: Series) -> Iterator[Named]:
    """The ways to part its name into a benchmark and params. The history does not name the tool."""
    if old.metric == "value":
        name = old.benchmark.strip()
        own = {key: value for key, value in old.params.items() if key != "unit"}
        for benchmark, params in ((name, {}), jmh.identity(name), benchmarkdotnet.identity(name)):
            joined = params_key(canonical_params(params | own))
            yield old, old.key._replace(benchmark=benchmark, params=joined, metric=old.unit)


def _as_imported(new: Series) -> Iterator[Named]:
    if (new.metric, new.unit) in _METRICS_OF_HARNESSES:
        # Catch2's twins are numbered within a test case, and imported ones within the file.
        dropped = "block" if "test_case" in new.params else None
        params = tuple(each for each in new.key.params if each[0] != dropped)
        yield new, new.key._replace(params=params, metric=new.unit)

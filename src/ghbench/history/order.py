"""Which stored runs came before a commit, and in what order."""

from collections.abc import Iterator
from itertools import groupby

from ghbench.history.names import RunName
from ghbench.history.reader import Reader, StoredRun


def along(ancestry: list[str], names: list[RunName]) -> list[RunName]:
    """The runs at these commits. All three lists are newest first."""
    lengths = {len(name.commit) for name in names}
    rank = {sha[:length]: index for index, sha in enumerate(ancestry) for length in lengths}
    return sorted((name for name in names if name.commit in rank), key=lambda n: rank[n.commit])


def in_commit_order(names: list[RunName], ancestry: list[str]) -> list[RunName]:
    """The runs in commit order, as an old commit may be measured late. Unknown ones stay put."""
    known = along(ancestry, names[::-1])
    places = set(known)
    return [known.pop() if name in places else name for name in names]


def batches(names: list[RunName], size: int) -> Iterator[list[RunName]]:
    """The names in batches that double in size. Runs of the same second stay together."""
    batch: list[RunName] = []
    for _, same_second in groupby(names, lambda name: name.date):
        batch += same_second
        if len(batch) >= size:
            yield batch
            batch, size = [], size * 2
    if batch:
        yield batch


def newest_first(reader: Reader, names: list[RunName], by_commit: bool) -> Iterator[StoredRun]:
    """Opens the runs in their order, and settles by the exact date what names leave open."""

    def place(run: StoredRun) -> tuple[str, str]:
        return run.name.date, run.name.commit if by_commit else ""

    for _, tied in groupby(reader.runs(names), place):
        yield from sorted(tied, key=lambda run: run.date, reverse=True)


def oldest_first(reader: Reader, names: list[RunName]) -> Iterator[StoredRun]:
    for _, tied in groupby(reader.runs(names), lambda run: run.name.date):
        yield from sorted(tied, key=lambda run: run.date)

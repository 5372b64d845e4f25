"""What each case will cost, worked out so that every shard of a run comes to the same answer."""

import contextlib
from collections.abc import Mapping

from ghbench.app.job import Job
from ghbench.app.planning import LoadedSuite
from ghbench.app.store import Store, opened
from ghbench.errors import GhbenchError
from ghbench.history.experience import experience_before
from ghbench.history.history import History
from ghbench.model.noise import Experience
from ghbench.schedule.price import expected_seconds
from ghbench.suite.selection import bundles
from ghbench.suite.sharing import kept_warm


def costs_of(
    job: Job,
    store: Store,
    suite: LoadedSuite,
    shards: int,
    run_id: str | None,
    margin: float | None,
) -> Mapping[str, float]:
    """Seconds by case. `margin` is that of a paired run."""
    if not 1 < shards < len(bundles(suite.selected)):
        return {}
    try:
        with opened(job, store) as history:
            known = _known(history, suite, run_id or (job.github and job.github.run_id))
    except GhbenchError as error:
        if store.is_named:  # the other shards may be splitting by it
            raise
        job.warn(f"the shards are split by their number of cases: {error}")
        return {}
    return expected_seconds(suite.selected, known, margin)


def _known(history: History, suite: LoadedSuite, run: object) -> Experience:
    """What was recorded before the commit was made, or else before the run's first shard began."""
    about, checkout = (suite.settings.name, kept_warm(suite.selected)), suite.checkout
    if checkout and (known := experience_before(history, checkout.date, *about)).seconds:
        return known
    if not (run or history.names()):  # it would hold for every later run of this commit
        return Experience()
    with contextlib.suppress(OSError):  # a folder that cannot be written is so for all shards
        if moment := history.first_asked([checkout and checkout.head, suite.settings.name, run]):
            return experience_before(history, moment, *about)
    return Experience()

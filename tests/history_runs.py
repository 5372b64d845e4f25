"""Small runs to put into a history."""

from datetime import datetime, timedelta, timezone

from ghbench.history.facts import facts_of_pull_requests
from ghbench.model.base import digest
from ghbench.model.result import Result
from ghbench.model.run import Run, Shard
from ghbench.publish.latest import find_states
from ghbench.report.dashboard.bundle import dashboard_files
from ghbench.standing.pull_requests import pull_requests

START = datetime(2026, 1, 1, tzinfo=timezone.utc)


def sha(number):
    return digest(number, 40)


def run(number, values=None, *, shard=None, series=None, **fields):
    """Run `number`, that many hours in, at its own commit. `values` maps benchmarks to values."""
    values = {"a": number} if values is None else values
    shared = {"metric": "time", "unit": "s", **(series or {})}
    defaults = {
        "run_id": str(number),
        "run_date": START + timedelta(hours=number),
        "commit_sha": sha(number),
        "shards": [Shard(**{"name": "job", **(shard or {})})],
        "results": [Result(benchmark=name, values=[v], **shared) for name, v in values.items()],
    }
    return Run(**defaults | fields)


def in_trunk(*runs):
    return [(run, True) for run in runs]


def values_of(trends):
    return {trend.series.benchmark: trend.values for trend in trends}


def dashboard_of(history, run):
    """The dashboard's files, as `publish` would build them for that run."""
    trunk, latest = find_states(history, run, [], True, [])
    names = [name for name in history.names() if name.pr]
    proposals = pull_requests(facts_of_pull_requests(history.reader, names), history.reader.today)
    return dashboard_files(history.timeline([]), trunk, latest, proposals, history.damaged)

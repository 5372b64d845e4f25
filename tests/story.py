"""A history of 80 runs in which one of everything happens."""

import random

from history_runs import START, run, sha

from ghbench.app.checks import store_check
from ghbench.app.job import Job
from ghbench.history.editing import add_note
from ghbench.history.history import open_history
from ghbench.history.notes import AcceptanceNote, CalibrationNote, CulpritNote
from ghbench.model.result import Result
from ghbench.model.run import Gate, Shard
from ghbench.report.headline import headline
from ghbench.verdict.baseline import Baseline
from ghbench.verdict.comparison import compare, with_findings

REPOSITORY = "https://git.example/team/serve"
RUNS, SLOWER_FROM, NEW_DRIVER_FROM, DISTURBED_AT, OLD_KERNEL_UNTIL = 80, 30, 55, 70, 40
ODD_NAME = "<script>alert(1)</script>"
TESTBEDS = {"nvidia-h100": 1.0, "nvidia-h200": 1.4}


def results_of(number, testbed, slowdown=1.0):
    noise = random.Random(f"{number} {testbed}")

    def result(benchmark, value, **fields):
        usual = {"metric": "time", "unit": "s", "better": "lower", "testbed": testbed}
        values = [value * noise.gauss(1, 0.004) for _ in range(3)]
        return Result(benchmark=benchmark, values=values, shard=testbed, **usual | fields)

    rate = {"metric": "throughput", "unit": "tok/s", "better": "higher"}
    for load in (1, 8, 64):
        speed = (
            TESTBEDS[testbed] * 90 * load**0.6 / slowdown / (1.25 if number >= SLOWER_FROM else 1)
        )
        yield result("llama", speed, params={"concurrency": load}, **rate)
    yield result("llama", 6e10, metric="peak_gpu_memory", unit="B", gate=False)
    if testbed == "nvidia-h100":
        hot = dict.fromkeys(range(3), "thermal throttling") if number == DISTURBED_AT else {}
        seconds = (0.0018 if number >= NEW_DRIVER_FROM else 0.002) * (1.08 if hot else 1)
        yield result("gemm", seconds, disturbed=hot)
        yield result(ODD_NAME, 1.0, params={"<b>": "=1+1"})
        if number < OLD_KERNEL_UNTIL:
            yield result("old-kernel", 0.5)


def trunk_run(number):
    driver = "580.65" if number >= NEW_DRIVER_FROM else "570.86"
    shards = [
        Shard(name="nvidia-h100", environment={"driver": driver}),
        Shard(name="nvidia-h200", environment={"driver": "570.86"}),
    ]
    failed = {"benchmark": "mixtral", "status": "failed", "message": "out of memory"}
    return run(
        number,
        results=[result for testbed in TESTBEDS for result in results_of(number, testbed)],
        shards=shards,
        cases=[failed | {"shard": "nvidia-h100"}] * (number == RUNS - 1),
        subject=f"Change <img src=x onerror=alert({number})>"
        if number == 30
        else f"Change {number}",
        branch="main",
        repository_url=REPOSITORY,
    )


def proposal(number, pr, slowdown, paired=True):
    """Based on the last run of trunk."""
    results = list(results_of(number, "nvidia-h200", slowdown))
    for result, base in zip(results, results_of(number + 1, "nvidia-h200"), strict=True):
        if paired:
            result.values, result.base_values = result.values * 10, base.values * 10
    return run(
        number,
        results=results,
        shards=[Shard(name="nvidia-h200", pairing={} if paired else None)],
        pr={"number": pr, "head_sha": sha(number), "base_sha": sha(RUNS - 1)},
        subject=f"Proposal {number}",
    )


def judged(measured, max_change=None, baseline=None):
    """The run as a check leaves it."""
    comparison = compare(measured, baseline or Baseline(), max_change)
    gate = Gate(
        fail_on="regression",
        passed=not comparison.fails("regression"),
        headline=headline(comparison),
        fails_from=comparison.fails_from,
    )
    store_check(Job(), measured, gate, comparison, label="accept-regression")
    measured.checks[-1].date = measured.run_date
    return measured


def add_notes(history):
    """The new driver's step is accepted, and the slow commit is proven."""
    series = {each.label: each.series_fields() for each in results_of(0, "nvidia-h100")}
    gemm, llama = series["gemm time"], series["llama concurrency=8 throughput"]
    culprit = {"candidates": [sha(SLOWER_FROM)], "change": -0.2, "parent": sha(SLOWER_FROM - 1)}
    for note in [
        AcceptanceNote(date=START, commit=sha(NEW_DRIVER_FROM), reason="the new driver"),
        CulpritNote(date=START, series=llama, bad=sha(35), culprit=culprit | {"author": "Ada"}),
        CalibrationNote(date=START, suite="", found={"series": [gemm | {"noise": 0.012}]}),
    ]:
        add_note(history, note)


def tell(folder):
    """Pull request 8 has no verdict, like a run of release 1.0."""
    proposals = [judged(proposal(100, 7, 1.0)), judged(proposal(101, 7, 1.25))]
    proposals.append(proposal(102, 8, 0.5, False))
    history = open_history(folder)
    history.record([(trunk_run(number), True) for number in range(RUNS)])
    history.record([(with_findings(each), False) for each in proposals])
    return history

import math

import pytest
from support import result, run

from ghbench.github.comments import MOST_BYTES
from ghbench.model.evidence import Environment, Image
from ghbench.model.result import Rule
from ghbench.model.run import CaseRecord, Pairing, Shard
from ghbench.model.trend import Trend
from ghbench.report import markdown
from ghbench.report.causes import note_on
from ghbench.report.comparison import comparison_report
from ghbench.report.headline import headline
from ghbench.verdict.baseline import Baseline, run_as_baseline
from ghbench.verdict.comparison import compare

LEVELS = ("never", "error", "regression", "suspect")


def paired(*results, **pairing):
    return compare(run(*results, shards=[Shard(name="s", pairing=Pairing(**pairing))]), Baseline())


def pairs(new, name="train", count=20, **fields):
    return result(name, [new] * 2 * count, base_values=[1] * 2 * count, **fields)


def by_history(new, max_change=None, **fields):
    now = result(values=[new], **fields)
    trend = Trend(now, [], [1, 1.01, 0.99] * 5, [])
    return compare(run(now), Baseline(trends={now.key: trend}), max_change)


def by_run(old, new, **fields):
    now = run(result(values=new, **fields))
    return compare(now, run_as_baseline(run(result(values=old, **fields)), now))


DISTURBED = dict.fromkeys(range(40), "heat")


@pytest.mark.parametrize(
    ("comparison", "verdict", "evidence", "fails_from"),
    [
        (paired(pairs(2)), "regressed", "paired", "regression"),
        (paired(pairs(0.5)), "improved", "paired", None),
        (paired(pairs(1.02)), "unchanged", "paired", None),
        (paired(pairs(2, count=6), pairs(1, "b")), "inconclusive", "paired", "regression"),
        (paired(pairs(1, count=2)), "inconclusive", "paired", "suspect"),
        (paired(pairs(0.5, count=2)), "inconclusive", "paired", "suspect"),
        (paired(pairs(2, count=6)), "inconclusive", "paired", "regression"),
        (
            paired(result(values=[1.2, 1.2, 1.6, 1.6] * 10, base_values=[1.4] * 40)),
            "inconclusive",
            "paired",
            "suspect",
        ),
        (paired(result()), "new", None, "regression"),
        (paired(result(), has_suite=False), "new", None, None),
        (paired(result(values=[], base_values=[1]), pairs(1, "b")), "removed", None, None),
        (paired(pairs(2, disturbed=DISTURBED)), "inconclusive", "paired", "regression"),
        (paired(pairs(1, disturbed=DISTURBED)), "inconclusive", "paired", "regression"),
        (paired(pairs(0)), "missing", None, "error"),
        (paired(pairs(5, better=None, rule=Rule(exact=True))), "regressed", "exact", "regression"),
        (
            paired(pairs(0.5, better=None, rule=Rule(max_change=0.1))),
            "regressed",
            "budget",
            "regression",
        ),
        (paired(pairs(2, better=None), pairs(1, "b")), "inconclusive", "paired", None),
        (paired(pairs(2, gate=False), pairs(1, "b")), "inconclusive", "paired", None),
        (paired(pairs(1.001, count=1, rule=Rule(exact=True))), "regressed", "exact", "regression"),
        (paired(pairs(1.1, rule=Rule(max_change=0.2))), "unchanged", "paired", None),
        (paired(pairs(1.03, rule=Rule(max_change=0.02))), "regressed", "budget", "regression"),
        (by_history(1.5), "regressed", "history", "suspect"),
        (by_history(1.01), "unchanged", "history", None),
        (by_history(1.5, max_change=0.4), "regressed", "budget", "regression"),
        (by_history(1.5, max_change=0.6), "unchanged", "budget", None),
        (by_history(0.5, max_change=0.1), "improved", "history", None),
        (by_history(1, rule=Rule(max=0.9)), "regressed", "budget", "regression"),
        (
            by_history(9, rule=Rule(max=1), disturbed={0: "heat"}),
            "inconclusive",
            "history",
            "regression",
        ),
        (
            compare(run(result(values=[math.inf], rule=Rule(max=1))), Baseline()),
            "inconclusive",
            None,
            "regression",
        ),
        (compare(run(result()), Baseline(is_damaged=True)), "inconclusive", None, "regression"),
        (by_run([1], [-1]), "missing", None, "error"),
        (compare(run(result(rule=Rule(min=2))), Baseline()), "regressed", "budget", "regression"),
        (by_run([1, 1.01, 0.99], [2, 2.01, 1.99]), "regressed", "repeats", "suspect"),
        (by_run([1], [2]), "inconclusive", None, None),
        (by_run([0], [1], rule=Rule(exact=True)), "regressed", "exact", "regression"),
        (by_run([1], []), "missing", None, "error"),
    ],
)
def test_verdict_evidence_and_the_first_level_that_fails(comparison, verdict, evidence, fails_from):
    assert (comparison.series[0].verdict, comparison.series[0].evidence) == (verdict, evidence)
    failing = LEVELS[LEVELS.index(fails_from) :] if fails_from else ()
    assert tuple(filter(comparison.fails, LEVELS)) == failing


def test_a_label_accepts_a_regression_but_no_failure():
    comparison = paired(pairs(2))
    comparison.accepted_by = "intended"
    assert not comparison.fails("suspect")
    comparison.failed_cases = [CaseRecord(benchmark="b", status="failed")]
    assert comparison.fails("error")


def test_a_merge_changes_no_verdict_of_a_run_that_stores_none():
    def verdict(shards):
        names = [str(n) for n in range(shards)]
        results = [pairs(2 if name == "0" else 1, name, count=10, shard=name) for name in names]
        merged = run(*results, shards=[Shard(name=name, pairing=Pairing()) for name in names])
        return compare(merged, Baseline()).series[0].verdict

    assert (verdict(1), verdict(8)) == ("regressed", "regressed")


def test_the_series_of_a_failed_case_are_missing_and_those_left_out_are_not_listed():
    old = run(result("a", case="a"), result("b", case="b"), result("c", case="c"))
    cases = [CaseRecord(benchmark="a", status="failed")]
    new = run(cases=cases, shards=[Shard(name="s", left_out=["b"])])
    found = compare(new, run_as_baseline(old, new)).series
    assert {each.benchmark: each.verdict for each in found} == {"a": "missing", "c": "removed"}


def test_the_report_says_what_changed_in_the_environment():
    def on(driver, torch, digest):
        images = {"vllm": Image(digest=digest)}
        environment = Environment(
            driver=driver, packages={"torch": torch, "numpy": "2"}, images=images
        )
        return run(result(), shards=[Shard(name="s", environment=environment)])

    new = on("580", "2.9", "sha256:bb")
    assert compare(
        new, run_as_baseline(on("570", "2.8", "sha256:aa"), new)
    ).environment_changes == [
        "driver 570 → 580",
        "packages: torch 2.8 → 2.9",
        "image vllm sha256:aa → sha256:bb",
    ]


def test_a_comment_on_10000_series_fits_keeps_the_worst_and_says_where_the_rest_is():
    exact = Rule(exact=True)
    results = [pairs(1 + n / 1000, f"kernel-{n}", count=1, rule=exact) for n in range(10_000)]
    measured = run(*results, shards=[Shard(name="s", pairing=Pairing())])
    blocks = comparison_report(compare(measured, Baseline()), measured)
    text = markdown.render(blocks, MOST_BYTES, "See the artifact.")
    assert len(text.encode()) <= MOST_BYTES
    assert text.startswith("## 9,999 regressions, 1 unchanged")
    assert text.index("kernel-9999 ") < text.index("kernel-9998 ") < text.index("See the artifact.")
    assert "Geometric means" in text


def test_a_spike_on_the_base_does_not_clear_an_unfinished_slowdown():
    measured = result(values=[1.2, 1.21] * 3, base_values=[1, 1.01, 5, 1, 1.01, 1])
    assert paired(measured).fails("regression")


def test_the_first_line_says_what_noise_left_open():
    noisy = result(values=[1, 1, 1.2, 1.2] * 10, base_values=[1.1] * 40)
    assert headline(paired(noisy)) == (
        "No regression found, but a slowdown of up to 7% is not ruled out: 1 inconclusive"
    )


@pytest.mark.parametrize(
    ("old", "new", "note"),
    [
        ({"work": {"tokens": [200]}}, {"work": {"tokens": [100]}}, "tokens 200 → 100"),
        ({"params": {"backend": "CUDA"}}, {"params": {"backend": "CPU"}}, "backend CUDA → CPU"),
        ({"testbed": "nvidia-l4"}, {"testbed": "cpu"}, "device nvidia-l4 → cpu"),
        ({"unit": "tok/s"}, {"unit": "req/s"}, "unit or direction changed"),
    ],
)
def test_unlike_sides_are_not_comparable(old, new, note):
    now = run(result(values=[0.5], **new))
    comparison = compare(now, run_as_baseline(run(result(**old)), now))
    assert (headline(comparison), comparison.fails_from) == ("1 not comparable", "regression")
    assert note in note_on(comparison.series[0])


def test_work_that_differs_no_more_than_its_launches_do_is_the_same():
    def side(*tokens):
        return run(result(values=[1] * 3, work={"tokens": list(tokens)}))

    now = side(90, 100, 96)
    assert compare(now, run_as_baseline(side(104, 97, 101), now)).series[0].verdict == "unchanged"


def test_another_size_is_a_new_benchmark():
    now = run(result(params={"size": 2}))
    assert not compare(now, run_as_baseline(run(result(params={"size": 1})), now)).fails("suspect")


def test_an_improvement_that_is_too_good_gets_a_warning():
    assert "more than 3 times as good" in paired(pairs(0.05)).warnings[0]
    assert paired(pairs(0.5)).warnings == paired(pairs(20)).warnings == []

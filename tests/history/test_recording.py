from datetime import datetime, timedelta, timezone

import pytest
from history_runs import START, in_trunk, run, sha, values_of

from ghbench.errors import BadInput
from ghbench.files import read_tree
from ghbench.history.history import open_history
from ghbench.model.result import Result
from ghbench.model.run import CaseRecord, Run


def run_files(folder):
    return [path for path in read_tree(folder) if path.endswith(".jsonl") and "T" in path]


def test_a_missing_history_is_empty(reopen):
    history = reopen()
    assert (history.trends(), history.latest(), history.damaged) == ([], None, [])


def test_a_run_comes_back_whole_but_for_its_samples(reopen):
    series = {"params": {"v": "3.10", "n": 2}, "metric": "m", "suite": "s", "case": "c"}
    results = [
        Result(benchmark='é "|\n\u2028', values=[3, 1, 2], spread=0.5, better="lower", **series),
        Result(
            benchmark="one", values=[0.1], samples=[1, 2], warnings=["hot"], unit="ms", **series
        ),
        Result(benchmark="absent", values=[None], **series),
    ]
    shard = {"source": "ghbench.yml", "left_out": ["x"], "environment": {"driver": "570.1"}}
    cases = [CaseRecord(benchmark="b", status="failed", exit_status=9, log_tail="a\r\nb")]
    given = run(1, shard=shard, results=results, cases=cases, subject="Fix", expected=2, dirty=True)
    assert reopen().record(in_trunk(given)).shards == 1
    given.results[1].samples = []
    assert reopen().latest() == given
    assert [(t.values, t.deviations) for t in reopen().trends()] == [([2], [1]), ([1e-4], [None])]


def test_recording_twice_changes_nothing(reopen):
    runs = in_trunk(run(1), run(2, series={"samples": [1.0]}))
    assert [reopen().record(runs), reopen().record(runs * 2)] == [(2, 0), (0, 0)]
    assert values_of(reopen().trends()) == {"a": [1, 2]}
    assert values_of(reopen().trends(last=1)) == {"a": [2]}


def test_a_rerun_completes_its_run_and_the_old_attempt_stays(reopen):
    failed = [CaseRecord(benchmark="b", status="failed")]
    first = run(1, {}, shard={"name": "two"}, cases=failed, rejected=["three is corrupt"])
    reopen().record(in_trunk(run(1, {"a": 1}), first))
    assert reopen().latest().failed_cases
    assert reopen().latest().rejected == ["three is corrupt"]
    again = run(1, {"b": 2}, shard={"name": "two", "attempt": 2}, run_date=START + timedelta(9))
    assert reopen().record(in_trunk(again)).shards == 1
    assert reopen().record(in_trunk(first)).shards == 0
    latest = reopen().latest()
    assert (latest.failed_cases, latest.rejected, latest.run_date) == ([], [], first.run_date)
    assert values_of(reopen().trends()) == {"a": [1], "b": [2]}


@pytest.mark.parametrize(
    ("other", "complaint"),
    [
        (run(1, {"a": 5}), "shard 'job' of run 1 is already in the history"),
        (run(1, commit_sha=sha(2)), "different content"),
        (run(1, shard={"name": "other"}), "'job' .* and 'other' .* both hold 'a time'"),
    ],
)
def test_a_contradiction_is_refused_and_nothing_is_written(history, folder, other, complaint):
    history.record(in_trunk(run(1)))
    before = read_tree(folder)
    with pytest.raises(BadInput, match=complaint):
        history.record(in_trunk(run(3), other))
    assert read_tree(folder) == before


def test_a_run_with_no_id_is_known_by_its_content_and_dated_now(history):
    def bare(value):
        return Run(results=[Result(benchmark="a", metric="m", values=[value])])

    before = datetime.now(timezone.utc)
    assert [history.record(in_trunk(bare(value))).shards for value in (3, 1, 3, 2)] == [1, 1, 0, 1]
    assert values_of(history.trends()) == {"a": [3, 1, 2]}
    assert history.latest().run_date >= before


def test_a_run_whose_shards_all_went_missing_is_stored(history):
    assert history.record(in_trunk(run(1, {}, shards=[], expected=["job"]))).shards == 0
    assert history.latest().missing_shards == ["shard 'job'"]


def test_names_give_the_area_the_date_and_the_commit(history, folder):
    odd = run(3, run_id="../../x", commit_sha="../v1", pr={"number": 7})
    history.record([(run(1), True), (run(2), False), (odd, False)])
    assert [path.rpartition("-")[0] for path in run_files(folder)] == [
        f"branches/2026/01/01T020000-{sha(2)[:12]}",
        "pr/7/2026/01/01T030000-none",
        f"trunk/2026/01/01T010000-{sha(1)[:12]}",
    ]
    assert (history.latest().run_id, history.latest(trunk_only=False).run_id) == ("1", "2")


def test_a_shard_outside_trunk_does_not_follow_its_run_into_it(history):
    history.record([(run(1), True), (run(1, {"b": 2}, shard={"name": "set"}), False)])
    assert values_of(history.trends()) == {"a": [1]}


def test_a_run_recorded_again_as_trunk_moves_there(history, folder):
    counts = [history.record([(run(1), trunk)]).shards for trunk in (False, True, False)]
    assert counts == [1, 1, 0]
    assert [path.split("/")[0] for path in run_files(folder)] == ["trunk"]


def test_one_workflow_run_may_measure_several_commits(history):
    history.record(in_trunk(*(run(n, run_id="7", shard={"name": f"job {n}"}) for n in (1, 2))))
    [trend] = history.trends()
    assert [header.commit_sha for header in trend.runs] == [sha(1), sha(2)]


def test_a_trend_is_in_its_newest_unit(history):
    history.record(in_trunk(run(1, series={"unit": "B"}), run(2), run(3)))
    assert values_of(history.trends()) == {"a": [2, 3]}


def test_the_first_format_still_opens(folder):
    for path, content in FORMAT_1.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(content)
    assert open_history(folder).latest() == run(1)
    assert open_history(folder).record(in_trunk(run(1))).shards == 0


FORMAT_1 = {
    "environments/44136fa355b3.json": ("{}\n"),
    "ghbench-history.json": ('{"format": 1, "ghbench": "1.0.0"}\n'),
    "layouts/94850ae5c5c9.jsonl": ('{"benchmark":"a","metric":"time","unit":"s"}\n'),
    "trunk/2026/01/01T010000-6b86b273ff34-391552c099c1.jsonl": (
        '{"run":{"run_id":"1","run_date":"2026-01-01T01:00:00Z","commit_sha":"6b86b273ff34fce'
        '19d6b804eff5a3f5747ada4ea"},"shards":[{"name":"job","attempt":1,"source":"","layout"'
        ':"layouts/94850ae5c5c9.jsonl","environment":"environments/44136fa355b3.json","values'
        '":[1.0],"deviations":[null]}],"checksum":2454364743}\n[{"shard":{},"cases":[],"result'
        's":[{}]}]\n'
    ),
}

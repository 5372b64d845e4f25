"""Random workflows, through the commands' own functions. Every view must agree with the checks."""

import csv
import io
import json
import re
import tempfile
from datetime import timedelta
from pathlib import Path

from history_runs import START, dashboard_of, sha
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule
from support import result

from ghbench.app.checks import store_check
from ghbench.app.job import Job
from ghbench.history.history import open_history
from ghbench.model.merging import merge
from ghbench.model.run import Gate, Run, RunHeader, Shard
from ghbench.publish.latest import find_states
from ghbench.report import latest_words
from ghbench.report.csv import latest_csv
from ghbench.report.headline import headline
from ghbench.verdict.baseline import Baseline
from ghbench.verdict.comparison import compare

CASES = ("a", "b")  # one in each shard
JOBS = st.tuples(st.sampled_from(["main", "kernels"]), st.sampled_from(["h100", "b200"]))
FATES = st.tuples(*[st.sampled_from(["fine", "fine", "fine", "slow", "crash", "lost"])] * 2)


def shard(header, job, case, fate, attempt):
    suite, testbed = job
    values = [2 if fate == "slow" else 0.5]
    found = result(case, values, suite=suite, testbed=testbed, case=case, rule={"max": 1})
    own = Shard(
        name=f"{suite} {case}" + " (other runner)" * (testbed == "b200"),
        attempt=attempt,
        suite=suite,
        source=f"{suite}.yml",
        testbed=testbed,
        left_out=[other for other in CASES if other != case],
    )
    record = {"benchmark": case, "status": "failed" if fate == "crash" else "ok", "order": [{}]}
    results = [] if fate == "crash" else [found]
    return Run(**header.header_fields(), shards=[own], results=results, cases=[record])


class Workflows(RuleBasedStateMachine):
    """A job merges its two shards, judges them and records them, at once or later."""

    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.history = Path(self.folder.name)
        self.clock, self.runs, self.waiting, self.ended = 0, [], [], []
        self.jobs = {}  # by run and job: the attempt, the shards that arrived and their fates

    def teardown(self):
        self.folder.cleanup()

    def now(self):
        self.clock += 1
        return START + timedelta(minutes=self.clock)

    @rule(
        head=st.sampled_from([None, None, "A", "B"]), job=JOBS, fates=FATES, is_late=st.booleans()
    )
    def push(self, head, job, fates, is_late):
        """To trunk, or to a pull request, which may be set back to an earlier head."""
        pr = head and {"number": 7, "head_sha": sha(ord(head))}
        number = len(self.runs) + 1
        self.runs.append(
            RunHeader(run_id=number, run_date=self.now(), commit_sha=sha(number), pr=pr)
        )
        self.run_job(len(self.runs) - 1, job, fates, is_late)

    @precondition(lambda self: self.runs)
    @rule(back=st.integers(0, 2), job=JOBS, fates=FATES, is_late=st.booleans())
    def run_or_rerun_a_job(self, back, job, fates, is_late):
        self.run_job(max(0, len(self.runs) - 1 - back), job, fates, is_late)

    @precondition(lambda self: any(self.runs[number].pr for number, _ in self.jobs))
    @rule()
    def add_the_label_and_judge_again(self):
        self.judge(*[key for key in self.jobs if self.runs[key[0]].pr][-1], False, "accept")

    @precondition(lambda self: self.waiting)
    @rule()
    def record_late(self):
        self.record(*self.waiting.pop(0))

    def run_job(self, number, job, fates, is_late):
        attempt, shards, earlier = self.jobs.get((number, job), (0, {}, {}))
        # "Re-run failed jobs" keeps the shards that went well.
        due = {c: fate for c, fate in zip(CASES, fates, strict=True) if earlier.get(c) != "fine"}
        arrived = {case: fate for case, fate in due.items() if fate != "lost"}
        shards |= {c: shard(self.runs[number], job, c, f, attempt + 1) for c, f in arrived.items()}
        self.jobs[number, job] = attempt + 1, shards, earlier | arrived
        self.judge(number, job, is_late)

    def judge(self, number, job, is_late, label=None):
        header, (attempt, shards, fates) = self.runs[number], self.jobs[number, job]
        run = merge([(name, part.model_copy(deep=True)) for name, part in shards.items()], header)
        run.run_date, run.expected, run.merged_by = header.run_date, 2, " ".join(job)
        comparison = compare(run, Baseline())
        comparison.accepted_by = label
        outcome = {"passed": not comparison.fails("regression"), "accepted_by": label}
        outcome |= {"headline": headline(comparison), "fails_from": comparison.fails_from}
        store_check(Job(), run, Gate(fail_on="regression", **outcome), comparison)
        run.checks[-1].date, run.checks[-1].attempt = self.now(), attempt
        ending = (number, self.clock, job, dict(fates), run.checks[-1].exit_status, label)
        self.waiting.append((run, ending)) if is_late else self.record(run, ending)

    def record(self, run, ending):
        open_history(self.history).record([(run, not run.pr)])
        self.ended.append(ending)

    def is_red(self, endings):
        """Whether some job's last check failed."""
        return any({job: status for _, _, job, _, status, _ in endings}.values())

    @invariant()
    def trunks_views_agree(self):
        if not (own := sorted(e for e in self.ended if not self.runs[e[0]].pr)):
            return
        history, is_red = open_history(self.history), self.is_red(own)
        files = dashboard_of(history, history.latest())
        latest = find_states(history, history.latest(), [], True, []).latest
        cards = data(files, "overview")["checks"]
        assert any(card["state"] == "failed" for card in cards) == is_red
        assert (b"#cf222e" in files["badges/status.svg"]) == is_red
        assert latest_words.verdict(latest).startswith("Failed") == is_red

        fates = {(*job, case): fate for _, _, job, known, *_ in own for case, fate in known.items()}
        rows = list(csv.DictReader(io.StringIO(latest_csv(latest))))
        failed = {
            (r["suite"], r["testbed"], r["benchmark"]) for r in rows if r["status"] == "failed"
        }
        assert failed == {key for key, fate in fates.items() if fate == "crash"}
        is_incomplete = any(len(known) < 2 for known in {e[2]: e[3] for e in own}.values())
        assert any(row["status"] == "missing" for row in rows) == is_incomplete
        for series in data(files, "overview")["series"]:
            fate = fates.get((series["suite"], series["testbed"], series["benchmark"]))
            if series["last"]:
                state = {"slow": "regressed", "crash": "failed"}.get(fate)
                assert series["state"] == state or (
                    not state and series["state"] in ("", "stopped")
                )
                badge = files[f"badges/{series['id']}.svg"].decode()
                assert bool(re.search("regressed|failed", badge)) == bool(state)

    @invariant()
    def the_pull_requests_page_agrees(self):
        if not (own := [each for each in self.ended if self.runs[each[0]].pr]):
            return
        head = self.runs[max(each[0] for each in own)].pr.head_sha
        of_head = sorted(
            (e for e in own if self.runs[e[0]].pr.head_sha == head), key=lambda e: e[1]
        )
        history = open_history(self.history)
        [listed] = data(dashboard_of(history, history.find(str(own[0][0] + 1))), "prs")
        assert listed["latest"]["run"]["commit"] == head
        states = [card["state"] for card in listed["latest"]["checks"]]
        assert states and ("failed" in states) == self.is_red(of_head)


def data(files, name):
    return json.loads(files[f"data/{name}.js"].partition(b",")[2].removesuffix(b");\n"))


TestWorkflows = Workflows.TestCase
TestWorkflows.settings = settings(max_examples=40, stateful_step_count=10)

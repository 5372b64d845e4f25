"""The verdict on a pull request, and /bench, against an API that keeps to GitHub's description."""

import json

import pytest
from rig.repository import NAME
from rig.steps import action, reporting, suite
from rig.trigger import Trigger

pytestmark = pytest.mark.slow

NUMBER = 7


def pull_request(repository, api, run_id=1001, owner=NAME, **more):
    head = {"ref": "change", "sha": repository.head("change"), "repo": {"full_name": owner}}
    payload = {"number": NUMBER, "head": head, "base": {"ref": "main", "sha": "0" * 40}}
    ref = repository.merge_ref(NUMBER, "change")
    return Trigger("pull_request", {"pull_request": payload}, ref, run_id, api_url=api.url, **more)


def comment(api, body, login="maintainer"):
    issue = {"number": NUMBER, "pull_request": {}}
    said = {"id": 1, "body": body, "user": {"login": login}}
    return Trigger(
        "issue_comment", {"action": "created", "issue": issue, "comment": said}, api_url=api.url
    )


def slowed(repository, factor):
    work = repository.read("main", "work.py").decode()
    return repository.commit({"work.py": work.replace("20_000", f"20_000 * {factor}")}, "change")


def verdict_line(api):
    (only,) = api.comments.values()
    return only["body"].splitlines()[1]


def conclusions(jobs):
    return {name: job.conclusion for name, job in jobs.items()}


def test_a_real_slowdown_fails_with_one_comment_and_the_fix_turns_it_green(act, repository, api):
    repository.commit_example("required-check")
    slowed(repository, 5)

    jobs = act.run(trigger=pull_request(repository, api))

    assert conclusions(jobs) == {
        "changes": "success",
        "measure": "success",
        "performance": "failure",
    }
    assert verdict_line(api) == "## 1 regression"

    slowed(repository, "1 // 5")
    jobs = act.run(trigger=pull_request(repository, api, run_id=1002))

    assert set(conclusions(jobs).values()) == {"success"}
    assert " times as fast (" in verdict_line(api)


def test_a_docs_only_pull_request_passes_without_measuring(act, repository, api, tmp_path):
    repository.commit_example("required-check")
    repository.commit({"README.md": "Better words.", "docs/a/b.txt": ""}, "change")
    trigger = pull_request(repository, api)
    jobs = act.run(trigger=trigger, checkout=repository.check_out(tmp_path / "c", trigger.ref, 2))
    assert conclusions(jobs) == {"changes": "success", "performance": "success"}


def test_a_forks_pull_request_passes_without_running_on_our_runner(act, repository, api):
    repository.commit_example("required-check")
    slowed(repository, 5)
    jobs = act.run(trigger=pull_request(repository, api, owner="stranger/project"))
    assert conclusions(jobs) == {"changes": "success", "performance": "success"}


def test_the_root_action_pairs_comments_and_stores_the_run_under_the_pr(worker, repository, api):
    repository.commit(suite({"step": {"run": "cat time", "results": "stdout"}}) | {"time": "1 s"})
    repository.commit({"time": "2 s"}, "change")
    base = repository.commit({"NEWS": "Main has moved since the event."})
    step = action(fail_on="regression")

    first = worker.run(step, trigger=pull_request(repository, api))
    api.labels = ["accept-regression"]
    second = worker.run(step, trigger=pull_request(repository, api, attempt=2))

    assert (first.conclusion, first.steps["ci"].outputs["regressions"]) == ("failure", "1")
    assert f"paired with {base[:7]}" in first.summary
    assert (second.conclusion, second.annotations) == ("success", [])
    assert verdict_line(api) == "## 1 regression (accepted by the label accept-regression)"
    assert {path.split("/")[0] for path in repository.files("ghbench-data")} & {"pr", "trunk"} == {
        "pr"
    }


def test_the_merge_queue_is_paired_with_its_base_and_gets_no_comment(worker, repository, api):
    base = repository.commit(
        suite({"step": {"run": "cat time", "results": "stdout"}}) | {"time": "1 s"}
    )
    queue = f"gh-readonly-queue/main/pr-{NUMBER}-{base}"
    repository.commit({"time": "2 s"}, queue)
    payload = {"merge_group": {"base_sha": base}}

    job = worker.run(
        action(fail_on="regression"),
        trigger=Trigger("merge_group", payload, f"refs/heads/{queue}", api_url=api.url),
    )

    assert (job.conclusion, api.writes) == ("failure", [])
    assert "1 regression" in job.summary


def test_new_suspects_on_the_default_branch_share_one_issue(worker, repository, api):
    def push(run_id, seconds):
        repository.commit(suite({"step": reporting(seconds)}))
        step = action(open_issue=True, max_change="10%", upload=False)
        return worker.run(step, trigger=Trigger(run_id=run_id, api_url=api.url))

    for run_id, seconds in enumerate([1, 2, 4], 1):
        assert push(run_id, seconds).annotations == []
    (issue,) = api.issues
    assert "+100.0%" in issue["body"]
    assert len(api.comments_on(issue["number"])) == 1


def test_a_step_that_was_merged_with_the_accept_label_is_accepted(worker, repository, api):
    def push(run_id, seconds):
        repository.commit(suite({"step": reporting(seconds)}) | {"number": str(run_id)})
        if run_id == 2:
            api.merge(7, repository.head("main"), "accept-regression")
        step = action(open_issue=True, max_change="10%", fail_on="regression", upload=False)
        return worker.run(step, trigger=Trigger(run_id=run_id, api_url=api.url)).conclusion

    assert [push(1, 1), push(2, 2), push(3, 2)] == ["success"] * 3
    assert api.issues == []
    assert push(4, 3) == "failure"


def test_a_nightly_run_bisects_its_suspect_and_answers_on_the_issue(act, repository, api):
    def commit(cost):
        keys = {
            "run": "echo time_ms; cat cost",
            "results": "stdout",
            "metrics": {"time": {"max-change": "10%"}},
        }
        repository.commit(
            suite({"step": keys}) | {"cost": f"{cost}\n# {repository.head('main')}\n"}
        )
        return repository.head("main")

    repository.commit_example("nightly-bisect")
    commit(10)
    act.run(trigger=Trigger("workflow_dispatch", run_id=1, api_url=api.url))
    _, culprit, _ = commit(10), commit(13), commit(13)
    jobs = act.run(trigger=Trigger("workflow_dispatch", run_id=2, api_url=api.url))

    assert conclusions(jobs) == {"measure": "success"}
    (issue,) = api.issues
    assert "ghbench bisect" in issue["body"]
    assert f"Found: {culprit[:7]}" in api.comments_on(issue["number"])[0]["body"]


def test_bench_measures_the_pinned_commit_with_the_trusted_suite(act, repository, api):
    base = repository.commit_example("try-branch")
    repository.commit({"ghbench.yml": "not the suite that is used"}, "change")
    asked = slowed(repository, 5)
    repository.commit({"NEWS": "Main has moved on."})
    api.after_reaction = lambda: repository.commit(
        {"work.py": "exit('pushed afterwards')"}, "change"
    )

    jobs = act.run(trigger=comment(api, "/bench ha*\nThanks!"))

    assert conclusions(jobs) == dict.fromkeys(["authorise", "measure", "report"], "success")
    assert (api.reactions, verdict_line(api)) == (["rocket"], "## 1 regression")
    assert repository.head("change") != asked
    body = next(iter(api.comments.values()))["body"]
    assert f"commit {asked[:7]} · branch change" in body
    assert f"paired with {base[:7]}" in body
    assert f"(https://acme.github.io/project/?view=pr&number={NUMBER})" in body
    assert f"dashboard/data/prs/{NUMBER}.js" in repository.files("gh-pages")
    assert any(path.startswith(f"pr/{NUMBER}/") for path in repository.files("ghbench-data"))


def test_a_strangers_bench_does_nothing(act, repository, api):
    repository.commit_example("try-branch")
    slowed(repository, 5)
    jobs = act.run(trigger=comment(api, "/bench", login="stranger"))
    assert (conclusions(jobs), api.writes) == ({"authorise": "success"}, [])


@pytest.mark.parametrize(
    ("body", "answer"),
    [
        ("/bench", "name the full SHA"),
        ("/bench {read}", "is not the pull request's head"),
        ("/bench {head} --suite=x", "neither a name glob"),
        ("/bench {head} hsah", "Did you mean 'hash'?"),
        ("/benchmarks are slow", None),
    ],
)
def test_a_forks_request_must_name_the_head_and_be_well_formed(
    worker, repository, api, body, answer
):
    repository.commit_example("try-branch")
    commits = {"read": slowed(repository, 2), "head": slowed(repository, 3)}
    api.pull["owner"] = "stranger/project"

    job = worker.run(
        action("bench-request", suite="ghbench.yml"), trigger=comment(api, body.format(**commits))
    )

    assert (job.conclusion, job.steps["bench-request"].outputs["accepted"]) == ("success", "false")
    assert [answer in each["body"] for each in api.comments.values()] == [True] * bool(answer)
    assert api.reactions == ["confused"] * bool(answer)


def test_a_dispatch_tries_any_branch(worker, repository, api):
    base = repository.commit_example("try-branch")
    head = slowed(repository, 2)
    step = action("bench-request", ref="change", select="hash 'a b'")

    job = worker.run(step, trigger=Trigger("workflow_dispatch", api_url=api.url))

    outputs = job.steps["bench-request"].outputs
    assert (outputs["head-sha"], outputs["base-sha"], outputs["select"]) == (
        head,
        base,
        "hash\na b",
    )


def test_a_forged_artifact_cannot_choose_where_it_is_stored_or_posted(worker, repository, api):
    forged = {
        "run_id": "local-1",
        "branch": "main",
        "pr": {"number": 99},
        "run_date": "2999-01-01T00:00Z",
    }
    forged["results"] = [{"benchmark": "@everyone <img>", "metric": "time", "values": [1]}]
    repository.commit({"shards/run.json": json.dumps(forged)})
    steps = [action("merge-metrics", input_dir="shards"), action("compare"), action("publish-docs")]

    assert worker.run(*steps, trigger=comment(api, "/bench")).conclusion == "success"

    (posted,) = api.comments_on(NUMBER)
    assert "@everyone" not in posted["body"] and "<img>" not in posted["body"]
    (stored,) = (path for path in repository.files("ghbench-data") if "T" in path)
    assert stored.startswith(f"pr/{NUMBER}/20")


def test_bench_can_demand_a_speed_up(worker, repository, api):
    repository.commit_example("try-branch")
    slowed(repository, 2)
    step = action("bench-request", suite="ghbench.yml")
    job = worker.run(step, trigger=comment(api, "/bench --expect-faster 10% hash"))
    outputs = job.steps["bench-request"].outputs
    assert (outputs["expect-faster"], outputs["select"]) == ("10%", "hash")


def test_the_rank_action_gives_the_winning_line(worker, repository):
    keys = {"run": "echo time_ms; echo {{ cost }}", "results": "stdout"}
    text = {"vars": {"cost": 9}, "benchmarks": {"step": keys}}
    repository.commit({"ghbench.yml": json.dumps(text)})
    job = worker.run(action("rank", over="cost=9,5,7"))
    assert (job.conclusion, job.steps["rank"].outputs["best"]) == ("success", "--set cost=5")

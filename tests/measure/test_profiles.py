"""The `profile` key, in real repositories. The benchmarks print what their tree holds."""

import json
import sys

import pytest
from rig.repository import Repository
from suites import shard_in

pytestmark = pytest.mark.slow

STEP = {"run": "cat time", "results": {"metric": "time", "unit": "s"}}
CAPTURE = (
    'echo $(cat time) >> $LOG; printf "main;rest 9\\nmain;work $(cat time)00\\n" > {{ out }}/stacks'
)
PROFILE = {"run": CAPTURE, "results": "{{ out }}/s*"}


@pytest.fixture
def pair(tmp_path, ghbench):
    """Measures a head that takes twice as long, and returns its cases and the gate's report."""

    def judge(benchmarks, *options):
        repository, checkout = Repository(tmp_path / "repository"), tmp_path / "checkout"
        repository.commit({"ghbench.yml": json.dumps({"benchmarks": benchmarks}), "time": "1"})
        repository.commit({"time": "2"}, "change")
        repository.check_out(checkout, "refs/heads/change")
        ghbench("run", "--baseline=auto", *options, cwd=checkout, env={"LOG": tmp_path / "log"})
        report = ghbench("compare", "--fail-on=regression", cwd=checkout, expect=1).stdout
        return shard_in(checkout).cases, report

    return judge


def test_only_a_regression_is_profiled_in_turns_and_its_files_are_kept(pair, tmp_path):
    steady = STEP | {"run": "echo 1", "profile": PROFILE}
    (slower, same), report = pair({"slower": STEP | {"profile": PROFILE}, "same": steady})

    assert "".join((tmp_path / "log").read_text().split()) == "1221122112"
    assert [(p.name, p.old, p.new) for p in slower.explanation.parts] == [("work", 1, 2)]
    assert same.explanation is None and not slower.warnings
    assert len(list(tmp_path.glob("checkout/ghbench-out/logs/slower/profile-*-stacks"))) == 10
    assert "Where the time went in slower" in report


def test_a_profile_is_kept_under_a_name_that_an_artifact_may_hold(pair, tmp_path):
    profile = PROFILE | {"run": CAPTURE + "'-03:04|*?.txt'"}
    pair({"step": STEP | {"profile": profile}})
    assert (tmp_path / "checkout/ghbench-out/logs/step/profile-1-head-stacks-03-04---.txt").exists()


def test_a_profile_reaches_the_server_of_its_own_side(pair):
    server = f'exec "{sys.executable}" -S -m http.server --bind 127.0.0.1 {{{{ port }}}}'
    ask = "exec 3<>/dev/tcp/127.0.0.1/{{ port }}; printf 'GET /time HTTP/1.0\\r\\n\\r\\n' >&3"
    profile = {"run": f'{ask}; echo "serve $(tail -c1 <&3)" > stacks', "results": "stacks"}
    (case,), _ = pair({"step": STEP | {"server": server, "warmup": 1, "profile": profile}})
    assert [(p.old, p.new) for p in case.explanation.parts] == [(0.01, 0.02)]


def test_a_failed_profile_is_only_a_warning(pair):
    troubles = {
        "exited with status 3": {"run": "exit 3"},
        "wrote no file": {"run": "true", "results": "time"},
        "it is empty": {"run": "touch {{ out }}/stacks"},
        "timeout": {"run": "sleep 60", "timeout": "0.2s"},
    }
    suite = {f"c{n}": STEP | {"profile": PROFILE | t} for n, t in enumerate(troubles.values())}
    cases, report = pair(suite)
    for case, cause in zip(cases, troubles, strict=True):
        assert (case.status, case.explanation) == ("ok", None) and cause in case.warnings[0]
    assert "4 regressions" in report


def test_a_slow_profile_leaves_later_cases_their_time(pair):
    first = STEP | {"setup": "true", "profile": PROFILE | {"run": "sleep 60"}}
    suite = {"first": first, "later": STEP | {"setup": ":"}}
    cases, report = pair(suite, "--max-time=12s", "--measure-on")
    assert "--max-time left too little" in cases[0].warnings[0]
    assert "2 regressions" in report

from ghbench.schedule.case_log import CaseLog
from ghbench.schedule.plain import run_plain
from ghbench.schedule.simulation import SimulatedLauncher


def test_each_case_is_repeated_until_it_has_its_launches_or_fails():
    launcher = SimulatedLauncher(lambda case, side: "it crashed" if case == "b" else {case: 1})
    logs = [CaseLog(name, repeat=3) for name in "abc"]
    run_plain(logs, launcher)
    assert "".join(case for case, *_ in launcher.calls) == "aaabccc"
    assert [result.values for result in logs[2].results()] == [[1, 1, 1]]

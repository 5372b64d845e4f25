"""How each planned case has fared: its status, its warnings and the evidence of its launches."""

from collections.abc import Sequence
from pathlib import Path

from ghbench.measure.outcomes import CaseFailed
from ghbench.model.run import CaseRecord, Run
from ghbench.suite.cases import Case

KILLED = "the job ended"


class CaseRecords:
    """A record of every case from the start, so that a killed job shows what it never reached."""

    def __init__(self, cases: Sequence[Case], folder: Path):
        self._folder = folder
        unreached = f"{KILLED} before it was measured"
        self.planned = {
            case.name: CaseRecord(
                benchmark=case.benchmark, params=case.params, status="not-run", message=unreached
            )
            for case in cases
        }
        self.reported: dict[str, CaseRecord] = {}  # what a tool says of its own benchmarks

    def warn(self, case: Case, warning: str) -> None:
        if warning not in (warnings := self.planned[case.name].warnings):
            warnings.append(warning)

    def note_launch(self, case: Case, told: list[CaseRecord], has_results: bool) -> None:
        """Takes in what the tool itself reported as failed or skipped."""
        record = self.planned[case.name]
        if record.status == "not-run":  # a good launch does not clear a failed one
            record.status, record.message = "ok", ""
        for each in told:
            each.params = case.params | each.params
            is_all = each.benchmark == case.benchmark and not has_results and len(told) == 1
            if is_all or each.name in self.planned:
                record.status, record.message = each.status, each.message
            else:
                self.reported[each.name] = each

    def fail(self, case: Case, failure: CaseFailed) -> None:
        record = self.planned[case.name]
        record.status, record.message = failure.status, str(failure)
        record.exit_status, record.log_tail = failure.exit_status, failure.log_tail
        if failure.log:
            record.log = str(failure.log.relative_to(self._folder))


def explain_unreached(run: Run, reason: str) -> None:
    """Gives the cases that were never reached the reason, once it is known."""
    for case in run.cases:
        if case.status == "not-run" and case.message.startswith("the job "):
            case.message = reason

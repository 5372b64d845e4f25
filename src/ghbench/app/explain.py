"""Says where the time went, from profiles that were captured anywhere."""

from pathlib import Path

from ghbench.app.job import Job
from ghbench.files import write_atomically
from ghbench.loading import load_profile
from ghbench.report.explanation import explanation_report
from ghbench.stats import explanation

_SHOWN_PARTS = 15


def explain(job: Job, new: tuple[Path, ...], baseline: tuple[Path, ...], json: Path | None) -> None:
    found = explanation.explain([*map(load_profile, baseline)], [*map(load_profile, new)])
    if json:
        write_atomically(json, found.model_dump_json(indent=2) + "\n")
    job.show(explanation_report(explanation.largest(found, _SHOWN_PARTS)))

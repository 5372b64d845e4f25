"""Measures the same code many times, and says what its noise means for the gate."""

from datetime import datetime, timezone
from pathlib import Path

from ghbench.app.job import Job
from ghbench.app.measure import measure, require_every_case
from ghbench.app.planning import Execution, Selection, load_suite, make_plan
from ghbench.app.store import Store, opened, remote_of, store_name
from ghbench.errors import BadInput, CheckFailed
from ghbench.files import write_atomically
from ghbench.history.editing import add_note
from ghbench.history.notes import CalibrationNote
from ghbench.report.blocks import Paragraph
from ghbench.report.calibration import calibration_report
from ghbench.schedule.forecast import forecast
from ghbench.suite.plan import Calibration

USUAL = Calibration(launches=30, seconds=300)


def calibrate(
    job: Job,
    selection: Selection,
    how: Execution,
    store: Store,
    launches: int | None,
    margin: float,
    json: Path | None,
) -> None:
    if selection.repeat:
        raise BadInput("--repeat does not apply to a calibration. Give --launches")
    if store.is_named and not store.history:
        remote_of(job, store)  # its absence should not cost five minutes
    suite, folder = load_suite(job, selection), how.output / "calibration"
    calibration = Calibration(launches=launches, seconds=None) if launches else USUAL
    plan = make_plan(job, suite, how).model_copy(update={"calibration": calibration})
    run = measure(job, plan, folder)
    found = forecast(run, plan.cases, margin)
    if json:
        write_atomically(json, found.model_dump_json(indent=2) + "\n")
    job.show(calibration_report(found, run, plan.cases))
    if found.series:
        from ghbench.report.figures.launches import launch_panels  # matplotlib is slow to import
        from ghbench.report.figures.sheet import render

        write_atomically(folder / "launches.png", render(launch_panels(found.series), "", "png"))
        job.show([Paragraph(f"{folder / 'launches.png'} shows the launches in order.")])
        said = "To let paired runs stop sooner, record this with --history or --history-branch."
        if store.is_named:
            now, known = datetime.now(timezone.utc), found.experience(run)
            with opened(job, store) as history:
                add_note(history, CalibrationNote(date=now, suite=plan.shard.suite, found=known))
            said = f"Recorded the noise in {store_name(job, store)}, for paired runs to use."
        job.show([Paragraph(said)])
    require_every_case(run)
    if not found.series:
        raise CheckFailed("no series has enough launches to show its noise")

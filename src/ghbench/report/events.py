"""A history's events, in the terminal."""

from collections.abc import Iterator, Sequence

from ghbench.errors import counted
from ghbench.model.result import Series
from ghbench.model.timeline import Timeline, Track
from ghbench.model.units import format_change, format_value
from ghbench.report.blocks import Block, Code, Heading, Paragraph, Table
from ghbench.report.results import identity_columns
from ghbench.trunk.events import Event, Step, has_several_testbeds, lead_of, verdict_of

_MOST_STEPS = 10


def events_report(timeline: Timeline, events: Sequence[Event], most: int) -> list[Block]:
    shown = f", the newest {most:,}" if len(events) > most else ""
    title = f"{counted(len(events), 'event')} in {counted(len(timeline.trunk), 'run')}{shown}"
    return [
        Heading(title, 2),
        *(block for each in events[:most] for block in _event(timeline, each)),
    ]


def _event(timeline: Timeline, event: Event) -> Iterator[Block]:
    before, after = (timeline.trunk[run] for run in (event.before, event.after))
    ends = "…".join(run.header.short_sha or f"run {run.key}" for run in (before, after))
    yield Heading(f"{after.date:%Y-%m-%d} {ends}{', provisional' * event.is_provisional}")
    tracks = [timeline.tracks[step.series] for step in event.steps[:_MOST_STEPS]]
    headings, identities = identity_columns([track.series for track in tracks])
    rows = [
        [
            *identity,
            *(format_value(value, track.series.unit) for value in (step.old, step.new)),
            "from 0" if step.change is None else format_change(step.change),
            _verdict(event, step, track),
        ]
        for identity, track, step in zip(identities, tracks, event.steps, strict=False)
    ]
    testbeds = {track.series.testbed for track in tracks}
    if len(testbeds) == 1 and has_several_testbeds(timeline):
        yield Paragraph(f"On {testbeds.pop()}:")
    numeric = ["before", "after", "change"]
    yield Table([*headings, *numeric, "verdict"], rows, numeric)
    if (rest := len(event.steps) - len(rows)) > 0:
        yield Paragraph(f"{rest:,} more series moved.")
    for step in event.steps:
        for culprit in step.culprits:
            names = " or ".join(name[:7] for name in culprit.candidates)
            whose = (
                f"For {_name(timeline, timeline.series[step.series])}, a"
                if event.steps[1:]
                else "A"
            )
            yield Paragraph(f"{whose} bisection proved {names}: {culprit.subject}".rstrip(": "))
    for reason, count in event.acceptances.items():
        share = f" for {count:,} of {len(event.steps):,} series" * (count < len(event.steps))
        yield Paragraph(f"Accepted{share}: {reason}")
    if event.also_changed:
        yield Paragraph(f"Also changed: {'; '.join(event.also_changed)}")
    if lead := lead_of(timeline, event):
        yield Code(lead.command)


def _name(timeline: Timeline, series: Series) -> str:
    return series.label + f" on {series.testbed}" * has_several_testbeds(timeline)


def _verdict(event: Event, step: Step, track: Track) -> str:
    words = ["accepted" if step.accepted else verdict_of(step, track)]
    words += ["not gated"] * (not track.series.gate)
    words += ["provisional"] * (step.is_provisional and not event.is_provisional)
    return ", ".join(words)

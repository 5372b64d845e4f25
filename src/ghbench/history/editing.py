"""What a person does to a history: excluding, renaming and pruning."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime

from ghbench.errors import BadInput, abridge, counted, suggest
from ghbench.history import marker
from ghbench.history.history import History
from ghbench.history.names import TRUNK, RunName
from ghbench.history.notes import Note, Rename, Renamed
from ghbench.model.result import Series, SeriesKey


def one_run_id(history: History, wanted: str) -> str:
    """The id of the run that `wanted` names: an id, or a commit that has one run."""
    runs = history.reader.runs(history.names_for(wanted))
    ids = list(dict.fromkeys(run.header.run_id or "" for run in runs))
    if not ids:
        raise BadInput(f"{history} has no run or commit '{wanted}'. See `ghbench history list`")
    if len(ids) > 1:
        raise BadInput(f"commit {wanted} has {len(ids)} runs. Name one by its id: {abridge(ids)}")
    return ids[0]


def stored_series(history: History) -> list[list[Series]]:
    """The series of each kind of stored run, under today's names."""
    return [series for series, _ in _kinds_of_run(history)]


def _kinds_of_run(history: History) -> list[tuple[list[Series], bool]]:
    kinds = {}
    for run in history.reader.runs(history.names()):
        layouts = [layout for _, layout in run.newest_attempts]
        kinds[(run.name.area == TRUNK, *map(id, layouts))] = layouts
    return [([s for own in kinds[kind] for _, s in own], bool(kind[0])) for kind in kinds]


def for_stored_series(history: History, note: Rename) -> Rename:
    """The note, bound to the series that it would rename now."""
    pairs, known, in_trunk = {}, set(), set()
    for kind, is_trunk in _kinds_of_run(history):
        sources: dict[SeriesKey, Series] = {}
        for old in kind:
            in_trunk |= {(old.key, old.unit)} if is_trunk else set()
            known.add(old.benchmark)
            if (new := note.applied(old)) is old:
                continue
            if (other := sources.setdefault(new.key, old)).key != old.key:
                raise BadInput(
                    f"'{other.label}' and '{old.label}' were measured together, and would both "
                    f"become '{new.label}'. Choose one of them with --where"
                )
            pairs[old.key] = old, new
    latest = history.latest()
    current = {history.reader.today(result).key for result in latest.results} if latest else set()
    if live := next((p for key, p in pairs.items() if len({key, p[1].key} & current) > 1), None):
        raise BadInput(
            f"the latest run has both '{live[0].label}' and '{live[1].label}', so one cannot "
            "continue the other. Rename once the old one is no longer measured"
        )
    if not pairs:
        name = note.where["benchmark"]
        hint = "See `ghbench history export`." if name in {*known, "*"} else suggest(name, known)
        raise BadInput(f"no stored series would change by: {note}. {hint}")
    series = [
        Renamed(**old.series_fields(), is_continued=(new.key, new.unit) in in_trunk)
        for old, new in pairs.values()
    ]
    return Rename(**dict(note) | {"series": series, "newest_run": history.names()[-1].date})


def last_rename_like(history: History, note: Rename) -> Rename:
    alike = (each for each in history.reader.notes.renames[::-1] if _asks(each) == _asks(note))
    return next(alike, note)


def _asks(note: Rename) -> object:
    return note.where, note.changes, note.unit


def add_note(history: History, note: Note) -> None:
    store = history.reader.store

    def change() -> dict[str, bytes]:
        return ({} if marker.check(store) else {marker.PATH: marker.CONTENT}) | _files([note])

    store.update(change, f"Add {note.path}")


def remove_notes(history: History, notes: Sequence[Note], rests: Sequence[Note] = ()) -> None:
    """Removes notes, and in the same commit writes what is left of them."""
    paths = [note.path for note in notes if note.path in history.reader.store.paths()]
    if not paths:
        raise BadInput("there is no such note to undo. `ghbench history list` shows the notes")
    changes = dict.fromkeys(paths) | _files(rests)
    history.reader.store.update(lambda: changes, f"Remove {abridge(paths)}")


def _files(notes: Sequence[Note]) -> dict[str, bytes]:
    return {note.path: f"{note.model_dump_json(indent=2)}\n".encode() for note in notes}


def idle_pull_requests(history: History, since: datetime) -> dict[str, list[RunName]]:
    """The runs of each pull request that has had none since then."""
    runs = defaultdict(list)
    for name in history.names():
        if name.pr:
            runs[name.area].append(name)
    return {area: own for area, own in runs.items() if own[-1].date < RunName.date_text(since)}


def prune(history: History, since: datetime) -> None:
    def change() -> dict[str, None]:
        idle = idle_pull_requests(history, since).values()
        return {name.path: None for names in idle for name in names}

    count = counted(len(idle_pull_requests(history, since)), "pull request")
    history.reader.store.update(change, f"Prune the runs of {count}")

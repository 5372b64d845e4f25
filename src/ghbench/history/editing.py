"""What a person does to a history: excluding, renaming and pruning."""

from collections import defaultdict
from datetime import datetime

from ghbench.errors import BadInput, abridge, counted, suggest
from ghbench.history import marker
from ghbench.history.history import History
from ghbench.history.names import RunName
from ghbench.history.notes import Note, Rename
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


def renamed_by(history: History, note: Rename) -> list[tuple[Series, Series]]:
    """Each series that the note would rename, before and after."""
    pairs, known = {}, set()
    for layout in history.reader.layouts():
        sources: dict[SeriesKey, Series] = {}
        for key, old in layout:
            known.add(old.benchmark)
            if (new := note.applied(old)) is old:
                continue
            if (other := sources.setdefault(new.key, old)) is not old:
                raise BadInput(
                    f"'{other.label}' and '{old.label}' were measured together, and would both "
                    f"become '{new.label}'. Choose one of them with --where"
                )
            pairs[key] = old, new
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
    return list(pairs.values())


def add_note(history: History, note: Note) -> None:
    content = f"{note.model_dump_json(indent=2)}\n".encode()
    store = history.reader.store

    def change() -> dict[str, bytes]:
        return ({} if marker.check(store) else {marker.PATH: marker.CONTENT}) | {note.path: content}

    store.update(change, f"Add {note.path}")


def remove_note(history: History, note: Note) -> None:
    if note.path not in history.reader.store.paths():
        raise BadInput("there is no such note to undo. `ghbench history list` shows the notes")
    history.reader.store.update(lambda: {note.path: None}, f"Remove {note.path}")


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

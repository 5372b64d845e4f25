"""The dashboard's data on each run: its header, its values and its environments."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence

from ghbench.model.evidence import Environment
from ghbench.model.run import RunHeader
from ghbench.model.timeline import Rows, Timeline, TimelineRun
from ghbench.report.dashboard.scripts import listed, packed, packed_gaps, script

_RUNS_IN_A_FILE, _RUNS_IN_A_FOLDER = 5, 500
_LONGEST_SUBJECT = 120


def run_label(key: str, header: RunHeader) -> dict[str, object]:
    """What names a run wherever it is shown."""
    return {
        "key": key,
        "commit": (header.pr and header.pr.head_sha) or header.commit_sha or "",
        "date": f"{header.run_date:%Y-%m-%d %H:%M}" if header.run_date else "",
        "subject": header.subject[:_LONGEST_SUBJECT],
    }


def repository_url(headers: list[RunHeader]) -> str:
    """The newest repository URL that is a web address: an imported file could hold any text."""
    urls = (header.repository_url.rstrip("/") for header in reversed(headers))
    return next((url for url in urls if re.fullmatch(r"https?://\S+", url)), "")


def place_names(timeline: Timeline) -> list[str]:
    """What a link calls each run of trunk: its commit, and its number there unless it is first."""
    seen, names = Counter[str](), []
    for entry in timeline.trunk:
        seen[commit := entry.commit] += 1
        names.append(commit if seen[commit] == 1 else f"{commit}~{seen[commit]}")
    return names


def run_files(timeline: Timeline, names: Sequence[str]) -> dict[str, bytes]:
    days = [entry.date.date().toordinal() - 719_163 for entry in timeline.trunk]  # since 1970
    files = script("days", packed_gaps(days))
    index: dict[str, list[dict[str, object]]] = {"trunk": [], "other": []}
    for group, entries in [("trunk", timeline.trunk), ("other", timeline.others)]:
        for start in range(0, len(entries), _RUNS_IN_A_FILE):
            name = f"runs/{group}-{start // _RUNS_IN_A_FOLDER}/{start}"
            own = entries[start : start + _RUNS_IN_A_FILE]
            shards = [[entry.key, [_shard(timeline, r) for r in entry.shards]] for entry in own]
            files |= script(name, shards)
            index[group] += [_in_index(entry, name, in_trunk=group == "trunk") for entry in own]
    for number, name in enumerate(timeline.environment_names):
        environment = timeline.environments.get(number, Environment())
        files |= script(f"environments/{name}", _comparable(environment))
    return {
        **files,
        **listed("runs/list", index["trunk"]),
        **script("runs/list-other", index["other"]),
        **listed("places", names),
        **script("places-excluded", _excluded_places(timeline)),
        **script("unmeasured", _unmeasured(timeline)),
    }


def _excluded_places(timeline: Timeline) -> list[tuple[str, int]]:
    """Where each excluded run would be in trunk, for the links that name it."""
    dates = sorted(entry.date for entry in timeline.trunk)
    gone = (entry for entry in timeline.others if entry.excluded is not None)
    return [(entry.commit, bisect_left(dates, entry.date)) for entry in gone]


def _unmeasured(timeline: Timeline) -> list[list[str]]:
    """Each commit of trunk that has a run, followed by the later ones that have none."""
    measured = {entry.commit for entry in timeline.trunk}
    found: list[list[str]] = []
    for commit in (sha[:7] for sha in reversed(timeline.ancestry)):
        if commit in measured:
            found.append([commit])
        elif found:
            found[-1].append(commit)
    return [each for each in found if len(each) > 1]


def _in_index(entry: TimelineRun, file: str, in_trunk: bool) -> dict[str, object]:
    header = entry.header
    place = f"#{header.pr.number}" if header.pr else header.branch or "outside trunk"
    place = place if entry.excluded is None else f"excluded: {entry.excluded}"
    return run_label(entry.key, header) | {"file": file, "place": "" if in_trunk else place}


def _shard(timeline: Timeline, rows: Rows) -> dict[str, object]:
    return {
        "series": packed_gaps(rows.series.tolist()),
        "values": packed(rows.values.tolist()),
        "deviations": packed(rows.deviations.tolist(), 2),
        "disturbed": rows.disturbed,
        "environment": timeline.environment_names[rows.environment],
    }


def _comparable(environment: Environment) -> dict[str, object]:
    """An environment as facts and lists. Two are compared in those that both have."""
    images = environment.images
    facts = {
        "CPU": environment.cpu,
        "GPU": environment.gpu,
        "driver": environment.driver,
        "toolkit": environment.toolkit,
        "image": ", ".join(f"{name} {(each.digest or '')[:19]}" for name, each in images.items()),
        **{f"definition of {case}": digest for case, digest in environment.definitions.items()},
    }
    in_images = {name: v for image in images.values() for name, v in image.packages.items()}
    lists = {"package": environment.packages, "package in the image": in_images}
    return {
        "facts": {name: value for name, value in facts.items() if value},
        "lists": {name: own for name, own in lists.items() if own}
        | ({"variable": environment.variables} if environment.cpu else {}),
    }

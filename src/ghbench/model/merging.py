"""Many shards to one run. Nothing that arrived is dropped without a sentence saying why."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from ghbench.model.result import Result, SeriesKey
from ghbench.model.run import Run, RunHeader


def same_commit(one: str, other: str) -> bool:
    return one.startswith(other) or other.startswith(one)


def merge(runs: Sequence[tuple[str, Run]], wanted: RunHeader) -> Run:
    """Merges runs, each given with its file's name. `wanted` holds what the caller knows."""
    run_id = wanted.run_id or _commonest(run.run_id for _, run in runs if not run.is_local)
    own = [run for _, run in runs if not _why_foreign(run, run_id, None)]
    commit = wanted.commit_sha or _commonest(run.commit_sha for run in own)

    accepted, rejected = [], []
    for file, run in runs:
        if reason := _why_foreign(run, run_id, commit):
            rejected.append(f"{file} is foreign: {reason}")
        else:
            accepted.append((file, run))
            rejected += run.rejected

    shards = _without_overlap(_newest_attempts(accepted, rejected), rejected)
    results = [result for shard in shards for result in shard.results]
    kept = {(shard.shards[0].name, shard.shards[0].attempt) for shard in shards}
    header = _joint_header([run for _, run in accepted])
    header |= {name: value for name, value in wanted.header_fields().items() if value}
    return Run(
        **header,
        shards=[shard.shards[0] for shard in shards],
        results=results,
        cases=[case for shard in shards for case in shard.cases],
        expected=next((run.expected for _, run in accepted if run.expected), None),
        rejected=list(dict.fromkeys(rejected)),
        checks=[
            c for _, run in accepted for c in run.checks if c.shards and kept >= c.shards.items()
        ],
        earlier_proofs=standing_proofs([run for _, run in accepted], results),
    )


def standing_proofs(attempts: Iterable[Run], newest: Iterable[Result]) -> list[Result]:
    """The proven regressions whose series no later attempt has decided. A mere retry does not."""
    decided = {r.key for r in newest if r.paired and r.paired.verdict != "inconclusive"}
    proofs = {
        result.key: result
        for run in attempts
        for result in (*run.earlier_proofs, *run.results)
        if result.paired and result.paired.verdict == "regressed" and result.key not in decided
    }
    return [proofs[key] for key in sorted(proofs)]


def _commonest(values: Iterable[str | None]) -> str | None:
    counts = Counter(filter(None, values))
    return max(counts, key=lambda value: (counts[value], len(value), value), default=None)


def _why_foreign(run: Run, run_id: str | None, commit: str | None) -> str | None:
    if run_id and run.run_id and not run.is_local and run.run_id != run_id:
        return f"it is from run {run.run_id}, not {run_id}"
    if commit and run.commit_sha and not same_commit(run.commit_sha, commit):
        return f"it measured commit {run.commit_sha[:12]}, not {commit[:12]}"
    return None


def _joint_header(runs: list[Run]) -> dict[str, Any]:
    header: dict[str, Any] = {}
    # An id from CI wins over a local one, and the order of the files does not matter.
    for run in sorted(runs, key=lambda run: (not run.is_local, run.run_id or "")):
        header |= {name: value for name, value in run.header_fields().items() if value}
    header["run_date"] = min((run.run_date for run in runs if run.run_date), default=None)
    return header


def _newest_attempts(runs: list[tuple[str, Run]], rejected: list[str]) -> list[tuple[str, Run]]:
    seen: dict[tuple[str, int], tuple[str, Run]] = {}
    for file, run in runs:
        for part in run.split_into_shards():
            shard = part.shards[0]
            first_file, first = seen.setdefault((shard.name, shard.attempt), (file, part))
            if (first.results, first.cases) != (part.results, part.cases):
                rejected.append(
                    f"{file} and {first_file} both hold attempt {shard.attempt} of shard "
                    f"'{shard.name}', with different content. Give each shard its own name"
                )
    return list({name: seen[name, attempt] for name, attempt in sorted(seen)}.values())


def _without_overlap(shards: list[tuple[str, Run]], rejected: list[str]) -> list[Run]:
    owners: dict[SeriesKey, str] = {}
    for file, part in shards:
        here = f"'{part.shards[0].name}' ({file})"
        repeated = [result for result in part.results if result.key in owners]
        if repeated:
            more = f" and {len(repeated) - 1} more series" if len(repeated) > 1 else ""
            rejected.append(
                f"shards {owners[repeated[0].key]} and {here} both hold "
                f"'{repeated[0].label}'{more}. Tell them apart with a param or a testbed"
            )
            part.results = [result for result in part.results if result.key not in owners]
        owners |= {result.key: here for result in part.results}
    return [part for _, part in shards]


def newest_results(newest_first: Iterable[Run]) -> Run | None:
    """The first run, with what only the others have measured: other series and other testbeds."""
    whole = None
    for run in newest_first:
        if whole is None:
            whole = run.model_copy(deep=True)
            continue
        keys, taken = {r.key for r in whole.results if r.values}, {s.name for s in whole.shards}
        for part in run.split_into_shards():
            results = [
                result for result in part.results if result.key not in keys and result.values
            ]
            is_other = part.shards[0].name not in taken
            cases = [c for c in part.cases if is_other or c.name in {r.case for r in results}]
            if results or (is_other and not part.results):
                name = part.shards[0].name + ("" if is_other else f" of run {run.run_id}")
                own = part.model_copy(update={"results": results, "cases": cases}).renamed(name)
                fresh = {result.key for result in results}
                whole.results = [r for r in whole.results if r.key not in fresh] + own.results
                whole.cases += own.cases
                whole.shards += own.shards
    return whole

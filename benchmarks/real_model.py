"""40 commits of a real model's inference on a CPU, of which the 20th does a third more work.

Each takes turns with its parent, and the paired runs make a history.
"""

import argparse
import json
import statistics
import sys
import tempfile
from pathlib import Path

from traced_model import COMMITS, SLOW_FROM, Repository, Verdict, gate, ghbench


def develop(repository: Repository) -> dict[int, Verdict]:
    """The gate's verdict on each commit after the first."""
    verdicts, tree = {}, repository.tree
    for number in range(1, COMMITS + 1):
        repository.commit(extra=6 if number >= SLOW_FROM else 0)
        if number == 1:
            ghbench(tree, "run", "--output=../gate-1")
        else:
            verdicts[number] = gate(tree, "--baseline=HEAD~1", output=f"../gate-{number}")
            print(number, verdicts[number], file=sys.stderr)
        ghbench(tree, "record", f"../gate-{number}", "--history=../history")
    return verdicts


def events_of(tree: Path) -> list[tuple[str, str, float]]:
    ghbench(tree, "publish", "--history=../history", "--site-dir=../site")
    scripts = (path.read_text() for path in tree.parent.glob("site/dashboard/data/events-*.js"))
    events = [e for text in scripts for e in json.loads(text[text.index("[") : text.rindex(")")])]
    blamed = (e for e in events if not e["alsoChanged"])
    return [
        (e["before"]["subject"], e["after"]["subject"], e["steps"][0]["change"]) for e in blamed
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python", help="one that has torch and transformers")
    folder = Path(tempfile.mkdtemp(prefix="ghbench-model-"))
    repository = Repository(folder, parser.parse_args().python)
    verdicts = develop(repository)
    words = {number: verdict.words["embed"] for number, verdict in verdicts.items()}
    named = {word: [n for n in words if words[n] == word] for word in sorted(set(words.values()))}
    clean = [verdict for number, verdict in verdicts.items() if number != SLOW_FROM]
    launches, seconds = (statistics.fmean(each[n] for each in clean) for n in (2, 3))
    print(f"the gate: {named}\na clean commit: {launches:.1f} launches, {seconds:.0f} s")
    print(f"events: {(events := events_of(repository.tree))}\nAll of it is in {folder}")
    is_right = named.get("regressed") == [SLOW_FROM] and len(named["unchanged"]) >= 0.9 * len(clean)
    wanted = [(f"Commit {SLOW_FROM - 1}", f"Commit {SLOW_FROM}")]
    return int(not is_right or [event[:2] for event in events] != wanted)


if __name__ == "__main__":
    sys.exit(main())

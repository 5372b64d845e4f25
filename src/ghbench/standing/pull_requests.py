"""What stands of each measured commit of a pull request."""

from collections.abc import Sequence
from typing import NamedTuple

from ghbench.standing.facts import Fact
from ghbench.standing.fold import Standing, Today, fold


class ProposedCommit(NamedTuple):
    facts: list[Fact]
    standing: Standing


def pull_requests(facts: Sequence[Fact], today: Today) -> dict[int, list[ProposedCommit]]:
    """Each pull request's commits, in the order of their last runs. The last one is its head."""
    commits: dict[tuple[int, str], list[Fact]] = {}
    # By when each run began, since an old one can be judged again after a push.
    for fact in sorted(facts, key=lambda each: each.header.run_date or each.check.date):
        if pr := fact.header.pr:
            key = pr.number, fact.commit
            commits[key] = [*commits.pop(key, ()), fact]
    found: dict[int, list[ProposedCommit]] = {}
    for (number, _), own in commits.items():
        in_order = sorted(own, key=lambda fact: fact.check.date)
        found.setdefault(number, []).append(ProposedCommit(own, fold(in_order, today)))
    return found

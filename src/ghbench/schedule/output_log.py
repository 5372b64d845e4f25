"""The outputs of one case in a paired run, and whether they call for more launches."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field

from ghbench.schedule.launches import Seen
from ghbench.schedule.outlook import WINNING_STAKE, Outlook
from ghbench.stats.betting import stake_to_prove, together
from ghbench.verdict.launches import LEAST_TO_GIVE_UP
from ghbench.verdict.outputs import OutputLaunches, OutputRuling


@dataclass
class OutputLog:
    """Together they are one more series of their case, once one of them has disagreed."""

    gates_unasked: bool = False
    launches: dict[Hashable, OutputLaunches] = field(default_factory=dict)

    def add(self, seen: Iterable[Seen], toss: int, is_of_a_pair: bool) -> None:
        for key, gate, sighting in seen:
            self.launches.setdefault(key, OutputLaunches(gate)).add(sighting, toss, is_of_a_pair)

    @property
    def contested(self) -> dict[Hashable, OutputLaunches]:
        return {
            key: each
            for key, each in self.launches.items()
            if each.has_disagreed and (self.gates_unasked if each.gate is None else each.gate)
        }

    def rulings(self, share: float) -> dict[Hashable, OutputRuling]:
        needed = self._needed(share)
        return {key: each.ruling(needed) for key, each in self.launches.items()}

    def outlooks(self, share: float, done: int) -> list[Outlook]:
        """One for each output that more launches could settle."""
        needed, outlooks = self._needed(share), []
        for each in self.contested.values():
            if (ruling := each.ruling(needed)).is_open:
                is_far = each.stake**2 < needed and ruling.is_unlikely
                is_winning, is_hopeless = each.stake >= WINNING_STAKE, done >= LEAST_TO_GIVE_UP
                outlooks.append(Outlook(is_winning=is_winning, is_hopeless=is_hopeless and is_far))
        return outlooks

    def _needed(self, share: float) -> float:
        stakes = [each.stake for each in self.contested.values()]
        own = share / max(len(stakes), 1)
        return stake_to_prove(own) / together(stakes, own)

"""Races of drawn values, through the product's own schedule."""

from ghbench.schedule.race import MOST_ROUNDS, Heat, run_race


class Drawn:
    def __init__(self, levels, noise, sign=1):
        self.levels, self.noise, self.launches = levels, noise, 0
        self.heat = Heat(sign, 0.05, {who: [] for who in range(len(levels))})

    def launch(self, who, heats):
        self.launches += 1
        self.heat.values[who].append(self.levels[who] * self.noise())

    def heats(self):
        return {"": self.heat}


def raced(levels, noise, dice, sign=1):
    """The candidates, best first and each with its true level, and the launches."""
    track = Drawn(levels, noise, sign)
    run_race(track, dice, lambda launches: True, MOST_ROUNDS)
    ranked = track.heat.ranked([{"level": repr(level)} for level in levels])
    return [(each, float(each.values["level"])) for each in ranked], track.launches


def field_of(count, dice):
    """Two that are level, and the others at least 10% behind."""
    return [1, 1, 1.1, *(dice.uniform(1.1, 1.3) for _ in range(count - 3))]


def is_right(ranked):
    return all((each.status in ("best", "tied")) == (level == 1) for each, level in ranked)

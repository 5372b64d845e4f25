"""Bisections of drawn values, through the product's own search and its own paired schedule."""

import math

from ghbench.model.bisection import Trial
from ghbench.schedule.bisection import Search, Undecided
from ghbench.schedule.simulation import simulate
from ghbench.schedule.trials import most_moved, rounds_for, with_outcome
from ghbench.suite.plan import PairedRun


def search(dice, noise, steps, count=64, broken=(), build_seconds=40):
    """`steps` has each culprit's change. A launch takes a second."""
    drawn, built = noise(dice), set()

    def measure(old, new, pairs, margin):
        def draw(_, side):
            place = new if side == "head" else old
            level = math.prod(1 + change for at, change in steps.items() if at <= place)
            return {"a": level * math.exp(drawn(side))}

        builds = len({old, new} - built)
        built.update((old, new))
        trial = Trial(old=old, new=new, is_proof=not pairs, build_seconds=builds * build_seconds)
        if new in broken:
            return trial.model_copy(update={"broken": {new: "it does not build"}})
        log = simulate(draw, PairedRun(cases=1, margin=margin, max_rounds=rounds_for(pairs)), dice)
        trial.launches = trial.launch_seconds = len(log.launches)
        return with_outcome(trial, *most_moved(log.results()))

    found = Search(count, 0.05, measure)
    try:
        found.run()
        found.is_decided = True
    except Undecided:
        found.is_decided = False
    return found


def ranges(found):
    return sorted((proof.old, proof.new) for proof in found.culprits)


def launches(found):
    return sum(trial.launches for trial in found.trials)

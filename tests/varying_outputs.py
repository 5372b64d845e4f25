"""Outputs that vary by themselves, through the product's own schedule."""

import math
from dataclasses import dataclass, replace

from ghbench.schedule.case_log import CaseLog
from ghbench.schedule.launches import Seen
from ghbench.schedule.paired import PairedSchedule
from ghbench.schedule.simulation import SimulatedLauncher
from ghbench.suite.plan import PairedRun
from ghbench.verdict.outputs import Distance, Sighting

# Each draws an output in units of its own noise, which is a thousandth of its size.
VARYING = {
    "one number": lambda dice: [dice.gauss(0, 1)],
    "a tensor": lambda dice: [dice.gauss(0, 1) for _ in range(50)],
    "heavy tails": lambda dice: [dice.gauss(0, 1) / abs(dice.gauss(0, 1)) ** 0.5],
    "one of two kernels": lambda dice: [dice.random() < 0.5],
    "a race in 1 of 5 launches": lambda dice: [dice.random() < 0.2],
    "a race in 1 of 20 launches": lambda dice: [dice.random() < 0.05],
}


@dataclass
class OutputLauncher(SimulatedLauncher):
    output: object = None
    reference: object = None
    waiting: object = None

    def launch(self, case, side, number, only):
        launch, output = super().launch(case, side, number, only), self.output(side)
        if self.reference:
            return replace(launch, outputs=[self.seen(side, output, number > 1)])
        if side == "head":
            self.waiting = output
            return launch
        self.reference = output
        return replace(
            launch, outputs=[self.seen("head", self.waiting, False)] if self.waiting else []
        )

    def seen(self, side, output, is_fair):
        size = math.dist(output, self.reference) / math.sqrt(len(output)) / 1000
        return Seen("y", True, Sighting(side == "head", {"": Distance(size, size < 1e-4)}, is_fair))


def simulated(draw, shift, dice, rounds=None):
    """The output's status and the launches. `shift` is added to head's, or called for each."""

    def output(side):
        own = (shift(dice) if callable(shift) else shift) * (side == "head")
        return [value + own for value in draw(dice)]

    launcher = OutputLauncher(lambda case, side: {"work": dice.gauss(1, 0.01)}, output=output)
    log = CaseLog("case", paired=PairedRun(cases=1, margin=0.05, max_rounds=rounds))
    PairedSchedule(launcher.clock, lambda: dice.random() < 0.5).run([[log]], launcher)
    return log.output_rulings["y"].status, len(log.launches)

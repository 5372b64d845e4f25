"""A launcher that draws its values and starts no process, for the product's own schedules."""

from dataclasses import dataclass, field

from ghbench.model.result import Result
from ghbench.model.run import LaunchRecord
from ghbench.schedule.launches import Launch


@dataclass
class SimulatedLauncher:
    """`draw(case, side)` gives a launch's value by benchmark, or text to say why it failed."""

    draw: object
    seconds: float = 1.0
    now: float = 0.0
    starts: int = 0
    calls: list = field(default_factory=list)

    def clock(self):
        return self.now

    def launch(self, case, side, number, only):
        self.now += self.seconds
        self.calls.append((case, side, number, tuple(only)))
        record = LaunchRecord(side=side, start=self.starts, seconds=self.seconds)
        if isinstance(values := self.draw(case, side), str):
            return Launch(record, failure=values)
        usual = {"metric": "time", "unit": "s", "better": "lower", "case": case}
        return Launch(record, [Result(benchmark=n, values=[v], **usual) for n, v in values.items()])

    def end_start(self, side):
        self.starts += 1

    def progress(self, case, news=""):
        pass

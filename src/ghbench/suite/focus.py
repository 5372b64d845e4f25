"""What a bisection follows. Only that is gated, and the suite's limits play no part."""

from fnmatch import fnmatchcase

from pydantic import Field

from ghbench.model.base import Model
from ghbench.model.outputs import NamedOutput
from ghbench.model.result import Result, Rule, Series
from ghbench.model.units import Better
from ghbench.suite.metrics import matches


class Focus(Model):
    metric: str | None = None  # a glob as under `metrics`, or a series' whole name
    series: Series | None = None  # once it is chosen, with the direction in which it moved as worse
    output: NamedOutput | None = None  # if that is chosen in place of a series
    only: list[str] = Field(default_factory=list)  # for a case that holds other benchmarks too

    def applied(self, result: Result) -> Result:
        better: Better | None
        if self.output:
            is_wanted, better = False, result.better
        elif self.series:
            is_wanted, better = result.key == self.series.key, self.series.better
        elif self.metric:
            is_wanted = self.metric == result.label or matches(self.metric, result)
            better = result.better or "lower"
        else:
            is_wanted, better = result.is_gated, result.better or "lower"
        rule = Rule(exact=True) if result.rule and result.rule.exact else None
        return result.model_copy(update={"gate": is_wanted, "better": better, "rule": rule})

    def wants(self, output: NamedOutput) -> bool:
        if self.output:
            return (output.case, output.label) == (self.output.case, self.output.label)
        names = (output.name, output.label, "outputs")
        return not self.metric or self.metric in names or fnmatchcase(output.name, self.metric)

    @property
    def case(self) -> str | None:
        return chosen.case if (chosen := self.series or self.output) else None

"""The series that a bisection follows. Only they are gated, and the suite's limits play no part."""

from pydantic import Field

from ghbench.model.base import Model
from ghbench.model.result import Result, Rule, Series
from ghbench.suite.metrics import matches


class Focus(Model):
    metric: str | None = None  # a glob as under `metrics`, or a series' whole name
    series: Series | None = None  # once it is chosen, with the direction in which it moved as worse
    only: list[str] = Field(default_factory=list)  # for a case that holds other benchmarks too

    def applied(self, result: Result) -> Result:
        if self.series:
            is_wanted, better = result.key == self.series.key, self.series.better
        elif self.metric:
            is_wanted = self.metric == result.label or matches(self.metric, result)
            better = result.better or "lower"
        else:
            is_wanted, better = result.is_gated, result.better or "lower"
        rule = Rule(exact=True) if result.rule and result.rule.exact else None
        return result.model_copy(update={"gate": is_wanted, "better": better, "rule": rule})

"""The cells by which a table says that a row failed."""

import re

from ghbench.readers.cells import is_absent, quantity, says_failed, says_passed
from ghbench.readers.columns import Column

_SUCCESS = re.compile(r"(is_)?(success(ful)?|succeeded|passed|ok|correct(ness)?|valid)")
_VERDICT = re.compile(r"(.*_)?(outcome|verdict)")
# These may also be settings, as a `pass` may be forward or backward.
_CHECK = re.compile(
    r"(is_)?(pass|validat(ion|ed)|verif(y|ied|ication))|(.*_)?(check|result|status)|accuracy"
)
_FAILURE = re.compile(
    r"(n_|num_|total_)?(errors?|failed|failures?|timeouts)(_(count|requests|occurred|message))?"
    r"|(exit|return)_?(code|status)|oom"
)
_NO = re.compile(r"0([.,]0+)?|false|no?")
_YES = re.compile(r"true|y(es)?|correct|valid|verified|match(ed)?|[✓✔✅]\ufe0f?")


def holds_outcomes(column: Column) -> bool:
    """Whether its words say how each row went, and so are no part of the row's name."""
    if _CHECK.fullmatch(column.name):  # one that is switched off in some rows is a setting
        return column.holds_verdicts and not any(_NO.fullmatch(c.lower()) for c in column.cells)
    return any(title.fullmatch(column.name) for title in (_SUCCESS, _VERDICT, _FAILURE))


def marks_failure(column: Column, cell: str) -> bool:
    if is_absent(cell := cell.lower()):
        return False
    if column.is_surely_measured and says_failed(cell):
        return True
    if _FAILURE.fullmatch(column.name):
        # An `error` of 0.003 or 2.0 is a measurement. One of 96, or in words, is a failure.
        is_count = column.holds_counts and (column.name != "error" or cell.lstrip("-").isdecimal())
        is_mark = is_count or not quantity(cell)
        return is_mark and not (column.unit or _NO.fullmatch(cell))
    if _SUCCESS.fullmatch(column.name):
        return bool(_NO.fullmatch(cell)) or _is_no_word_of_success(cell)
    if _CHECK.fullmatch(column.name) and column.holds_verdicts:
        return _is_no_word_of_success(cell) and not _NO.fullmatch(cell)  # it may be switched off
    return bool(_VERDICT.fullmatch(column.name)) and _is_no_word_of_success(cell)


def _is_no_word_of_success(cell: str) -> bool:
    """A number is a measurement, and a check that was skipped leaves the row's values good."""
    is_good = says_passed(cell) or _YES.fullmatch(cell) or cell.startswith("skip")
    return not (is_good or quantity(cell))

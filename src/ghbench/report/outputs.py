"""The report on two devices' outputs."""

import re
from collections.abc import Iterator
from xml.etree import ElementTree

from ghbench.errors import counted
from ghbench.model.outputs import Closeness
from ghbench.outputs.comparison import CaseOutcome, OutputsComparison, SideFacts, TensorOutcome
from ghbench.report.blocks import Block, Bullets, Code, Folded, Heading, Table
from ghbench.report.closeness import extreme_words, passing_tolerance
from ghbench.report.results import MOST_LOGS, warnings_section

_NOT_IN_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")
_DIFFERENCES = ("mismatch", "shape-differs", "dtype-differs", "inputs-differ")


def outputs_headline(comparison: OutputsComparison) -> str:
    failed = sum(case.fails for case in comparison.cases)
    known = sum(bool(case.known) for case in comparison.cases)
    counts = ", ".join(f"{count:,} {status}" for status, count in comparison.counts.items())
    cases = counted(len(comparison.cases), "case")
    opening = f"{failed:,} of {cases} failed" if failed else f"No new failure in {cases}"
    opening += f", besides {known:,} known" if known else ""
    if not (comparison.passed or comparison.compared):
        opening = f"Nothing was compared in {cases}"
    elif comparison.missing_shards:
        opening = f"{counted(len(comparison.missing_shards), 'shard')} missing. {opening}"
    return ": ".join(filter(None, [opening, counts]))


def outputs_report(comparison: OutputsComparison) -> list[Block]:
    sides = [_side("reference", comparison.reference), _side("candidate", comparison.candidate)]
    blocks: list[Block] = [Heading(outputs_headline(comparison), 2)]
    if comparison.reference.testbed or comparison.candidate.testbed:
        headings = ["side", "device", "driver", "frameworks", "commit", "seed"]
        blocks.append(Table(headings, sides).without_empty_columns())
    absent = (f"{shard} did not arrive.".capitalize() for shard in comparison.missing_shards)
    blocks += warnings_section([*absent, *comparison.warnings])
    failed = [case for case in comparison.cases if case.fails]
    if others := [case for case in failed if case.status != "mismatch"]:
        blocks += [Heading("Failures"), _cases(others)]
        logged = [case for case in others if case.detail][:MOST_LOGS]
        blocks += [Folded(f"Where {case.name} failed", [Code(case.detail)]) for case in logged]
    if rows := list(_mismatches(failed)):
        headings = [
            "case",
            "output",
            "mismatch",
            "largest error",
            "largest relative",
            "passes with",
        ]
        blocks += [Heading("Mismatches"), Table(headings, rows).without_empty_columns()]
    if comparison.now_passing:
        blocks += [Heading("Known failures that now pass"), Bullets(comparison.now_passing)]
    known = [case for case in comparison.cases if case.known]
    skipped = [case for case in comparison.cases if case.status == "skipped"]
    for cases, noun in ((known, "known failure"), (skipped, "skipped case")):
        blocks += [Folded(counted(len(cases), noun), [_cases(cases)])] if cases else []
    return blocks


def _side(role: str, facts: SideFacts) -> list[str]:
    frameworks = ", ".join(f"{name} {version}" for name, version in facts.frameworks.items())
    seed, commit = "" if facts.seed is None else str(facts.seed), (facts.commit_sha or "")[:7]
    return [role, facts.testbed or "", facts.driver or "", frameworks, commit, seed]


def _cases(cases: list[CaseOutcome]) -> Table:
    return Table(
        ["case", "status", "why"], [[c.name, c.status, c.known or c.message] for c in cases]
    )


def _mismatches(cases: list[CaseOutcome]) -> Iterator[list[str]]:
    def badness(tensor: TensorOutcome) -> float:
        return (tensor.closeness and tensor.closeness.error_to_tolerance) or float("inf")

    found = [(case, t) for case in cases for t in case.tensors if t.status == "mismatch"]
    for case, tensor in sorted(found, key=lambda pair: -badness(pair[1])):
        yield [case.name, tensor.name, tensor.message, *_errors(tensor.closeness)]


def _errors(found: Closeness | None) -> list[str]:
    if not found:
        return ["", "", ""]
    return [
        *map(extreme_words, (found.largest_absolute, found.largest_relative)),
        passing_tolerance(found),
    ]


def junit(comparison: OutputsComparison) -> bytes:
    suite = ElementTree.Element("testsuite", name="ghbench outputs")
    for case in comparison.cases:
        names = {"classname": _xml_text(case.operator), "name": _xml_text(case.name)}
        test = ElementTree.SubElement(suite, "testcase", names)
        if case.status != "pass":
            kind = (
                "skipped"
                if not case.fails
                else "failure"
                if case.status in _DIFFERENCES
                else "error"
            )
            message = _xml_text(f"known failure: {case.known}" if case.known else case.message)
            lines = ("; ".join(filter(None, row[1:])) for row in _mismatches([case]))
            reason = ElementTree.SubElement(test, kind, type=case.status, message=message)
            reason.text = _xml_text("\n".join([*lines, case.detail]).strip())
    if not comparison.passed and not any(case.fails for case in comparison.cases):
        test = ElementTree.SubElement(suite, "testcase", classname="ghbench", name="the comparison")
        ElementTree.SubElement(test, "error", message=outputs_headline(comparison))
    suite.set("tests", str(len(suite)))
    for attribute, kind in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        suite.set(attribute, str(len(suite.findall(f"*/{kind}"))))
    return bytes(ElementTree.tostring(suite, "utf-8", xml_declaration=True))


def _xml_text(text: str) -> str:
    return _NOT_IN_XML.sub("\ufffd", text)

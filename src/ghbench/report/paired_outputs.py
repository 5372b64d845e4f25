"""What a paired run's report says of its outputs."""

from collections import Counter
from collections.abc import Iterator, Sequence

from ghbench.errors import abridge, counted
from ghbench.model.outputs import DIFFERING_OUTPUTS, OutputFinding
from ghbench.model.run import CURVES_FILE
from ghbench.report.blocks import Block, Code, Folded, Heading, Paragraph, Table
from ghbench.report.closeness import extreme_words, passing_tolerance

_MOST_DIFFS = 10


def changed_words(outputs: Sequence[OutputFinding]) -> list[str]:
    """A headline's phrases for those that differ or are missing."""
    counts = Counter(each.status for each in outputs)
    verbs = {"differs": ("differs", "differ"), "missing": ("is missing", "are missing")}
    return [
        f"{counted(count, 'output')} {verbs[status][count > 1]}"
        for status, count in sorted(counts.items())
        if status in verbs
    ]


def other_words(outputs: Sequence[OutputFinding]) -> list[str]:
    counts = Counter(each.status for each in outputs)
    words = {"varies": "too varied to compare", "same": "the same", "new": "new"}
    return [f"{counted(n, 'output')} {words[s]}" for s, n in sorted(counts.items()) if s in words]


def changed_section(outputs: Sequence[OutputFinding]) -> list[Block]:
    blocks: list[Block] = []
    if changed := [each for each in outputs if each.is_changed]:
        blocks += [Heading("Outputs that differ"), _table(changed), Paragraph(_advice(changed))]
    if varied := [each for each in outputs if each.status == "varies"]:
        advice = "Nothing shows that these are the same. " + (
            "Head differs in some launches where the base never does, so look for a race."
            if all(each.differing and not each.variation for each in varied)
            else "Fix their seeds and their order, or check steadier values."
        )
        blocks += [Heading("Outputs too varied to compare"), _table(varied), Paragraph(advice)]
    return blocks


def _advice(changed: Sequence[OutputFinding]) -> str:
    sentences = {
        "If a difference is harmless, allow it with `atol` or `rtol` under `outputs` in the "
        "suite.": any(
            e.closeness and (e.closeness.passing_atol or e.closeness.passing_rtol) for e in changed
        ),
        "What a test returns fails the gate only with `outputs: {gate: true}`, or under "
        "--expect-faster.": any(each.gate is None for each in changed),
        f"The runner has both sides' values in {DIFFERING_OUTPUTS}/, beside the run file.": any(
            each.status == "differs" for each in changed
        ),
        f"{CURVES_FILE} shows the curves, and so does `ghbench plot`.": any(
            e.curves for e in changed
        ),
    }
    usual = "The base gave what head does not."
    return " ".join(text for text, is_due in sentences.items() if is_due) or usual


def same_section(outputs: Sequence[OutputFinding]) -> list[Block]:
    rest = [each for each in outputs if each.status in ("same", "new")]
    return [Folded(", ".join(other_words(rest)), [_table(rest)])] if rest else []


def blank_warnings(outputs: Sequence[OutputFinding]) -> Iterator[str]:
    if blank := [each.label for each in outputs if each.is_blank and each.gate]:
        yield (
            f"{abridge(blank, 3)}: on both sides, this output is empty, all NaN or all zeros "
            "within its tolerance. The check cannot fail for work that was skipped, so check "
            "another value"
        )


def diffs_section(outputs: Sequence[OutputFinding]) -> list[Block]:
    """Lines of the outputs themselves, for the terminal and the job summary alone."""
    shown = [each for each in outputs if each.diff and each.is_changed][:_MOST_DIFFS]
    return [b for e in shown for b in (Heading(f"How {e.label}{e.part} differs"), Code(e.diff))]


def _table(outputs: Sequence[OutputFinding]) -> Table:
    rows = [
        [each.case, each.label + each.part * (each.status != "same"), *_cells(each)]
        for each in outputs
    ]
    headings = ["case", "output", "finding", "largest error", "passes with"]
    return Table(headings, rows).without_empty_columns()


def _cells(output: OutputFinding) -> list[str]:
    found = output.closeness if output.status == "differs" else None
    is_of_values = found and found.mismatched
    numbers = (
        [extreme_words(found.largest_absolute), passing_tolerance(found)]
        if found and is_of_values
        else ["", ""]
    )
    return [finding_words(output), *numbers]


def finding_words(output: OutputFinding) -> str:
    return "; ".join(filter(None, _finding(output)))


def _finding(output: OutputFinding) -> Iterator[str]:
    found, variation = output.closeness, f"{100 * output.variation:.2g}%"
    if output.status == "new":
        yield "the base does not give it"
    elif output.status == "missing":
        yield "head no longer gives it" if output.launches else output.note
    elif output.status == "same" and output.variation:
        yield f"as close to the base as that is to itself, which is {variation}"
    elif output.status == "same":
        is_near = found and found.error_to_tolerance
        yield (
            f"within atol {found.atol:g} and rtol {found.rtol:g}"
            if found and is_near
            else "identical"
        )
    else:
        yield "" if output.step is None else f"from step {output.step:,}"
        yield output.note
        if output.variation:
            yield "the base differs from itself" + f" by {variation}" * (output.variation < 1)
        if 0 < output.differing < output.launches:
            yield f"in {output.differing:,} of head's {output.launches:,} launches"

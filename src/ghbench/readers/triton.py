"""The CSV of Triton's `perf_report`: the x columns, then a column for each provider."""

import re

from ghbench.errors import BadInput, suggest
from ghbench.model.run import Run
from ghbench.model.units import canonical_unit, infer_direction
from ghbench.readers.cells import decimal_mark, is_absent, quantity, to_float
from ghbench.readers.findings import Findings
from ghbench.readers.grid import Grid, find_delimiter, parse_grid
from ghbench.readers.headings import heading, snake_case
from ghbench.readers.reader import TABLE_OPTIONS, Reader
from ghbench.readers.source import Source

_WHOLE = re.compile(r"-?\d+([.,]0*)?|\d{1,3}(\W\d{3})+[.,]0+")
_LABELLED = re.compile(r"(.+?)\s*\(([^()]+|[^()]+\([^()]+\))\)")
_ENDS_IN_A_RATE = re.compile(r"(?i)(.+?)[-_ ]([kmgt]i?b/s|[kmgtp]flop(?:s|/s))")
_METRICS = {"s": "time", "B/s": "bandwidth", "FLOP/s": "throughput"}


def recognises(source: Source) -> bool:
    """Whether it is Triton's: by six decimals or, if a spreadsheet cut them, a provider's name."""
    start = source.table_text[:20_000]
    if not (re.search(r"\d[.,]0{6}\b|(?i:triton)", start) and find_delimiter(start)):
        return False
    grid = parse_grid(source.table_text)
    providers = grid.header[_x_count(grid) :]
    if not (grid.rows and providers and _WHOLE.fullmatch(grid.rows[0][1][0])):
        return False
    if not all(quantity(cell) or is_absent(cell) for cell in grid.rows[0][1][-len(providers) :]):
        return False
    names = [heading(title).name for title in grid.header]
    is_metric = (heading(title).unit or infer_direction(title, "") for title in providers)
    if "value" in names or (any(is_metric) and not _shared_label(providers)):
        return False
    has_decimals = re.search(r"[.,]0{6}$", grid.rows[0][1][0])
    return bool(has_decimals) or any("triton" in title.lower() for title in providers)


def read(source: Source) -> Run:
    options, grid = source.options, parse_grid(source.table_text)
    for name in options.param_columns or ():
        if name not in grid.header:
            raise BadInput(f"it has no column '{name}'. {suggest(name, grid.header)}")
    xs = options.param_columns or grid.header[: _x_count(grid)]
    providers = [title for title in grid.header if title not in xs]
    label = _shared_label(providers)
    named, unit, *_ = heading(label)
    unit = label if canonical_unit(label)[0] in _METRICS else unit
    if not options.param_columns:
        source.guesses.append(
            f"the settings are taken to be {', '.join(xs)}, and the other columns providers. "
            "`param-columns` names the settings yourself"
        )
    by_unit = _METRICS.get(canonical_unit(unit or options.unit or "")[0], "value")
    metric = options.metric or (named if unit != label else "") or by_unit
    numbers = [(line, q.digits) for line, cells in grid.rows for q in map(quantity, cells) if q]
    findings, mark = Findings(options), decimal_mark(numbers, options.decimal)

    def value(cell: str) -> object:
        found = quantity(cell)
        return to_float(found.digits, mark) if found and not found.unit else cell

    for line, cells in grid.rows:
        row = dict(zip(grid.header, map(value, cells), strict=True))
        params = {snake_case(x): row[x] for x in xs}
        for title in providers:
            provider = _labelled(title)[0] if label else title
            own = params | {"provider": provider.lower()}
            try:
                findings.add(findings.name(source.stem), own, metric, row[title], unit)
            except BadInput as error:
                raise BadInput(f"line {line}: {error}") from None
    return findings.run()


def _x_count(grid: Grid) -> int:
    """The number of leading x columns, given that no measurement is a whole number in every row."""
    for index, title in enumerate(grid.header[:-1]):
        cells = (row[index] for _, row in grid.rows)
        is_x = all(_WHOLE.fullmatch(c) or not (quantity(c) or is_absent(c)) for c in cells)
        # A provider that did not run leaves its column empty.
        is_x = is_x and not all(is_absent(row[index]) for _, row in grid.rows)
        if index and (not is_x or "triton" in title.lower()):
            return index
    return len(grid.header) - 1


def _shared_label(providers: list[str]) -> str:
    """The y axis's label, which newer versions append to each provider: `Triton (TFLOPS)`."""
    parts = [_labelled(title) for title in providers]
    labels = {label for _, label in parts}
    are_metrics = any(infer_direction(name, "") for name, _ in parts)
    return labels.pop() if len(labels) == 1 and not are_metrics else ""


def _labelled(title: str) -> tuple[str, str]:
    match = _LABELLED.fullmatch(title) or _ENDS_IN_A_RATE.fullmatch(title)
    return (match[1], match[2]) if match else (title, "")


READER = Reader("text", recognises, read, takes=TABLE_OPTIONS)

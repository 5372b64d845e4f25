"""The list of formats, and reading a text in whichever it is."""

from importlib import import_module

from pydantic import ValidationError

from ghbench.errors import BadInput, suggest
from ghbench.model.result import Result
from ghbench.model.run import CaseRecord, Run
from ghbench.model.validation import first_complaint
from ghbench.readers.reader import Reader
from ghbench.readers.source import ReadOptions, Source

# Tried in this order. A format is the module of its name, with `_` for `-`, and its READER.
FORMATS = (
    "sglang-metrics",
    "run",
    "pytest-benchmark",
    "custom-json",
    "serving-text",
    "numbers",
    "csv",
)


def reader_named(name: str) -> Reader:
    name = "csv" if name == "tsv" else name
    if name not in FORMATS:
        raise BadInput(f"unknown format '{name}'. {suggest(name, FORMATS)}")
    reader: Reader = import_module(f"ghbench.readers.{name.replace('-', '_')}").READER
    return reader


def read(name: str, text: str, options: ReadOptions) -> Run:
    """`name` is the file's, for messages and for the formats that take an identity from it."""
    source = Source(name, text, options)
    kind = "results"
    try:
        if not text or text.isspace():
            raise BadInput("it is empty. Check that the benchmark writes its results there")
        kind = options.format or _recognise(source)
        run = reader_named(kind).read(source)
        if not (run.results or run.cases or run.shards or run.rejected):
            raise BadInput(f"it holds no results (read as {kind})")
        if garbled := next((r for r in run.results if "\ufffd" in r.label + r.unit), None):
            raise BadInput(f"'{garbled.label}' or its unit is not UTF-8. Save the file as UTF-8")
        return _with_params(run, options)
    except BadInput as error:
        raise BadInput(f"{name}: {error}") from None
    except ValidationError as error:
        raise BadInput(f"{name}: not a valid {kind} file: {first_complaint(error)}") from None
    except KeyError as error:
        raise BadInput(f"{name}: not a valid {kind} file: an entry lacks {error}") from None
    except (TypeError, ValueError, AttributeError, IndexError, ArithmeticError) as error:
        # Readers index freely into what a tool wrote, so a wrong shape ends here.
        raise BadInput(f"{name}: not a valid {kind} file: {error}") from None


def _recognise(source: Source) -> str:
    syntax = "json" if source.looks_like_json else "text"
    for name in FORMATS:
        reader = reader_named(name)
        if reader.syntax == syntax and reader.recognises(source):
            return name
    first, _, rest = source.text.strip().partition("\n")
    raise BadInput(
        f"its format is not recognised: it {'starts with' if rest else 'holds only'} "
        f"{first.strip()[:60]!r}. ghbench reads: {', '.join(FORMATS)}"
    )


def _with_params(run: Run, options: ReadOptions) -> Run:
    if not options.params:
        return run
    unnamed = run.shards and run.shards[0].name == run.content_name()
    members: list[Result | CaseRecord] = [*run.results, *run.cases]
    for member in members:
        member.params = options.params | member.params | options.params
    return run.renamed(run.content_name()) if unnamed else run

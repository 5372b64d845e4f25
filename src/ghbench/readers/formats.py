"""The list of formats, and reading a text in whichever it is."""

import contextlib
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from importlib import import_module

from pydantic import ValidationError

from ghbench.errors import BadInput, suggest
from ghbench.model.result import Result
from ghbench.model.run import CaseRecord, Run
from ghbench.model.validation import first_complaint
from ghbench.readers.identity import public
from ghbench.readers.reader import Reader
from ghbench.readers.source import ReadOptions, Source

# Tried in this order. A format is the module of its name, with `_` for `-`, and its READER.
FORMATS = (
    "sglang-metrics",
    "run",
    "pytest-benchmark",
    "google-benchmark",
    "nvbench",
    "pyperf",
    "hyperfine",
    "vllm-serve",
    "sglang-serve",
    "vllm-latency",
    "vllm-throughput",
    "llama-bench",
    "pytorch",
    "data-js",
    "custom-json",
    "aiperf",
    "guidellm",
    "hf-trainer",
    "lm-eval",
    "nvbandwidth",
    "jmh",
    "benchmarkdotnet",
    "julia-benchmarktools",
    "asv",
    "bmf",
    "serving-text",
    "nccl-tests",
    "mlperf-loadgen",
    "hey",
    "trtexec",
    "catch2",
    "benchmarkjs",
    "go",
    "cargo",
    "numbers",
    "triton",
    "csv",
    "pattern",
    "json-paths",
)
RECOGNISED = [name for name in FORMATS if name not in ("pattern", "json-paths")]
# These would take a stray line of any log for their own.
_VAGUE = ("numbers", "triton", "csv")
# With the value that asks for nothing. The median of one number is that number.
_OF_SOME_FORMATS: dict[str, object] = {
    **dict.fromkeys(("param_columns", "decimal", "pattern", "rows")),
    **{"reduce": "median", "skip_first": 0, "fields": {}},
}
_WRONG_SHAPE = (TypeError, ValueError, AttributeError, LookupError, ArithmeticError, OSError)


def reader_named(name: str) -> Reader:
    name = "csv" if name == "tsv" else name
    if name not in FORMATS:
        raise BadInput(f"unknown format '{name}'. {suggest(name, FORMATS)}")
    reader: Reader = import_module(f"ghbench.readers.{name.replace('-', '_')}").READER
    return reader


@dataclass(frozen=True)
class Interpretation:
    """A run, and how it was read from its file."""

    run: Run
    format: str
    guesses: list[str]

    @property
    def statistic(self) -> str | None:
        return reader_named(self.format).statistic

    def takes(self, option: str) -> bool:
        return option in reader_named(self.format).takes or (
            option == "reduce" and bool(self.statistic)
        )


def read(name: str, text: str, options: ReadOptions) -> Run:
    return interpret(name, text, options).run


def refuse_idle_options(
    options: ReadOptions, files: Sequence[Interpretation], spared: Collection[str] = ()
) -> None:
    """Refuses an option that none of the files' formats takes, since it would change nothing."""
    for option, usual in _OF_SOME_FORMATS.items():
        is_given = getattr(options, option) not in (None, usual) and option not in spared
        if files and is_given and not any(each.takes(option) for each in files):
            kinds = " or ".join(dict.fromkeys(each.format for each in files))
            raise BadInput(
                f"`{option.replace('_', '-')}` does not apply to results in the format {kinds}, "
                "and would change nothing. Leave it out"
            )


def interpret(name: str, text: str, options: ReadOptions) -> Interpretation:
    """Reads a text. The file's `name` is for messages, and for some formats' identity."""
    with blaming(name, "results"):
        if not text or text.isspace():
            raise BadInput("it is empty. Check that the benchmark writes its results there")
        kind, source = _format_of(Source(name, text, options))
    with blaming(name, kind):
        run = reader_named(kind).read(source)
        if not (run.results or run.cases or run.shards or run.shortfalls):
            raise BadInput(f"it holds no results (read as {kind})")
        if garbled := next((r for r in run.results if "\ufffd" in r.label + r.unit), None):
            raise BadInput(f"'{garbled.label}' or its unit is not UTF-8. Save the file as UTF-8")
        return Interpretation(_with_params(run, options), kind, source.guesses)


@contextlib.contextmanager
def blaming(name: str, kind: str) -> Iterator[None]:
    """Blames the file for an error in the block, so that readers may index freely into it."""
    try:
        yield
    except BadInput as error:
        raise BadInput(f"{name}: {error}") from None
    except ValidationError as error:
        raise BadInput(f"{name}: not a valid {kind} file: {first_complaint(error)}") from None
    except KeyError as error:
        raise BadInput(f"{name}: not a valid {kind} file: an entry lacks {error}") from None
    except (*_WRONG_SHAPE, RecursionError) as error:
        raise BadInput(f"{name}: not a valid {kind} file: {error}") from None


def _format_of(source: Source) -> tuple[str, Source]:
    options = source.options
    implied = "pattern" if options.pattern else "json-paths" if options.fields else None
    if not (kind := options.format or implied):
        return _recognise(source)
    reader = reader_named(kind)
    is_buried = reader.syntax != "text" and not source.looks_like_json
    if is_buried and reader.syntax == "both":
        with contextlib.suppress(BadInput, *_WRONG_SHAPE):
            is_buried = not reader.recognises(source)
    return kind, (is_buried and source.embedded_json()) or source


def _recognise(source: Source) -> tuple[str, Source]:
    """The format, and the text to read. A log may start with JSON, or hold it between lines."""
    broken = None
    if source.looks_like_json:
        try:
            if kind := _first(source, "json"):
                return kind, source
        except BadInput as error:
            broken = error
    if kind := _first(source, "text", _VAGUE):
        return kind, source
    if (inner := source.embedded_json()) and (kind := _first(inner, "json")):
        return kind, inner
    if not source.looks_like_json and (kind := _first(source, "text")):
        return kind, source
    first, _, rest = source.text[:1000].strip().partition("\n")
    raise broken or BadInput(
        f"its format is not recognised: it {'starts with' if rest else 'holds only'} "
        f"{public(first.strip())[:60]!r}. A table needs a header, and commas, semicolons or "
        f"tabs between its columns. ghbench also reads: {', '.join(RECOGNISED)}. "
        "For anything else, give a `pattern` (a regular expression with named groups) or, for "
        "JSON, `fields`: under `results` in the suite, or to `ghbench merge`, which writes a "
        "run file"
    )


def _first(source: Source, syntax: str, but: tuple[str, ...] = ()) -> str | None:
    broken_json = (BadInput,) if syntax == "text" else ()  # a log may only start with JSON
    for name in FORMATS:
        with contextlib.suppress(*_WRONG_SHAPE, *broken_json):
            reader = reader_named(name)
            if name not in but and reader.syntax in (syntax, "both") and reader.recognises(source):
                return name
    return None


def _with_params(run: Run, options: ReadOptions) -> Run:
    if not options.params:
        return run
    unnamed = run.shards and run.shards[0].name == run.content_name()
    members: list[Result | CaseRecord] = [*run.results, *run.cases]
    for member in members:
        member.params = options.params | member.params | options.params
    return run.renamed(run.content_name()) if unnamed else run

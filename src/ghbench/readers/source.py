"""What a reader is given: the text, and what the user says about it."""

import json
import re
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import PurePath
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field

from ghbench.errors import BadInput
from ghbench.model.base import Settings
from ghbench.model.params import Params
from ghbench.model.units import Better
from ghbench.readers.identity import without_dates
from ghbench.readers.logs import clean
from ghbench.readers.reductions import Reduction

Record = dict[str, Any]

_SCRIPT_START = re.compile(r"\s*window\.BENCHMARK_DATA\s*=")
_JSON_LINE = re.compile(r'^(?:\{\s*"|\[\s*\{)', re.MULTILINE)
_LONGEST_MIXED_LOG = 50_000_000
_JSON_START = re.compile(r'\s*(?:\{\s*(?:["}]|\Z)|\[\s*(?:[\[{\]]|\Z))')
_SPACE = re.compile(r"[\s;]*")


def compiled_pattern(text: str) -> re.Pattern[str]:
    """Compiles a user's pattern. `(?<name>...)`, as other languages write it, is accepted too."""
    try:
        pattern = re.compile(re.sub(r"(?<!\\)\(\?<(?=\w)", "(?P<", text), re.MULTILINE)
    except re.error as error:
        raise ValueError(f"'{text}' is not a regular expression: {error}") from None
    if not pattern.groupindex:
        raise ValueError(r"a pattern needs a named group, as in (?P<time_ms>[\d.]+)")
    return pattern


def checked_pattern(text: str) -> str:
    compiled_pattern(text)
    return text


def checked_path(text: str) -> str:
    import jmespath  # only those who use it pay for the import

    try:
        jmespath.compile(text.removeprefix("$.").replace("$key", "key"))
    except ValueError:
        raise ValueError(
            f"'{text}' is not a JMESPath expression. Put a key with odd letters in double quotes"
        ) from None
    return text


JsonPath = Annotated[str, AfterValidator(checked_path)]


class ReadOptions(Settings):
    format: str | None = Field(None, description="Forces a format instead of recognising it.")
    benchmark: str | None = Field(None, description="The name, where the file gives none.")
    params: Params = Field(default_factory=dict, description="Params to add to every result.")
    metric: str | None = Field(None, description="The metric's name, where the file gives none.")
    unit: str | None = Field(None, description="The unit, where the file gives none.")
    better: Better | None = Field(None, description="The direction, where the file gives none.")
    skip_first: int = Field(0, ge=0, description="Numbers: how many warm-up lines to drop.")
    reduce: Reduction | None = Field(
        None,
        description="The statistic to take, where a tool gives several. Each format has its own.",
    )
    param_columns: list[str] | None = Field(
        None, description="Tables: the numeric columns that are params, not metrics."
    )
    decimal: Literal["point", "comma"] | None = Field(
        None, description="Tables and numbers: the decimal mark, where the file leaves it open."
    )
    pattern: Annotated[str, AfterValidator(checked_pattern)] | None = Field(
        None, description="Any log: a regular expression whose named groups are read as columns."
    )
    fields: dict[str, JsonPath] = Field(
        default_factory=dict, description="Any JSON: a JMESPath expression for each column."
    )
    rows: JsonPath | None = Field(None, description="Any JSON: where the entries of `fields` are.")


@dataclass
class Source:
    name: str
    text: str
    options: ReadOptions
    guesses: list[str] = field(default_factory=list)  # a reader adds a sentence for each

    @property
    def stem(self) -> str:
        return without_dates(PurePath(self.name.removesuffix(".gz")).stem)

    @cached_property
    def clean_text(self) -> str:
        return clean(self.text)

    @cached_property
    def table_text(self) -> str:
        """The text as a table, cleaned only if its header has a log's prefix or it has colours."""
        first = self.text[:1000].lstrip("\r\n").partition("\n")[0].rstrip("\r")
        return self.clean_text if clean(first) != first or "\x1b" in self.text else self.text

    def embedded_json(self) -> "Source | None":
        """The JSON values that start a line of a log."""
        if "{" not in self.text or len(self.text) > _LONGEST_MIXED_LOG:
            return None
        text, decoder, found, end = self.clean_text, json.JSONDecoder(), [], 0
        if text.rstrip().endswith(("\n{", "\n[")):
            return None
        while start := _JSON_LINE.search(text, end):
            try:
                end = decoder.raw_decode(text, start.start())[1]
            except (ValueError, RecursionError):
                return None  # to read the rest would hide that one is cut off
            found.append(text[start.start() : end])
        return replace(self, text="\n".join(found)) if found else None

    @cached_property
    def looks_like_json(self) -> bool:
        return bool(_JSON_START.match(self.text) or _SCRIPT_START.match(self.text))

    @cached_property
    def documents(self) -> list[Any]:
        """Each JSON value in the text, so that JSON and JSON Lines read alike."""
        script = _SCRIPT_START.match(self.text)  # data.js is parsed, never evaluated
        decoder, documents, position = json.JSONDecoder(), [], script.end() if script else 0
        while (position := self._after_space(position)) < len(self.text):
            try:
                document, position = decoder.raw_decode(self.text, position)
            except json.JSONDecodeError as error:
                cut = error.pos >= len(self.text.rstrip()) or "Unterminated" in error.msg
                cause = "the file ends early" if cut else error.msg.lower().removesuffix(" at")
                raise BadInput(
                    f"broken JSON at line {error.lineno}, column {error.colno}: {cause}. "
                    "Check that the program that writes it ran to its end"
                ) from None
            except RecursionError:
                raise BadInput(
                    "the JSON is nested too deeply, past the limit of 900 levels"
                ) from None
            documents.append(document)
        return documents

    def _after_space(self, position: int) -> int:
        return space.end() if (space := _SPACE.match(self.text, position)) else position

    @cached_property
    def records(self) -> list[Record]:
        """The objects, whether they stand alone, in an array or one to a line."""
        lists = (doc if isinstance(doc, list) else [doc] for doc in self.documents)
        return [item for items in lists for item in items if isinstance(item, dict)]

    def has(self, *keys: str) -> bool:
        """Whether the first object has all these keys."""
        return bool(self.records) and all(key in self.records[0] for key in keys)

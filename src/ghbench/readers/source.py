"""What a reader is given: the text, and what the user says about it."""

import json
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath
from typing import Any, Literal

from pydantic import Field

from ghbench.errors import BadInput
from ghbench.model.base import Settings
from ghbench.model.params import Params
from ghbench.model.units import Better

Record = dict[str, Any]

_JSON_START = re.compile(r'\s*(?:\{\s*(?:["}]|\Z)|\[\s*(?:[\[{\]]|\Z))')
_SPACE = re.compile(r"\s*")


class ReadOptions(Settings):
    format: str | None = Field(None, description="Forces a format instead of recognising it.")
    benchmark: str | None = Field(None, description="The name, where the file gives none.")
    params: Params = Field(default_factory=dict, description="Params to add to every result.")
    metric: str | None = Field(None, description="The metric's name, where the file gives none.")
    unit: str | None = Field(None, description="The unit, where the file gives none.")
    better: Better | None = Field(None, description="The direction, where the file gives none.")
    skip_first: int = Field(0, ge=0, description="Numbers: how many warm-up lines to drop.")
    reduce: Literal["median", "mean", "min", "max", "sum", "last"] = Field(
        "median", description="Numbers: how the lines become the launch's one value."
    )
    param_columns: list[str] | None = Field(
        None, description="Tables: the numeric columns that are params, not metrics."
    )
    decimal: Literal["point", "comma"] | None = Field(
        None, description="Tables and numbers: the decimal mark, where the file leaves it open."
    )


@dataclass
class Source:
    name: str
    text: str
    options: ReadOptions

    @property
    def stem(self) -> str:
        return PurePath(self.name).stem

    @cached_property
    def looks_like_json(self) -> bool:
        return bool(_JSON_START.match(self.text))

    @cached_property
    def documents(self) -> list[Any]:
        """Each JSON value in the text, so that JSON and JSON Lines read alike."""
        decoder, documents, position = json.JSONDecoder(), [], 0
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
                raise BadInput("the JSON is nested too deeply to be a results file") from None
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

"""pydantic's complaints, in words for the person who wrote the file."""

from collections.abc import Sequence

from pydantic import ValidationError
from pydantic_core import ErrorDetails

_SHAPES = {
    "dict_type": "a mapping",
    "model_type": "a mapping",
    "list_type": "a list",
    "string_type": "text",
    "int_parsing": "a whole number",
    "int_type": "a whole number",
    "float_parsing": "a number",
    "float_type": "a number",
    "bool_parsing": "true or false",
    "bool_type": "true or false",
}


def key_path(location: Sequence[str | int]) -> str:
    steps = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in location)
    return "".join(steps).removeprefix(".")


def complaint(detail: ErrorDetails) -> str:
    if detail["type"] == "missing":
        return "it is required"
    if detail["type"] == "value_error":
        return detail["msg"].removeprefix("Value error, ")
    given = detail["input"]
    shapes = {dict: "a mapping", list: "a list", type(None): "nothing"}
    found = shapes.get(type(given)) or repr(given)[:60]
    if shape := _SHAPES.get(detail["type"]):
        return f"expected {shape}, found {found}"
    return f"{detail['msg'].replace('Input should', 'it should')}, found {found}"


def first_complaint(error: ValidationError) -> str:
    detail = error.errors()[0]
    return ": ".join(filter(None, [key_path(detail["loc"]), complaint(detail)]))

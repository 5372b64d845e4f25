"""Validates part of a suite file, and reports a mistake with its file, line and key."""

from collections.abc import Callable, Iterator
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError

from ghbench.errors import BadInput, suggest
from ghbench.model.validation import complaint
from ghbench.suite.document import Location

M = TypeVar("M", bound=BaseModel)
Blame = Callable[[Location, str], BadInput]


def checked(model: type[M], data: Any, blame: Blame) -> M:
    try:
        return model.model_validate(data, by_name=False)
    except ValidationError as error:
        # A misspelt key also makes the right one missing, and the misspelling is the cause.
        detail = min(error.errors(), key=lambda detail: detail["type"] != "extra_forbidden")
    location = tuple(step for step in detail["loc"] if step != "[key]")
    if detail["type"] != "extra_forbidden":
        raise blame(location, complaint(detail))
    raise blame(location, f"unknown key. {suggest(str(location[-1]), _keys(model, location[:-1]))}")


def nested_models(annotation: Any) -> Iterator[type[BaseModel]]:
    is_class = isinstance(annotation, type) and not get_args(annotation)
    if is_class and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from nested_models(argument)


def _keys(model: type[BaseModel], location: Location) -> list[str]:
    fields = {field.alias or name: field for name, field in model.model_fields.items()}
    for index, step in enumerate(location):
        if step in fields:
            return _keys(next(nested_models(fields[str(step)].annotation)), location[index + 1 :])
    return list(fields)

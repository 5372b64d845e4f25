"""Params, and how a case is written."""

import math
import re
from collections.abc import Mapping
from typing import Annotated

from pydantic import BeforeValidator

ParamValue = bool | int | float | str

_NUMBER = re.compile(r"-?[0-9]{1,18}(\.[0-9]+)?(e[-+][0-9]+)?")


def canonical_value(value: object) -> ParamValue:
    """A param's one form: 256.0 and "256" are 256. "3.10" would not print back, so stays text."""
    if isinstance(value, str):
        if _NUMBER.fullmatch(value):
            number = int(value) if value.lstrip("-").isdigit() else float(value)
            return canonical_value(number) if str(number) == value else value
        return {"true": True, "false": False}.get(value, value)
    if isinstance(value, float):
        if not math.isfinite(value):
            return str(value)
        return int(value) if value.is_integer() and abs(value) < 1e16 else value
    if isinstance(value, int):
        return value
    raise ValueError(f"a param must be a number, text or a boolean, not {type(value).__name__}")


def canonical_params(params: object) -> dict[str, ParamValue]:
    if not isinstance(params, Mapping):
        raise ValueError("params must be a mapping of names to values")
    return {name: canonical_value(value) for name, value in params.items() if value is not None}


Params = Annotated[dict[str, ParamValue], BeforeValidator(canonical_params)]


def param_text(value: ParamValue) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def params_key(params: Mapping[str, ParamValue]) -> tuple[tuple[str, str], ...]:
    return tuple(sorted((name, param_text(value)) for name, value in params.items()))


def params_text(params: Mapping[str, ParamValue]) -> str:
    return " ".join(f"{name}={param_text(value)}" for name, value in params.items())


def case_name(benchmark: str, params: Mapping[str, ParamValue]) -> str:
    """The name of a case, as in `llama-70b tp=8 concurrency=64`."""
    return f"{benchmark} {params_text(params)}" if params else benchmark

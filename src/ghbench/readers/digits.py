"""How finely a number was written."""


class Rounded(float):
    """A number from text, which knows what its last digit is worth."""

    __slots__ = ("step",)
    step: float


def rounded(value: float, step: float) -> Rounded:
    number = Rounded(value)
    number.step = step
    return number


def written(text: str) -> Rounded:
    return rounded(float(text), _last_digit(text))


def step_of(value: float) -> float:
    return value.step if isinstance(value, Rounded) else _last_digit(repr(value))


def _last_digit(text: str) -> float:
    mantissa, _, exponent = text.strip().lower().partition("e")
    return float(f"1e{int(exponent or 0) - len(mantissa.partition('.')[2])}")

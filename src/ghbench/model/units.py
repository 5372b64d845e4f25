"""Units: made canonical on the way in, and scaled for people on the way out."""

import functools
import math
import re
from decimal import ROUND_HALF_UP, Decimal
from fractions import Fraction
from typing import Literal

Better = Literal["lower", "higher"]
RATIO = "x"

_SECONDS = {
    Fraction(1, 10**12): "ps picosecond",
    Fraction(1, 10**9): "ns nsec nanosecond",
    Fraction(1, 10**6): "us µs μs usec microsecond",
    Fraction(1, 10**3): "ms msec millisecond",
    Fraction(1): "s sec second",
    Fraction(60): "min minute",
    Fraction(3600): "h hr hour",
}
_MULTIPLES = {"": "", "k": "kilo", "m": "mega", "g": "giga", "t": "tera", "p": "peta"}
_COUNTED_THINGS = {
    "op": "op iter iteration it call",
    "tok": "tok token t",
    "req": "req request",
    "item": "item elem element",
    "frame": "frame",
}
_ALIASES = {"fps": "frame/s", "qps": "req/s", "rps": "req/s", "percent": "%", "×": RATIO}
_LOWER_WORDS = {"latency", "time", "duration", "overhead", "elapsed", "ttft", "tpot", "itl", "e2el"}
_HIGHER_WORDS = {"throughput", "speedup", "bandwidth", "goodput", "tflops", "gflops"}
_HIGHER_WORDS |= {"tps", "iops", "gbps", "mbps"}  # rates whose unit is open
# These turn a rate or a time round, as in `errors_per_s` and `time_saved`.
_UNWANTED_WORDS = {"errors", "failures", "faults", "misses", "retries", "timeouts", "drops", "J"}
_GAIN_WORDS = {"saved", "savings", "reduction", "improvement"}


def _known_units() -> dict[str, tuple[str, Fraction]]:
    known = {name: ("s", factor) for factor, names in _SECONDS.items() for name in names.split()}
    for power, (letter, prefix) in enumerate(_MULTIPLES.items()):
        for name in (f"{letter}b", f"{letter}byte", f"{prefix}byte"):
            known[name] = ("B", Fraction(1000**power))
        known[f"{letter}flop"] = ("FLOP", Fraction(1000**power))
        known[f"{letter}elem"] = ("item", Fraction(1000**power))
        if letter:
            known[f"{letter}ib"] = ("B", Fraction(1024**power))
    for unit, names in _COUNTED_THINGS.items():
        known |= dict.fromkeys(names.split(), (unit, Fraction(1)))
    return known | {"j": ("J", Fraction(1)), "kj": ("J", Fraction(1000))}


_KNOWN = _known_units()


def _simple_unit(text: str) -> tuple[str, Fraction]:
    name = text.lower()
    if re.fullmatch(r"[kKMGT]b", text):  # bits, which no table of bytes may swallow
        return text, Fraction(1)
    return _KNOWN.get(name) or _KNOWN.get(name.removesuffix("s")) or (text, Fraction(1))


@functools.lru_cache(maxsize=1024)
def canonical_unit(text: str) -> tuple[str, Fraction]:
    """The unit to store, and the factor that converts values to it. Unknown units stay."""
    text = _ALIASES.get(text.strip().lower(), text.strip())
    if re.fullmatch(r"(?i)[kmgtp]?flops", text):
        text = f"{text[:-1]}/s"
    top, slash, bottom = (part.strip() for part in text.partition("/"))
    unit, factor = _simple_unit(top)
    if not slash:
        return unit, factor
    per, divisor = _simple_unit(bottom)
    if per == "op" and unit in ("s", "B"):
        return unit, factor
    return f"{unit}/{per}", factor / divisor


def convert(value: float, factor: Fraction) -> float:
    # Dividing keeps 9 ms at 0.009, where multiplying by 0.001 leaves a tail of digits.
    return value * factor.numerator / factor.denominator


def infer_direction(metric: str, unit: str) -> Better | None:
    """The direction that a unit or name makes certain. A size has none: it may be free memory."""
    unit, _ = canonical_unit(unit)
    words = set(re.split(r"[^a-z0-9]+", metric.lower()))
    is_rate = unit.endswith("/s")
    if {*words, unit.partition("/")[0]} & (_UNWANTED_WORDS if is_rate else _GAIN_WORDS):
        return None
    if unit == "s" or unit.startswith("s/"):
        return "lower"
    if is_rate:
        return "higher"
    if re.search(r"(?<!per)_count$|^(ttft|tpot|itl|latency|time)_samples$", metric.lower()):
        return None  # how many were measured
    lower, higher = bool(words & _LOWER_WORDS), bool(words & _HIGHER_WORDS)
    return None if lower == higher else "lower" if lower else "higher"


def display_scale(magnitude: float, unit: str) -> tuple[float, str]:
    """The divisor and the unit in which a value of this size reads best."""
    base, slash, per = unit.partition("/")
    if base == "s":
        steps = [(1e-12, "ps"), (1e-9, "ns"), (1e-6, "µs"), (1e-3, "ms"), (1.0, "s")]
    elif unit == "B":
        steps = [(1024.0**n, name) for n, name in enumerate(["B", "KiB", "MiB", "GiB", "TiB"])]
    elif base in ("B", "FLOP", "J"):
        steps = [(1000.0**n, f"{prefix}{base}") for n, prefix in enumerate(["", *"kMGTP"])]
    else:
        return 1.0, unit
    if not magnitude:
        return 1.0, unit
    divisor, name = max((step for step in steps if step[0] <= abs(magnitude)), default=steps[0])
    return divisor, f"{name}{slash}{per}"


def format_number(value: float, digits: int = 4) -> str:
    if value == 0 or not math.isfinite(value) or not 1e-4 <= abs(value) < 1e12:
        return f"{value:.{digits}g}"
    decimals = max(0, digits - 1 - math.floor(math.log10(abs(value))))
    # Halves go up, as they do in the dashboard.
    text = f"{Decimal(str(value)).quantize(Decimal(10) ** -decimals, ROUND_HALF_UP):,f}"
    return text.rstrip("0").rstrip(".") if decimals else text


def format_value(value: float, unit: str, spread: float | None = None) -> str:
    """The value for people, as in `12.35 ms` or `12.35 ± 0.21 ms`."""
    divisor, name = display_scale(value, unit)
    text = format_number(value / divisor)
    if spread:
        text += f" ± {format_number(spread / divisor, 2)}"
    return f"{text}×" if unit == RATIO else f"{text} {name}".rstrip()


def format_change(change: float) -> str:
    return f"{change:+.1%}" if abs(change) < 10 else f"{change:+,.0%}"


def format_duration(seconds: float) -> str:
    """A length of time, rounded up, as in `40 s`, `12 min` or `2.5 h`."""
    if seconds < 90:
        return f"{math.ceil(seconds)} s"
    return f"{math.ceil(seconds / 60)} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"


def parse_duration(text: str | float) -> float:
    """Seconds, from `90`, `10m`, `1h30m` or `500ms`."""
    compact = str(text).replace(" ", "").lower()
    number = r"(\d+(?:\.\d+)?)"
    if re.fullmatch(number, compact):
        compact += "s"
    factors = {name: factor for name, (unit, factor) in _KNOWN.items() if unit == "s"}
    factors |= {"m": Fraction(60), "d": Fraction(86400), "day": Fraction(86400)}
    parts = re.findall(rf"{number}([a-z]+)", compact)
    found = [factors.get(name) or factors.get(name.removesuffix("s")) for _, name in parts]
    if parts and "".join(map("".join, parts)) == compact and all(found):
        seconds = sum(convert(float(n), f) for (n, _), f in zip(parts, found, strict=True) if f)
        if seconds > 0:
            return seconds
    raise ValueError(f"'{text}' is not a duration. Write it like 90s, 10m or 1h30m")


def parse_size(text: str | float) -> float:
    """Bytes, from `10GiB` or `500 MB`. A number is bytes, and text must name its unit."""
    if not isinstance(text, str):
        return float(text)
    if match := re.fullmatch(r"\s*(\d+(?:\.\d+)?)\s*([a-zA-Z]+)\s*", text):
        unit, factor = canonical_unit(match[2])
        if unit == "B":
            return convert(float(match[1]), factor)
    raise ValueError(f"'{text}' is not a size. Write it like 10GiB or 500MB")


def parse_share(text: str | float) -> float:
    """A share, as 0.05 from `5%`. Text must have the sign, since a bare number could be either."""
    if not isinstance(text, str):
        return float(text)
    if not (match := re.fullmatch(r"\s*(\d+(?:\.\d+)?)\s*%\s*", text)):
        raise ValueError(f"'{text}' is not a percentage. Write it like 5%")
    return float(match[1]) / 100


def parse_quantity(text: str | float) -> tuple[float, str]:
    """The value in the canonical unit, and that unit, from `200ms`, `1.5 GiB` or `3`."""
    if not (
        match := re.fullmatch(r"\s*([-+]?\d+(?:\.\d+)?(?:e[-+]?\d+)?)\s*([^\d\s,.].*)?", str(text))
    ):
        raise ValueError(f"'{text}' is not a number with a unit. Write it like 200ms or 10GiB")
    unit, factor = canonical_unit(match[2] or "")
    return convert(float(match[1]), factor), unit

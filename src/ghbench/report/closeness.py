"""The words for how far two tensors are apart."""

from ghbench.model.outputs import Closeness, Extreme


def passing_tolerance(found: Closeness) -> str:
    limits = {"atol": found.passing_atol, "rtol": found.passing_rtol}
    passing = " or ".join(f"{name} {limit:g}" for name, limit in limits.items() if limit)
    hopeless = "none: NaN or infinity differs" if found.non_finite else "none: it must be exact"
    return passing or hopeless


def extreme_words(extreme: Extreme | None) -> str:
    if not extreme:
        return ""
    error = "infinite" if extreme.error is None else f"{extreme.error:.3g}"
    return f"{error} at {extreme.index}: {extreme.reference} became {extreme.candidate}"

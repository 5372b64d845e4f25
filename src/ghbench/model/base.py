"""What ghbench's data classes have in common."""

import hashlib
import json
import re

from pydantic import BaseModel, ConfigDict


class Model(BaseModel):
    # Building a validator takes milliseconds, and most commands use few of the classes.
    model_config = ConfigDict(defer_build=True)


class Settings(BaseModel):
    """A model of keys that a person types: kebab-case, and a misspelt one is an error."""

    model_config = ConfigDict(
        defer_build=True,
        extra="forbid",
        alias_generator=lambda name: name.replace("_", "-"),
        validate_by_name=True,
    )


def digest(content: object, length: int = 12) -> str:
    """A short, stable name for JSON-like content."""
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:length]


def slug(text: str) -> str:
    """A name that is safe for a file, a URL or an artifact, and differs where the text does."""
    plain = re.sub(r"[^a-z0-9_]+", "-", text.lower()).strip("-")[:60]
    return plain if plain == text else f"{plain}-{digest(text, 8)}".lstrip("-")

"""The file that marks a history as ghbench's, and gives the version of its format."""

import json

from pydantic import Field, ValidationError

from ghbench.errors import BadInput, abridge
from ghbench.history.store import Store
from ghbench.model.base import Model

PATH = "ghbench-history.json"
FORMAT = 1
CONTENT = json.dumps({"format": FORMAT, "ghbench": "1.0.0"}).encode() + b"\n"


class _Marker(Model):
    format: int = Field(ge=1)
    ghbench: str = Field("", description="The first release that reads this format.")


def check(store: Store) -> bool:
    """Whether the store holds a history yet. Refuses one that holds anything else."""
    paths = store.paths()
    if not paths:
        return False
    if PATH not in paths:
        found = abridge(sorted({path.partition("/")[0] for path in paths}), 3)
        raise BadInput(
            f"{store} is not a ghbench history: it holds {found}, and no {PATH}. "
            "Give the history a directory or a branch of its own."
        )
    try:
        marker = _Marker.model_validate_json(store.read([PATH]).get(PATH, b""))
    except ValidationError:
        raise BadInput(
            f"{PATH} in {store} is damaged, so the format of the history is unknown. "
            "Restore that file from an earlier commit or a backup."
        ) from None
    if marker.format > FORMAT:
        release = f"ghbench {marker.ghbench} or newer" if marker.ghbench else "the newest ghbench"
        raise BadInput(
            f"The history in {store} has format {marker.format}, and this ghbench reads format "
            f"{FORMAT}. Install {release}."
        )
    return True

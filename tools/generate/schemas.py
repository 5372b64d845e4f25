"""The published JSON Schemas."""

import json

from ghbench.model.run import Run

_DIALECT = {"$schema": "https://json-schema.org/draft/2020-12/schema"}


def run_schema() -> str:
    return json.dumps(_DIALECT | Run.model_json_schema(), indent=2) + "\n"

import json

import jsonschema
import pytest
from support import result, run

from generate import ROOT, generated_files


def test_the_actions_and_the_reference_match_the_declarations():
    stale = [path for path, text in generated_files().items() if path.read_text("utf-8") != text]
    assert not stale, "run bin/generate"


def test_the_published_schema_accepts_a_run_file_and_refuses_a_wrong_one():
    schema = json.loads((ROOT / "docs/schemas/run.json").read_bytes())
    content = json.loads(run(result(params={"tp": 8}), shard="a").to_json())

    jsonschema.validate(content, schema)

    content["results"][0]["better"] = "faster"
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(content, schema)

"""ghbench's own run file."""

from ghbench.errors import BadInput
from ghbench.model.run import SCHEMA_VERSION, Run
from ghbench.readers.reader import Reader
from ghbench.readers.source import Source


def recognises(source: Source) -> bool:
    if source.has("schema_version", "results"):
        return True
    results = source.records[0].get("results") if source.records else None
    return isinstance(results, list) and any("metric" in row for row in results[:1])


def read(source: Source) -> Run:
    if len(source.documents) != 1 or not isinstance(content := source.documents[0], dict):
        raise BadInput("a run file holds one JSON object. Join several with `ghbench merge`")
    version = content.get("schema_version", SCHEMA_VERSION)
    if isinstance(version, int) and version > SCHEMA_VERSION:
        raise BadInput(
            f"it has schema_version {version}, and this ghbench reads up to {SCHEMA_VERSION}. "
            "Use the version of ghbench that wrote it, or a newer one"
        )
    run = Run.model_validate(content)
    seen = set()
    for result in run.results:
        if result.key in seen:
            raise BadInput(
                f"'{result.label}' occurs twice. Put all its launches in one `values` list, "
                "or tell the two apart with a param"
            )
        seen.add(result.key)
    return run


READER = Reader("json", recognises, read)

"""A YAML file as plain data that remembers the line of each key."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import yaml

from ghbench.errors import BadInput
from ghbench.model.validation import key_path

Location = tuple[str | int, ...]

MAX_CHARACTERS = 2_000_000
MAX_NODES = 200_000  # aliases can multiply a small file without end
_NULL, _MERGE = "tag:yaml.org,2002:null", "tag:yaml.org,2002:merge"


@dataclass
class Document:
    """A parsed YAML file. Scalars stay text, so that `3.10` and `no` mean what was typed."""

    name: str
    data: Any = None
    lines: dict[Location, int] = field(default_factory=dict)

    def error(self, location: Sequence[str | int], message: str) -> BadInput:
        path = tuple(location)
        known = (path[:end] for end in range(len(path), -1, -1) if path[:end] in self.lines)
        line = next((f":{self.lines[place]}" for place in known), "")
        return BadInput(": ".join(filter(None, [f"{self.name}{line}", key_path(path), message])))


def parse_document(name: str, text: str) -> Document:
    if len(text) > MAX_CHARACTERS:
        raise BadInput(f"{name} is larger than the limit of 2 MB. Is it the suite file?")
    document = Document(name)
    try:
        root = yaml.compose(text, Loader=yaml.SafeLoader)
        document.data = _convert(root, (), document) if root else None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line if error.problem_mark else 0
        raise BadInput(
            f"{name}:{line + 1}: not valid YAML: {error.problem}. {_advice(text, line)}"
        ) from None
    except yaml.YAMLError as error:
        raise BadInput(f"{name}: not valid YAML: {' '.join(str(error).split())}") from None
    except RecursionError:
        raise BadInput(f"{name} is nested too deeply, or an alias contains itself") from None
    return document


def _advice(text: str, line: int) -> str:
    content = "".join(text.splitlines()[line : line + 1])
    if "\t" in content:
        return "Use spaces, not tabs"
    return "Check the indentation, and quote a value that starts with {{ or holds ': '"


def _convert(node: yaml.Node, location: Location, document: Document) -> Any:
    document.lines.setdefault(location, node.start_mark.line + 1)
    if len(document.lines) > MAX_NODES:
        raise BadInput(f"{document.name} expands to more than {MAX_NODES:,} values")
    if isinstance(node, yaml.SequenceNode):
        return [_convert(item, (*location, n), document) for n, item in enumerate(node.value)]
    if isinstance(node, yaml.ScalarNode):
        return None if node.tag == _NULL else node.value

    inherited: dict[str, Any] = {}
    own: dict[str, Any] = {}
    for key, value in node.value:
        if not isinstance(key, yaml.ScalarNode):
            raise document.error(location, 'quote a value that starts with {{, as in "{{ name }}"')
        place = (*location, key.value)
        document.lines[place] = key.start_mark.line + 1
        if key.value in own:
            raise document.error(place, "this key is given twice. Remove or rename one")
        content = _convert(value, place, document)
        if key.tag != _MERGE:
            own[key.value] = content
            continue
        for mapping in content if isinstance(content, list) else [content]:
            if not isinstance(mapping, dict):
                raise document.error(place, "only a mapping can be merged in")
            inherited = mapping | inherited
    return inherited | own

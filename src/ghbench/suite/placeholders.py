"""`{{ name }}` in commands and paths."""

import re
import shlex
from collections.abc import Mapping

# These get their values when a launch starts.
LAUNCH_PLACEHOLDERS = ("out", "tree", "shard")

_PLACEHOLDER = r"\{\{\s*(?P<name>[^\W\d][\w.-]*|'\{\{')\s*\}\}"
_SHELL_TOKEN = re.compile(
    rf"{_PLACEHOLDER}|\\[^{{]|\$\(|(?<!<)<<-?[ \t]*['\"\\]?(?P<document>[A-Za-z_]\w*)['\"]?"
    r"|(?<![^\s;])#|[\"'()\n]",
    re.DOTALL,
)
_LITERAL_BRACES = {"'{{'": "{{"}


def names_in(template: str) -> list[str]:
    names = (match["name"] for match in re.finditer(_PLACEHOLDER, template))
    return [name for name in names if name not in _LITERAL_BRACES]


def fill_text(template: str, values: Mapping[str, str]) -> str:
    known = {**values, **_LITERAL_BRACES}
    return re.sub(_PLACEHOLDER, lambda match: known[match["name"]], template)


def fill_command(template: str, values: Mapping[str, str]) -> str:
    """Each value stays one piece of text, whatever quotes its placeholder stands in."""
    shell = _ShellContext(template)

    def replace(match: re.Match[str]) -> str:
        if not match["name"]:
            shell.read(match)
            return match[0]
        return _LITERAL_BRACES.get(match["name"]) or shell.quote(values[match["name"]], match)

    return _SHELL_TOKEN.sub(replace, template)


class _ShellContext:
    """Follows bash's quoting through a command, as far as placing a value needs."""

    def __init__(self, command: str):
        self._command = command
        self._open: list[str] = []
        self._document = range(0)

    def read(self, match: re.Match[str]) -> None:
        token, inside = match[0], self._open[-1] if self._open else ""
        if match.start() in self._document:
            return
        if inside == "'" and token == "\\'":  # a backslash escapes nothing in single quotes
            self._open.pop()
        elif token == {"#": "\n", "(": ")", "$(": ")"}.get(inside, inside):
            self._open.pop()
        elif inside in ("'", "#") or (inside == '"' and token != "$("):
            return
        elif token in ("'", '"', "(", "$(", "#"):
            self._open.append(token)
        elif word := match["document"]:
            body = re.compile(rf"\n.*?(?:^\t*{word}$|\Z)", re.DOTALL | re.MULTILINE)
            if found := body.search(self._command, match.end()):
                self._document = range(found.start() + 1, found.end())

    def quote(self, value: str, match: re.Match[str]) -> str:
        inside = self._open[-1] if self._open else ""
        if match.start() in self._document:
            if re.search(r"[$`\\\n]", value):
                raise ValueError(
                    f"the value of {match[0]} cannot be quoted inside a here-document. "
                    "Pass it through `env`"
                )
            return value
        if inside == "#":
            return match[0]
        quoted = shlex.quote(value)
        return f"{inside}{quoted}{inside}" if inside in ("'", '"') and quoted != value else quoted

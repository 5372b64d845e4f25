"""`{{ name }}` in commands and paths."""

import re
import shlex
from collections.abc import Iterable, Mapping
from pathlib import PurePosixPath

# These get their values when a launch starts.
RESERVED_PLACEHOLDERS = ("out", "tree", "shard")
# So do these, unless a param or a var has the name.
LAUNCH_PLACEHOLDERS = (*RESERVED_PLACEHOLDERS, "port", "seed", "only")
# And these, in a benchmark with `nodes`.
NODE_PLACEHOLDERS = ("nodes", "node_rank", "first_node")

_PLACEHOLDER = r"\{\{\s*(?P<name>[^\W\d][\w.-]*|'\{\{')\s*\}\}"
_SHELL_TOKEN = re.compile(
    rf"{_PLACEHOLDER}|\\[^{{]|\$?\(\(|\$[(']|\$\{{(?!\{{)|(?<![^\s;])#|[\"'`()}}\n]"
    r"|(?<!<)<<-?[ \t]*['\"\\]?(?P<document>[A-Za-z_][\w-]*)['\"]?",
    re.DOTALL,
)
_PYTEST_ARGUMENT = re.compile(
    r"(?<=\s)(?:(?:-[ckmp]|--(?:rootdir|confcutdir|cov|ignore|deselect|basetemp))\s+\S+"
    r"|(?P<path>[\w./][^\s{]*)(?!\S))"
)
_LITERAL_BRACES = {"'{{'": "{{"}
_CLOSERS = {"#": "\n", "(": ")", "$(": ")", "((": ")", "${": "}", "$'": "'"}
_CLOSERS |= {quote: quote for quote in "'\"`"}
_EXPANSIONS = ("$(", "$((", "${", "`")
# Inside these, single quotes do not keep bash from reading a value as code.
_UNQUOTABLE = {"`": "backticks", "((": "arithmetic", "${": "${...}"}


class Words(str):
    """A value that is several words of a command, or none, unless it stands in quotes."""

    words: list[str]

    def __new__(cls, words: Iterable[str] = ()) -> "Words":
        joined = super().__new__(cls, " ".join(words := list(words)))
        joined.words = words
        return joined


def names_in(template: str) -> list[str]:
    names = (match["name"] for match in re.finditer(_PLACEHOLDER, template))
    return [name for name in names if name not in _LITERAL_BRACES]


def fill_text(template: str, values: Mapping[str, str]) -> str:
    known = {**values, **_LITERAL_BRACES}
    return re.sub(_PLACEHOLDER, lambda match: known[match["name"]], template)


def fill_known(template: str, values: Mapping[str, str]) -> str:
    """Fills in the values, and leaves the placeholders that a launch fills."""
    later = {name: f"{{{{ {name} }}}}" for name in names_in(template)}
    return fill_text(template, {**later, **values})


def fill_command(template: str, values: Mapping[str, str]) -> str:
    """Fills in a command. Each value stays one piece of text, whatever quotes it stands in."""
    if isinstance(only := values.get("only"), Words) and only.words:
        template = _without_wider_paths(template, only.words)
    shell = _ShellContext(template)

    def replace(match: re.Match[str]) -> str:
        if not match["name"]:
            shell.read(match)
            return match[0]
        return _LITERAL_BRACES.get(match["name"]) or shell.quote(values[match["name"]], match)

    return _SHELL_TOKEN.sub(replace, template)


def _without_wider_paths(template: str, tests: list[str]) -> str:
    """Takes from `pytest bench/ {{ only }}` the path that would run every test all the same."""

    def narrowed(command: re.Match[str]) -> str:
        if "only" not in names_in(command[0]):
            return command[0]
        return _PYTEST_ARGUMENT.sub(kept, command[0])

    def kept(word: re.Match[str]) -> str:
        path = word["path"] and PurePosixPath(word["path"])
        is_wider = path and any(PurePosixPath(t.split("::")[0]).is_relative_to(path) for t in tests)
        return "" if is_wider else word[0]

    return re.sub(r"\bpytest\b(?:\\\n|[^\n;|&])*", narrowed, template)


class _ShellContext:
    """Follows bash's quoting through a command, as far as placing a value needs."""

    def __init__(self, command: str):
        self._command = command
        self._open: list[str] = []
        self._document = range(0)

    @property
    def _inside(self) -> str:
        return self._open[-1] if self._open else ""

    def read(self, match: re.Match[str]) -> None:
        token, inside = match[0], self._inside
        if match.start() in self._document:
            return
        if self._closes(token):
            self._open.pop()
        elif inside in ("'", "$'", "#") or (inside == '"' and token not in _EXPANSIONS):
            return
        elif token.endswith("(("):
            self._open += ["((", "("]
        elif token in _CLOSERS:
            self._open.append(token)
        elif (word := match["document"]) and "((" not in self._open:
            body = re.compile(rf"\n.*?(?:^\t*{word}$|\Z)", re.DOTALL | re.MULTILINE)
            if found := body.search(self._command, match.end()):
                self._document = range(found.start() + 1, found.end())

    def _closes(self, token: str) -> bool:
        # `$` is plain text in single quotes, and so is a backslash unless they opened with `$'`.
        plain = {"'": ("$'", "\\'"), "$'": ("$'",)}.get(self._inside, ())
        return token == _CLOSERS.get(self._inside) or token in plain

    def quote(self, value: str, match: re.Match[str]) -> str:
        inside, quoted = self._inside, shlex.quote(value)
        if inside == "#":
            return match[0]
        if match.start() in self._document:
            if re.search(r"[$`\\\n]", value):
                raise _unquotable(match, "a here-document")
            return value
        before = self._command[: match.start()]
        if inside != "'" and (len(before) - len(before.rstrip("\\"))) % 2:
            raise ValueError(f"the backslash before {match[0]} would undo its quoting. Double it")
        if isinstance(value, Words) and inside in ("", "$(", "("):
            return shlex.join(value.words)
        if quoted == value:
            return value
        for opener in _UNQUOTABLE.keys() & self._open:
            if value:
                raise _unquotable(match, _UNQUOTABLE[opener])
        if inside in ("'", "$'", '"'):
            return f"{_CLOSERS[inside]}{quoted}{inside}"
        return "" if inside == "${" else quoted


def _unquotable(match: re.Match[str], place: str) -> ValueError:
    return ValueError(
        f"the value of {match[0]} cannot be quoted inside {place}. Pass it through `env`"
    )

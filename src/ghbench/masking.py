"""Keeps the job's secrets out of all that a command says, before that is stored or shown."""

import base64
import json
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from urllib.parse import quote

_SECRET_NAME = re.compile(
    r"(?i)SECRET|PASSW(OR)?D|PASSPHRASE|CREDENTIAL|WEBHOOK|(TOKEN|API_?KEY)(?![A-Z])"
    r"|(?<![A-Z])(KEY|PAT|PASS|AUTH|DSN)(?![A-Z])"
)
_NAMES_A_PLACE = re.compile(r"(?i)_(FILE|PATH|DIR|SOCK)$")
# These would turn up in ordinary output, and in results.
_TOO_PLAIN = re.compile(r".{0,5}|[\d.]{0,11}|-----.*-----")
_URL_PASSWORD = r"://[^\s/@:\"']*:([^\s/\"',]+)@"
# Each starts with fixed text, which makes it quick enough not to hold up a talkative benchmark.
_SHAPES = [
    re.compile(pattern.encode())
    for pattern in (
        r"://([^\s/@:\"']*:[^\s/\"',]+|[\w.%-]{16,})@",
        r"hf_(?<!\whf_)([A-Za-z0-9]{30,})",
        r"gh[pousr]_([A-Za-z0-9_]{30,})",
        r"github_pat_(\w{30,})",
        r"glpat-([\w-]{20,})",
        r"sk-(?<!\wsk-)((?:proj-|ant-|svcacct-)[\w-]{30,}|[A-Za-z0-9]{30,})",
        r"nvapi-([\w-]{30,})",
        r"pypi-(AgE[\w-]{30,})",
        r"xox[abeprs]-([\w-]{20,})",
        r"AKIA([A-Z0-9]{16})\b",
        r"AIza([\w-]{35})",
        r"eyJ([\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{10,})",
        r"Bearer ([\w.~+/=-]{16,})",
        r"uthorization['\"]?: ['\"]?(?:Basic|[Tt]oken) ([\w.~+/=-]{8,})",
        r"Signature=([\w%+/=-]{16,})",
        r"token=(?:(?<=[?&]token=)|(?<=access_token=))([\w.%-]{16,})",
    )
]
_LONGEST_LINE = 1 << 20


class Mask:
    """Masks the secrets of this job and of `variables`, and whatever has a credential's shape."""

    def __init__(self, variables: Mapping[str, str] = {}):
        every = [*os.environ.items(), *variables.items()]
        forms = {form for each in every for secret in _secrets(*each) for form in _forms(secret)}
        self._secrets = sorted(forms, key=len, reverse=True)

    def __call__(self, content: bytes, keeps_length: bool = False) -> bytes:
        def stars(secret: bytes) -> bytes:
            return b"*" * (len(secret) if keeps_length else 3)

        def starred(found: re.Match[bytes]) -> bytes:
            before, after = found.start(1) - found.start(), found.end(1) - found.start()
            return found[0][:before] + stars(found[1]) + found[0][after:]

        for secret in self._secrets:
            content = content.replace(secret, stars(secret))
        for shape in _SHAPES:
            content = shape.sub(starred, content)
        return content

    def text(self, text: str) -> str:
        return self(text.encode(errors="replace")).decode(errors="replace")

    def copy(self, source: Path, target: Path) -> Path:
        """Copies a file. Nothing in it moves, so that a binary one still opens."""
        with source.open("rb") as original, target.open("wb") as copy:
            lines = WholeLines()
            while chunk := original.read(_LONGEST_LINE):
                copy.write(self(lines.take(chunk), keeps_length=True))
            copy.write(self(lines.take(b""), keeps_length=True))
        return target


class WholeLines:
    """Holds back a stream's unfinished line, which may end in half a secret."""

    def __init__(self) -> None:
        self._held = b""

    def take(self, chunk: bytes) -> bytes:
        """What can be masked now. An empty chunk ends the stream."""
        content = self._held + chunk
        ends = b"\n\r" if len(content) < _LONGEST_LINE else b'\n\r ,"\0'
        end = max(map(content.rfind, ends)) + 1
        if not chunk or len(content) - end > _LONGEST_LINE:
            end = len(content)
        self._held = content[end:]
        return content[:end]


def _secrets(name: str, value: str) -> Iterator[str]:
    parts = re.findall(_URL_PASSWORD, value)
    if _SECRET_NAME.search(name) and not _NAMES_A_PLACE.search(name):
        parts += value.splitlines()
    yield from (part for part in map(str.strip, parts) if not _TOO_PLAIN.fullmatch(part))


def _forms(secret: str) -> set[bytes]:
    """A secret as it is, and as it stands in JSON, in a URL and in a header."""
    plain = os.fsencode(secret)
    escaped = (json.dumps(secret)[1:-1], quote(plain, safe=""))
    return {plain, base64.b64encode(plain).rstrip(b"="), *(each.encode() for each in escaped)}

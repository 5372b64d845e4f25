"""A commit on top of a tree whose files were never downloaded. Pure."""

import hashlib
import os
from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import NamedTuple

from ghbench.errors import BadInput

Changes = Mapping[str, bytes | None]

BOT = "github-actions[bot] <41898282+github-actions[bot]@users.noreply.github.com>"
PLAIN, EXECUTABLE, LINK, SUBMODULE = "100644", "100755", "120000", "160000"


class TreeEntry(NamedTuple):
    mode: str
    object_id: str


def parse_tree(listing: bytes) -> dict[str, TreeEntry]:
    """The entries of a tree by their path, from the output of `ls-tree -r -z`."""
    tree = {}
    for line in os.fsdecode(listing).split("\0")[:-1]:
        details, _, path = line.partition("\t")
        mode, _, object_id = details.split()
        tree[path] = TreeEntry(mode, object_id)
    return tree


def real_changes(changes: Changes, tree: Mapping[str, TreeEntry]) -> Changes:
    """The changes that the tree lacks. Refuses any that would displace another file."""
    real = {
        path: content
        for path, content in changes.items()
        if _blob_id(content) != (tree[path].object_id if path in tree else None)
    }
    files = {path for path in (*tree, *real) if real.get(path, b"") is not None}
    folders = {path.rpartition("/")[0] for path in files}
    folders |= {str(above) for folder in folders for above in PurePosixPath(folder).parents}
    for path in real:
        if {"", ".", "..", ".git"} & set(path.lower().split("/")):
            raise BadInput(f"'{path}' is not a path inside a repository.")
    if clashes := files & folders:
        raise BadInput(
            f"'{min(clashes)}' would be both a folder and a file, link or submodule on the branch. "
            "Choose another path."
        )
    return real


def import_stream(
    changes: Changes, tree: Mapping[str, TreeEntry], parent: str | None, message: str
) -> bytes:
    """The input that makes `fast-import --date-format=now` write the commit and print its id."""
    stream = [f"commit refs/draft\nmark :1\ncommitter {BOT} now".encode(), _data(message.encode())]
    if parent:
        stream.append(f"from {parent}".encode())
    # Deletions come first, since a folder may take a deleted file's name.
    stream += [f"D {_quoted(path)}".encode() for path in changes if changes[path] is None]
    for path, content in changes.items():
        if content is not None:
            mode = EXECUTABLE if path in tree and tree[path].mode == EXECUTABLE else PLAIN
            stream += [f"M {mode} inline {_quoted(path)}".encode(), _data(content)]
    return b"\n".join([*stream, b"", b"get-mark :1\n"])


def _blob_id(content: bytes | None) -> str | None:
    if content is None:
        return None
    return hashlib.sha1(b"blob %d\0%b" % (len(content), content), usedforsecurity=False).hexdigest()


def _data(content: bytes) -> bytes:
    return b"data %d\n%b" % (len(content), content)


def _quoted(path: str) -> str:
    return '"' + "".join(f"\\{byte:03o}" for byte in os.fsencode(path)) + '"'

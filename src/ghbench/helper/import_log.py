"""Notes the files that a Python runs and imports. It is put on the path as `sitecustomize`.

An audit hook would slow every call of `id` or `open`, so this wraps the one place that reads code.
"""

# Importing pathlib and contextlib would add milliseconds to the launch.
# ruff: noqa: PTH100, PTH118, PTH120
import os
import sys

_FOLDER = os.path.dirname(__file__)


def _note(path: str) -> None:
    try:
        # Opened each time, since a program may close or reuse any descriptor.
        log = os.open(os.path.join(_FOLDER, "imports"), os.O_WRONLY | os.O_APPEND)
        try:
            os.write(log, os.fsencode(os.path.abspath(path)) + b"\n")
        finally:
            os.close(log)
    except (OSError, ValueError):
        pass


def _start() -> None:
    loader = sys.modules["_frozen_importlib_external"].SourceFileLoader
    get_code = loader.get_code

    def noting(self, name):  # type: ignore[no-untyped-def]
        _note(self.path)
        return get_code(self, name)

    loader.get_code = noting
    for script in getattr(sys, "argv", [])[:1]:
        _note(script)
    sys.path[:] = [each for each in sys.path if each != _FOLDER]
    # The Python's own sitecustomize takes this one's place. Without one, `site` expects this error.
    del sys.modules["sitecustomize"]
    __import__("sitecustomize")


if __name__ == "sitecustomize":
    _start()

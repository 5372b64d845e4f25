"""`python -m ghbench`, and the script that bin/ghbench starts."""

import gc
import os
import sys
from pathlib import Path

# Imports and readers make many objects and few cycles, so frequent collections only cost time.
gc.set_threshold(50_000)

if not __package__:
    sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

# bin/ghbench passes the caller's value, since Python overwrites it in the C locale.
if (callers_ctype := os.environ.pop("GHBENCH_CALLER_LC_CTYPE", None)) is not None:
    os.environ["LC_CTYPE"] = callers_ctype
    if not callers_ctype:
        del os.environ["LC_CTYPE"]

from ghbench.cli.main import main  # noqa: E402

main()

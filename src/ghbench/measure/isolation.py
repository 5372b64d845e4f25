"""Refuses a paired run whose two sides would import the same code."""

import json
from pathlib import Path
from urllib.parse import unquote, urlparse

from ghbench.errors import BadInput
from ghbench.measure.workspace import Workspace

# Where the Python finds code: its path, less its own folders, and what was installed from where.
_PROBE = """
import json, os, sys
own, found = (sys.prefix + "/", sys.base_prefix + "/"), []
for folder in filter(os.path.isdir, sys.path):
    if not (folder + "/").startswith(own):
        found.append(["its path (PYTHONPATH or a .pth file) holds", os.path.abspath(folder)])
    for name in os.listdir(folder):
        record = os.path.join(folder, name, "direct_url.json")
        if name.endswith(".dist-info") and os.path.exists(record):
            url = json.load(open(record))["url"]
            found.append([name.split("-")[0] + " is installed from", url])
print(json.dumps(found))
"""


def refuse_shared_code(head: Workspace, base: Workspace) -> None:
    for own, other in [(base, head), (head, base)]:
        # A benchmarks repository that lies inside one tree belongs to both sides.
        homes = [own.side.tree, own.side.folder, own.scratch]
        foreign = {other.side.tree: f"{other.side.name}'s tree"}
        foreign |= {own.plan.checkout.tree: "your checkout"} if own.plan.checkout else {}
        answer = own.python_output(_PROBE).strip().rpartition("\n")[2]
        for reason, place in json.loads(answer) if answer.startswith("[") else ():
            is_url = "://" in place
            path = Path(unquote(urlparse(place).path) if is_url else place).resolve()
            holders = [home for home in (*homes, *foreign) if path.is_relative_to(home)]
            nearest = max(holders, key=lambda home: len(home.parts), default=None)
            is_foreign = nearest and nearest in foreign and nearest != own.side.tree
            if nearest and is_foreign and (not is_url or place.startswith("file:")):
                raise BadInput(
                    f"{own.side.name} would import from {foreign[nearest]}, so the two would "
                    f"measure the same code: {reason} {path}. Install the project through the "
                    "suite's `python` key or setup-gpu-env's `install`, which give each side its "
                    "own environment, and write paths with {{ tree }}"
                )

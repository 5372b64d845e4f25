"""How a launch tells ghbench of its steps, and is given its turns.

ghbench names a folder in the variable `FOLDER`. The program appends a line of JSON to `STEPS` after
each turn: `{"done": {KEY: [steps, seconds]}}`. A key is the JSON of a step's name and params.
Each process gives its first step of a key as `{"first": KEY, "seconds": S}`, and with null for its
seconds under `done`. A step that raises adds `{"raised": KEY, "error": NAME}`. With
`RANKED`, each later step is a line of its own: `{"step": KEY, "rank": RANK, "seconds": S}`.

In a pair, the folder also has two pipes. Before a turn, the program appends `{"next": KEY}`, with
null for work that is no step, and writes a line to `ASKS`. It goes on when `ANSWERS` gives it the
turn's length: so many steps of that key. If a pipe closes, it runs on without turns.

The sides should batch a short call alike. So a line may offer the seconds that a `call` takes, and
each answer ends with the first offer for its key.

Where outputs are compared, the variable `OUTPUTS` names a folder for them. Each part of an output
has a file, to which each call of `check` appends its bytes. The call then appends a line to
`CALLS`: `[KEY, process, seconds, [[part, dtype, shape, offset], ...]]`, or why it was refused.
"""

from zlib import adler32, crc32

FOLDER = "GHBENCH_STEPS"
STEPS, ASKS, ANSWERS = "steps.jsonl", "asks", "answers"
ONLY = "only.json"  # the names that are still wanted, if not all are
PAIRED = "paired"  # exists if the launch is one of many, in turns or not
RANKED = "ranked"  # exists if the launch is of a benchmark with `nodes`
LOCK, CROWDED = "lock", "crowded"  # the second exists if several processes want turns at once

TURN_SECONDS = 0.02

OUTPUTS, CALLS = "GHBENCH_OUTPUTS", "calls.jsonl"
TEXT, BYTES = "text", "bytes"  # the dtypes of parts that are no tensors
MOST_OUTPUT_BYTES, MOST_PARTS = 2 * 10**9, 10_000  # of one launch
TOO_MUCH = (
    "one launch may give at most 2 GB of outputs, in 10,000 parts. "
    "Check a slice of them, or only the last step"
)


def part_file(key: str, part: str) -> str:
    name = f"{key} {part}".encode(errors="replace")
    return f"{crc32(name):08x}{adler32(name):08x}"


def next_length(steps: int, seconds: float) -> int:
    """How many steps fill a turn, after a turn that had so many and took so long."""
    return max(1, min(8 * steps, round(steps * TURN_SECONDS / max(seconds, 1e-9))))

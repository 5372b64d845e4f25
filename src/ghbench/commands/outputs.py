"""Does this device compute the same tensors as that one?"""

COMMANDS = {name: f"ghbench.commands.outputs_{name}" for name in ("record", "compare")}

"""Look into a history, and tend it."""

_NAMES = ("list", "export", "exclude", "rename", "prune")
COMMANDS = {name: f"ghbench.commands.history_{name}" for name in _NAMES}

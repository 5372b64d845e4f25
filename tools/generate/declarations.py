"""Every command, with its options."""

from ghbench.cli.declaration import REQUIRED, Command, Option
from ghbench.cli.main import NAMES, module_of


def commands() -> dict[str, Command]:
    """By the words that call them, as in `history export`."""
    found: dict[str, Command] = {}
    for name in NAMES:
        inner = getattr(module_of(name), "COMMANDS", None) or {"": module_of(name).COMMAND}
        found |= {f"{name} {word}".strip(): command for word, command in inner.items()}
    return found


def options(command: str) -> list[Option]:
    return commands()[command].options


def default_text(option: Option) -> str:
    if option.default in (REQUIRED, None, ()):
        return ""
    if option.repeats:
        return " ".join(map(str, option.default))
    return str(option.default).lower() if option.kind is bool else str(option.default)


def description(option: Option) -> str:
    choices = ", ".join(f"`{choice}`" for choice in option.choices)
    return f"{option.help} One of {choices}." if choices else option.help

"""Every command, with its options."""

from collections.abc import Mapping
from importlib import import_module
from types import ModuleType

from ghbench.commands.declaration import REQUIRED, Option, options_of
from ghbench.commands.main import COMMANDS


def commands(modules: Mapping[str, str] = COMMANDS) -> dict[str, ModuleType]:
    """By the words that call them, as in `history export`."""
    found: dict[str, ModuleType] = {}
    for name, path in modules.items():
        module = import_module(path)
        if hasattr(module, "COMMANDS"):
            found |= {f"{name} {word}": each for word, each in commands(module.COMMANDS).items()}
        else:
            found[name] = module
    return found


def options(command: str) -> list[Option]:
    return options_of(commands()[command].Options)


def default_text(option: Option) -> str:
    if option.default in (REQUIRED, None, ()):
        return ""
    if option.repeats:
        return " ".join(map(str, option.default))
    return str(option.default).lower() if option.kind is bool else str(option.default)


def description(option: Option) -> str:
    choices = ", ".join(f"`{choice}`" for choice in option.choices)
    return f"{option.help} One of {choices}." if choices else option.help

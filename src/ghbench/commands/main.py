"""The command line, and the one place where an error becomes a message and an exit status."""

import io
import os
import sys
from collections.abc import Mapping
from importlib import import_module
from types import ModuleType
from typing import Any, NoReturn

import click

from ghbench import __version__
from ghbench.commands.declaration import arguments_from_inputs, options_of
from ghbench.errors import GhbenchError, MachineError, suggest
from ghbench.github import workflow

# A command is the module of its name, with an `Options` dataclass and `main(options)`.
# A module with `COMMANDS` instead is a group.
_NAMES = "init ci env run merge compare plot record publish show import history request outputs"
COMMANDS = {name: f"ghbench.commands.{name}" for name in _NAMES.split()}
COMMANDS["import"] += "ing"  # `import` is a keyword
FROM_INPUTS = "--from-action-inputs"


class _Command(click.Command):
    def __init__(self, name: str, module: ModuleType):
        self.options = options_of(module.Options)
        positionals = (f"{o.metavar}: {o.help}" for o in self.options if o.positional)
        super().__init__(
            name,
            params=[option.parameter() for option in self.options],
            callback=lambda **values: module.main(module.Options(**values)),
            help="\n\n".join([module.__doc__ or "", *positionals]),
        )

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if FROM_INPUTS in args:
            args = [*(a for a in args if a != FROM_INPUTS), *arguments_from_inputs(self.options)]
        return super().parse_args(ctx, args)


class _Group(click.Group):
    """Imports only the command that is called, to start quickly."""

    def __init__(self, name: str, modules: Mapping[str, str], **settings: Any):
        super().__init__(name, **settings)
        self.modules = modules

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.modules)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        if cmd_name not in self.modules:
            ctx.fail(f"there is no command '{cmd_name}'. {suggest(cmd_name, self.modules)}")
        module = import_module(self.modules[cmd_name])
        if hasattr(module, "COMMANDS"):
            return _Group(cmd_name, module.COMMANDS, help=module.__doc__)
        return _Command(cmd_name, module)


def command_line() -> click.Command:
    group = _Group(
        "ghbench",
        COMMANDS,
        help="Benchmarks on self-hosted GPU runners: measure, merge, judge, plot and publish.",
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    return click.version_option(__version__, prog_name="ghbench")(group)


def main() -> NoReturn:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    with workflow.commands_suspended():
        status = _exit_status()
    try:
        sys.stdout.flush()
    except OSError:  # Python would try again as it exits, and then exit with 120
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = status or MachineError.exit_status
    sys.exit(status)


def _exit_status() -> int:
    try:
        command_line().main(prog_name="ghbench", standalone_mode=False)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return error.exit_code
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "ghbench"
        workflow.error(f"{error.format_message().rstrip('.')} (see `{command} --help`)")
        return error.exit_code
    except click.Abort:
        return 130
    except GhbenchError as error:
        workflow.error(str(error))
        return error.exit_status
    except OSError as error:
        reason = error.strerror or str(error)
        workflow.error(f"{error.filename}: {reason}" if error.filename else reason)
        return MachineError.exit_status
    except Exception as error:
        if os.environ.get("GHBENCH_DEBUG"):
            raise
        workflow.error(
            f"internal error: {error!r}. Please report it, with the traceback that "
            "GHBENCH_DEBUG=1 shows"
        )
        return MachineError.exit_status
    return 0

"""The command line, and the one place where an error becomes a message and an exit status."""

import io
import os
import sys
from collections.abc import Callable, Iterable
from importlib import import_module
from types import ModuleType
from typing import Any, NoReturn

import click

from ghbench import __version__
from ghbench.app.job import Job
from ghbench.cli.declaration import Command, arguments_from_inputs
from ghbench.errors import GhbenchError, MachineError, suggest
from ghbench.github import context, workflow
from ghbench.machine import shelf
from ghbench.programs import RECIPE_VARIABLE

# A command is the COMMAND of the module of its name. A module with COMMANDS instead is a group.
NAMES = ["init", "ci", "env", "run", "merge", "compare", "plot", "record", "publish", "show"]
NAMES += ["import", "history", "request", "outputs", "calibrate", "bisect", "rank", "explain"]
FROM_INPUTS = "--from-action-inputs"


def module_of(name: str) -> ModuleType:
    return import_module(f"ghbench.cli.{'importing' if name == 'import' else name}")


class _Command(click.Command):
    def __init__(self, name: str, command: Command, job: Job):
        self.options = command.options
        positionals = (f"{o.metavar}: {o.help}" for o in self.options if o.positional)
        super().__init__(
            name,
            params=[option.parameter() for option in self.options],
            callback=lambda **values: command.call(job, values),
            help="\n\n".join([command.help, *positionals]),
        )

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if FROM_INPUTS in args:
            args = [*(a for a in args if a != FROM_INPUTS), *arguments_from_inputs(self.options)]
        return super().parse_args(ctx, args)


class _Group(click.Group):
    """A group of commands that imports only the one that is called, to start quickly."""

    def __init__(
        self, name: str, find: Callable[[str], click.Command], names: Iterable[str], **settings: Any
    ):
        super().__init__(name, **settings)
        self._find, self._names = find, list(names)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return self._names

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        if cmd_name not in self._names:
            ctx.fail(f"there is no command '{cmd_name}'. {suggest(cmd_name, self._names)}")
        return self._find(cmd_name)


def command_line(job: Job) -> click.Command:
    def find(name: str) -> click.Command:
        if not (inner := getattr(module := module_of(name), "COMMANDS", None)):
            return _Command(name, module.COMMAND, job)
        return _Group(
            name, lambda word: _Command(word, inner[word], job), inner, help=module.__doc__
        )

    group = _Group(
        "ghbench",
        find,
        NAMES,
        help="Benchmarks on self-hosted GPU runners: measure, merge, judge, plot and publish.",
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    return click.version_option(__version__, prog_name="ghbench")(group)


def main() -> NoReturn:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    job = Job(context.current(), context.server_url(), None, os.environ.get(RECIPE_VARIABLE))
    with workflow.commands_suspended(bool(job.github)):
        status = _exit_status(job)
    try:
        sys.stdout.flush()
    except OSError:  # Python would try again as it exits, and then exit with 120
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = status or MachineError.exit_status
    sys.exit(status)


def _exit_status(job: Job) -> int:
    try:
        with shelf.in_use():
            command_line(job).main(prog_name="ghbench", standalone_mode=False)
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

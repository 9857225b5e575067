"""The commands in one place, and how any of them ends: a result, or one sentence and an exit code."""

import os
import sys
import traceback
from collections.abc import Collection
from importlib import import_module
from typing import Annotated

import typer

from deepthink.app.cli.grouping import Commands
from deepthink.app.cli.terminal import Terminal
from deepthink.app.cli.usage import Group, Row
from deepthink.engine.errors import DeepthinkError, InputError

_INTERRUPTED = 130
_ABOUT = """Deepthink explores the web, answers questions and writes reports.
With no command, it opens its window.

Try: deepthink explore "how animals find their way"
"""

# Each is a module of this package, with a function of its own name or else a group, `commands`.
SECTIONS = {
    "Start here": ("explore", "ask", "research"),
    "What you have read and run": ("journal", "runs", "memory", "read"),
    "Tasks in the browser": ("do", "routine", "schedule", "browser", "secrets", "drive"),
    "Harder thinking": ("think", "notebook", "rank", "mutate", "profiles", "prompts"),
    "Work in your folders": ("build", "flow", "tools", "skills"),
    "For other programs": ("serve", "mcp", "batch", "worker", "quick"),
    "Setting up": ("models", "keys", "doctor"),
}
COMMANDS = tuple(name for names in SECTIONS.values() for name in names)


class _Root(Group):
    @property
    def sections(self) -> dict[str, list[Row]]:
        return {title: [*map(self.row_of, names)] for title, names in SECTIONS.items()}


def application(names: Collection[str] = COMMANDS) -> typer.Typer:
    app = Commands(_ABOUT, _Root)
    app.callback(invoke_without_command=True)(_root)
    for name in names:
        module = import_module(f"{__package__}.{name}")
        if hasattr(module, "commands"):
            app.add_typer(module.commands, name=name)
        else:
            app.command()(getattr(module, name))
    return app


def run(arguments: list[str]) -> int:
    """`--json` and `--debug` may stand anywhere, since they also govern how bad usage is reported."""
    end = arguments.index("--") if "--" in arguments else len(arguments)
    flags = {flag for flag in arguments[:end] if flag in ("--json", "--debug")}
    arguments = [argument for argument in arguments[:end] if argument not in flags] + arguments[end:]
    terminal = Terminal(as_json="--json" in flags)
    if "--debug" in flags:
        os.environ["DEEPTHINK_DEBUG"] = "1"
    # Only the command that is asked for is imported.
    names = [name for name in arguments[:1] if name in COMMANDS] or COMMANDS
    try:
        code = application(names)(arguments, prog_name="deepthink", standalone_mode=False, obj=terminal) or 0
    except typer.Abort:
        code = _INTERRUPTED
    except BrokenPipeError:
        return 1
    except Exception as error:  # noqa: BLE001 - the last place where a traceback can be kept from the user
        if "--debug" in flags:
            traceback.print_exc()
        terminal.fail(failure := _explained(error))
        code = failure.exit_code
    if code == _INTERRUPTED:
        terminal.fail(DeepthinkError("Interrupted before there was a result."))
    return code


def _root(
    context: typer.Context,
    show_version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    if show_version:
        from importlib.metadata import version

        number = version("deepthink-desktop")
        context.obj.result({"version": number}, f"Deepthink {number}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        from deepthink.app.window.launch import open_window

        sys.exit(open_window())


def _explained(error: Exception) -> DeepthinkError:
    if isinstance(error, DeepthinkError):
        return error
    if isinstance(error, typer.TyperException):
        return InputError(f"{' '.join(error.format_message().split()).rstrip('.?')}; see --help.")
    from deepthink.engine import error_log

    return DeepthinkError(error_log.sentence(error, error_log.record(error)))

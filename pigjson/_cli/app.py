"""The command group, and how failures become messages and exit codes."""

import importlib
import signal
import sys
import warnings
from typing import Any

import click

from pigjson._cli.messages import say
from pigjson._cli.terminal import ClosedPipe
from pigjson._errors import PigJsonError, PigJsonWarning, UsageError

# Each command's module is imported when it is asked for, which keeps start-up short.
_COMMANDS = {
    "load": "load",
    "audit": "audit",
    "infer": "infer",
    "translate": "scripts",
    "run": "scripts",
    "diff": "scripts",
    "logdsl": "logdsl",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = getattr(
            importlib.import_module(f"pigjson._cli.{_COMMANDS[cmd_name]}"), cmd_name
        )
        return command

    def invoke(self, ctx: click.Context) -> Any:
        with warnings.catch_warnings():
            warnings.simplefilter("always", PigJsonWarning)
            warnings.showwarning = lambda message, *_, **__: say(f"warning: {message}")
            try:
                return super().invoke(ctx)
            except ClosedPipe:
                ctx.exit(0)
            except (PigJsonError, OSError) as error:
                say(f"error: {error}")
                ctx.exit(2 if isinstance(error, UsageError) else 1)
            except MemoryError:
                pass  # the message has to wait until the traceback has let go of the memory
            say("error: out of memory; give the command more memory, or less data at a time")
            raise click.exceptions.Exit(1)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="pigjson", prog_name="pigjson")
def app() -> None:
    """Read JSON exactly as Apache Pig did, or by name, and see where the two differ."""


def main() -> None:
    # As an exception, termination lets half-written output be removed.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    # glibc keeps freed blocks up to the size of the largest that it has seen freed, if that is under 32 MiB.
    # Otherwise it would return each batch's buffers to the system, only to fault them in for the next.
    bytes(30 * 2**20)
    app(prog_name="pigjson")

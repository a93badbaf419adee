"""The command group, and how failures become messages and exit codes."""

import gc
import importlib
import warnings
from typing import Any

import click

from pigjson._cli.terminal import ClosedPipe
from pigjson._errors import PigJsonError, PigJsonWarning, UsageError
from pigjson._process import prepare_process
from pigjson._writers.stderr import say

# Each command's module is imported when it is asked for, which keeps start-up short.
_COMMANDS = {
    "load": "load",
    "audit": "audit",
    "infer": "infer",
    "init": "init",
    "survey": "signoff",
    "translate": "scripts",
    "run": "scripts",
    "port": "port",
    "verify": "signoff",
    "diff": "signoff",
    "logdsl": "logdsl",
}
#: Marks a call from `main`, as against one inside another program.
_OWN_PROCESS = object()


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

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta["arguments"] = list(args)  # a report says which command made it
        return super().parse_args(ctx, args)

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
    """Move Apache Pig JSON jobs to Python.

    Pig's JsonLoader fills fields by position, not by name. These commands read as it did or by name, show
    which outputs it got wrong, translate scripts, and compare the new outputs with Pig's.
    """
    # The command's modules have been imported by now. They stay, so the exit needn't search them for cycles.
    if click.get_current_context().obj is _OWN_PROCESS:
        gc.freeze()


def main() -> None:
    prepare_process()
    app(prog_name="pigjson", obj=_OWN_PROCESS)

"""Data on stdout. A terminal gets it as text, never as commands."""

import io
import sys
from typing import IO, Any, cast

from pigjson._writers.stdout import write_to_stdout


class ClosedPipe(Exception):
    """Whoever reads stdout has seen enough, as `head` does. A command that only prints is then done."""


class _StandardOutput(io.RawIOBase):
    def writable(self) -> bool:
        return True

    def isatty(self) -> bool:
        return sys.stdout.isatty()

    def write(self, data: Any) -> int:
        if not write_to_stdout(bytes(data)):
            raise ClosedPipe
        return len(data)


def standard_output() -> IO[bytes]:
    """Give stdout as a file that raises ClosedPipe when nobody reads it any more."""
    return cast(IO[bytes], _StandardOutput())


def show(text: str) -> None:
    """Print a report. A closed pipe is ignored, so that the exit code still gives the verdict."""
    write_to_stdout(text.encode(errors="backslashreplace") + b"\n")

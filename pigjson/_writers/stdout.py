"""Standard output. A terminal gets data as text, never as commands."""

import os
import sys
from typing import TextIO

from pigjson._errors import OutputError, printable


def write_to_stdout(data: bytes) -> bool:
    """Write UTF-8 text or, if stdout is no terminal, any bytes. Give False if the pipe has been closed."""
    if sys.stdout.isatty():
        data = printable(data.decode(errors="replace").replace("\r\n", "\n"), keep="\t\n").encode()
    try:
        if hasattr(sys.stdout, "buffer"):
            sys.stdout.flush()  # what `print` has written comes first
            sys.stdout.buffer.write(data)
        else:  # a notebook's stdout takes only text
            sys.stdout.write(data.decode(errors="replace"))
        sys.stdout.flush()
    except OSError as error:
        discard_rest(sys.stdout)
        if isinstance(error, BrokenPipeError):
            return False
        raise OutputError(f"stdout can't be written: {error.strerror}") from error
    return True


def discard_rest(stream: TextIO) -> None:
    """Send what is still written to a broken stream nowhere. Python would complain of it as it exits."""
    with open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), stream.fileno())

"""Output that appears whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO

from pigjson._errors import OutputError


def temporary_beside(path: str) -> str:
    """A hidden name, so that a load of the folder skips it."""
    folder, name = os.path.split(path)
    return os.path.join(folder, f".{name[:100]}.{os.urandom(4).hex()}.tmp")


@contextmanager
def reporting_failure(path: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OutputError(f"{path}: can't be written: {error.strerror or error}") from error


@contextmanager
def replacing(path: str) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` only if the block succeeds."""
    with reporting_failure(path):
        if os.path.exists(path) and not os.path.isfile(path):  # a device or a pipe can't be swapped
            with open(path, "wb") as device:
                yield device
            return
        target = os.path.realpath(path)
        temporary = temporary_beside(target)
        try:
            with open(temporary, "xb") as output:
                with suppress(FileNotFoundError):
                    shutil.copymode(target, temporary)
                yield output
            os.replace(temporary, target)
        finally:
            with suppress(FileNotFoundError):
                os.unlink(temporary)

"""Lets a function read a file that its arguments name, where the job that is running would find it."""

from collections.abc import Callable
from contextvars import ContextVar

from pigjson._sources.files import find_files
from pigjson._sources.filesystems import File

#: The running job's way from a path to its files.
file_finder: ContextVar[Callable[[str], list[File]] | None] = ContextVar("file_finder", default=None)


def contents_of(path: str) -> list[bytes]:
    """Read each file at a path."""
    find = file_finder.get()
    files = find(path) if find else find_files([path])
    return [file.read() for file in files if isinstance(file, File)]

"""Finds the files that a source names."""

from __future__ import annotations

import io
import os
import posixpath
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import IO, TypeAlias, cast

import attrs

from pigjson._errors import InputError, Place, UsageError
from pigjson._sources import globs
from pigjson._sources.filesystems import File, locate, reason_for

# A File is one that pigjson has found already.
OneSource: TypeAlias = str | os.PathLike[str] | IO[bytes] | File
Source: TypeAlias = OneSource | Sequence[OneSource]

# What a killed pigjson leaves of the output that it was writing.
_UNFINISHED_OUTPUT = re.compile(r"\..*\.[0-9a-f]{8}\.tmp")


@attrs.define(eq=False)
class Stream:
    """Standard input or a file object, which can be read once."""

    name: str
    _stream: IO[bytes] | None
    _spent: bool = False

    def size(self) -> None:
        return None

    def open(self) -> AbstractContextManager[IO[bytes]]:
        if self._spent:
            raise InputError(f"{self.name} can be read only once; keep list(rows), or load a path")
        self._spent = True
        return nullcontext(self._stream or sys.stdin.buffer)


#: A pattern that is still to be looked up, a file that has been found, or a stream.
Named: TypeAlias = str | File | Stream


def read_text(path: str, errors: str = "strict") -> str:
    """Read a small file that a person wrote: a schema, a script or rules. It may be at a URL."""
    file = locate(path)
    try:
        with io.TextIOWrapper(file.filesystem.open(file.path), encoding="utf-8-sig", errors=errors) as text:
            return text.read()
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise UsageError("not valid UTF-8; save the file as UTF-8").at(Place(path, line)) from None
    except Exception as error:  # each remote filesystem has errors of its own
        raise UsageError(reason_for(error)).at(Place(path)) from None


def normalized(source: Source | Named | Sequence[Named]) -> list[Named]:
    """List what a source consists of. Nothing is looked up yet."""
    if isinstance(source, File | Stream):
        return [source]
    if isinstance(source, str | os.PathLike):
        return [Stream("<stdin>", None) if source == "-" else os.fsdecode(source)]
    if hasattr(source, "read"):
        if hasattr(source, "encoding"):
            raise UsageError("the file is open as text; open it in binary mode, with 'rb'")
        name = getattr(source, "name", None)
        return [Stream(name if isinstance(name, str) else "<stream>", cast(IO[bytes], source))]
    if isinstance(source, bytes) or not isinstance(source, Sequence) or not source:
        raise UsageError(
            "a source is a path, a list of paths, '-', a binary file or a URL; loads() takes text"
        )
    return [part for item in source for part in normalized(item)]


def find_files(sources: Sequence[Named]) -> list[File | Stream]:
    """List the files and streams to read. A pattern that matches nothing is an error."""
    found: list[File | Stream] = []
    for source in sources:
        if isinstance(source, str):
            found += [file for match in _required_matches(source) for file in files_under(match)]
        else:
            found.append(source)
    return found


def total_size(files: Iterable[File | Stream]) -> int:
    """Add up the bytes of some files. A pipe counts as none."""
    return sum(file.size() or 0 for file in files)


def find_beside(sources: Sequence[Named], name: str) -> File | None:
    """Find the first file of this name in a source's folder."""
    for source in sources:
        if isinstance(source, Stream):
            continue
        matches = _required_matches(source) if isinstance(source, str) else [source]
        for match in matches:
            folder = match.parent if match.entries() is None else match
            if folder.child(name).is_file():
                return folder.child(name)
    return None


def patterns_in(text: str, locate: Callable[[str], File] = locate) -> list[str]:
    """Split a comma list. A file whose name only looks like a list means itself."""
    return [text] if "," in text and locate(text).exists() else globs.split_list(text)


def matches_of(pattern: str, locate: Callable[[str], File] = locate) -> list[File]:
    """List the files and folders that one pattern matches, in the order of their paths."""
    if (literal := locate(pattern)).exists():
        return [literal]
    found = {file.path: file for choice in globs.expand_braces(pattern) for file in _glob(locate(choice))}
    return [
        found[path] for path in sorted(found) if not globs.is_hidden(posixpath.basename(path.rstrip("/")))
    ]


def is_unfinished_output(name: str) -> bool:
    return bool(_UNFINISHED_OUTPUT.fullmatch(name))


def no_match(pattern: str) -> str:
    return f"{pattern or repr(pattern)}: no such file, and nothing matches it"


def _required_matches(text: str) -> list[File]:
    found = []
    for pattern in patterns_in(text):
        if not (matches := matches_of(pattern)):
            raise UsageError(no_match(pattern))
        found += matches
    return found


def _glob(pattern: File) -> list[File]:
    """List what a pattern matches. As in Hadoop, a wildcard leads through hidden folders too."""
    if not globs.is_wild(pattern.path):
        return [pattern] if pattern.exists() else []
    candidates = [File(pattern.filesystem, "/" if pattern.path.startswith("/") else "")]
    parts = [part for part in pattern.path.split("/") if part]
    for part in parts:
        if globs.is_wild(part):
            candidates = [match for folder in candidates for match in _matches_in(folder, part)]
        else:
            candidates = [folder.child(part) for folder in candidates]
    return candidates if globs.is_wild(parts[-1]) else [file for file in candidates if file.exists()]


def _matches_in(folder: File, pattern: str) -> list[File]:
    entries = folder.entries() or ()
    folders = {entry.name for entry in entries if entry.is_folder}
    return [
        attrs.evolve(folder.child(name), is_listed_as_file=name not in folders)
        for name, _ in entries
        if globs.matches(name, pattern) and not is_unfinished_output(name)
    ]


def files_under(match: File) -> Iterator[File]:
    """Yield the file itself, or all the files below a folder that aren't hidden."""
    entries = None if match.is_listed_as_file else match.entries()
    # On an object store a name can be both. Hadoop marks a folder with an empty object of its name.
    if entries is None or (match.is_file() and match.size()):
        yield match
    folders = {entry.name for entry in entries or () if entry.is_folder}
    for name in dict.fromkeys(entry.name for entry in entries or () if not globs.is_hidden(entry.name)):
        child = attrs.evolve(match.child(name), depth=match.depth + 1)
        if name in folders:
            yield from files_under(child)
        else:
            yield child

"""Follows what STOREs write through the file commands, from the paths alone."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Generic, TypeVar

import attrs

from pigjson._jobs.commands import Command, Copy, MakeFolder, Merge, Move, Remove
from pigjson._jobs.paths import Paths, path_parts
from pigjson._sources import globs

T = TypeVar("T")


@attrs.frozen
class Lying(Generic[T]):
    """A place that holds what one STORE wrote."""

    store: T
    #: As the script would spell it. It is a pattern if a command picked files out of the output by one.
    path: str
    #: Whether it is the STORE's whole folder, and not a merged file or some of the files.
    is_whole: bool = True


class Trail(Generic[T]):
    """Is told a script's STOREs and commands in order. Any value may stand for a STORE.

    Args:
        is_folder: Says whether a target was a folder before the script began. By default, none was.
    """

    def __init__(self, paths: Paths, is_folder: Callable[[str], bool] = lambda path: False) -> None:
        #: Where the outputs lie by now.
        self.lying: list[Lying[T]] = []
        self._paths, self._was_folder = paths, is_folder
        self._made: list[str] = []
        self._removed: list[str] = []
        self._parts = cache(lambda path: path_parts(paths.mapped(path)))

    def store(self, path: str, store: T) -> None:
        self.follow(Remove(path))
        self.lying.append(Lying(store, path))

    def read_by(self, load: str) -> list[T]:
        """List the STOREs whose data a LOAD of this path would read now."""
        return [each.store for each in self.lying if self._paths.reaches(load, each.path)]

    def follow(self, command: Command) -> None:
        match command:
            case Remove(path) if path.strip():
                is_removed = self._covered_by(path)
                self.lying = [each for each in self.lying if not is_removed(each.path)]
                self._made = [each for each in self._made if not is_removed(each)]
                self._removed.append(path)
            case MakeFolder(path):
                self._made.append(path)
            case Merge(sources, target):
                stores = [store for source in sources for store in self.read_by(source)]
                self.follow(Remove(target))
                self.lying += [Lying(store, target, is_whole=False) for store in stores]
            case Move(sources, target) | Copy(sources, target):
                choices = [choice for source in sources for choice in globs.expand_braces(source)]
                goes_inside = len(choices) > 1 or self._is_folder(target)
                arrived = [each for source in choices for each in self._carried(source, target, goes_inside)]
                if isinstance(command, Move):
                    for source in sources:
                        self.follow(Remove(source))
                self.lying += arrived

    def _covered_by(self, removed: str) -> Callable[[str], bool]:
        """Give the test of whether a removal takes a path away. Each STORE tries it on all earlier ones."""
        parts = self._parts(removed)
        if "{" in removed or any(map(globs.is_wild, parts)):
            return partial(self._paths.covers, removed)
        return lambda path: self._parts(path)[: len(parts)] == parts and self._paths.covers(removed, path)

    def _carried(self, source: str, target: str, goes_inside: bool) -> Iterator[Lying[T]]:
        pattern = path_parts(self._paths.mapped(source))
        for each in self.lying:
            parts = path_parts(self._paths.mapped(each.path))
            if all(a == b or globs.matches(a, b) for a, b in zip(parts, pattern, strict=False)):
                is_whole = len(pattern) <= len(parts)
                inner = parts[len(pattern) - 1 :] if is_whole else pattern[-1:]
                path = posixpath.join(target, *(inner if goes_inside else inner[1:]))
                yield Lying(each.store, path, is_whole and each.is_whole)

    def _is_folder(self, path: str) -> bool:
        folders = [*self._made, *(each.path for each in self.lying if each.is_whole)]
        if path.endswith("/") or any(self._paths.covers(path, folder) for folder in folders):
            return True
        return not any(self._paths.covers(each, path) for each in self._removed) and self._was_folder(path)

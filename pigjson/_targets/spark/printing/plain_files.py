"""Writes the paths of a plain job's LOADs and STOREs, and its file commands with Hadoop's shell."""

from __future__ import annotations

import posixpath
from functools import cached_property
from typing import assert_never

from pigjson._jobs.commands import Command, Copy, MakeFolder, Merge, Move, Remove, Touch
from pigjson._plan.interfaces import UserCode
from pigjson._plan.nodes import Load
from pigjson._script.planning.actions import FileCommand, Read, Store, paths_of, sources_of, with_markers
from pigjson._script.planning.starting import path_errors
from pigjson._script.syntax.places import Place
from pigjson._sources.filesystems import SUCCESS
from pigjson._sources.globs import matches, split_list
from pigjson._targets.spark.printing.choices import General
from pigjson._targets.spark.printing.columns import Frame
from pigjson._targets.spark.printing.module import SparkPrinter
from pigjson._targets.spark.printing.plain_reading import Reader
from pigjson._targets.spark.printing.plain_writing import Writer
from pigjson._targets.spark.printing.target import Target
from pigjson._targets.text import call, string

_SPARKS_PART = "part-00000-id-c000"


class PlainFiles:
    def __init__(self, module: SparkPrinter) -> None:
        self._module, self._script = module, module.script
        self._paths = self._script.options.paths()
        self._stored: list[str] = []
        self._removed: list[str] = []

    def read(self, action: Read, load: Load, target: Target) -> str:
        path = self._path(with_markers(action.path), target, is_output=False)
        return Reader(self._module, target, load, path).code()

    def write(self, store: Store, frame: Frame, target: Target) -> str:
        storer, filled = store.storer, self._script.text_of(store.path)
        if isinstance(storer, UserCode):
            return target.without("a storer of your own", None).code
        path = self._path(with_markers(store.path), target, is_output=True)
        self._stored.append(filled)
        target.differs(General("Part files are named and cut in Spark's way"))
        overwrites = storer.overwrites or any(
            self._paths.covers(removed, filled) for removed in self._removed
        )
        return Writer(self._module, target, store, path, overwrites).code(frame)

    def _path(self, marked: str, target: Target, is_output: bool) -> str:
        """Write a path with `map_path` and `output_dir` applied. A plain job can't apply them itself."""
        filled = self._script.parameters.filled(marked)
        is_moved = is_output or any(self._paths.reaches(filled, stored) for stored in self._stored)
        move = self._paths.of_output if is_moved else self._paths.mapped
        patterns = [marked] if is_output else split_list(marked)
        written = [move(pattern) for pattern in patterns]
        # A parameter may hold the start of a path that is mapped, or several paths.
        if self._script.parameters.filled(",".join(written)) != ",".join(
            map(move, [filled] if is_output else split_list(filled))
        ):
            written = [move(each) for each in split_list(self._script.parameters.built_in(marked))]
        codes = [target.text.value(each, is_number=False) for each in written]
        return codes[0] if len(codes) == 1 else f"[{', '.join(codes)}]"

    def command(self, action: FileCommand, target: Target) -> str:
        command = self._script.command_of(action)
        if isinstance(command, Remove) and self._is_left_to_a_store(action, command):
            self._removed.append(command.path)
            return "# A later STORE into this path overwrites it."
        if self._script.options.output_dir is not None and not isinstance(command, Remove):
            return target.without("a file command under --output-dir", None).code
        if clash := self._clashes.get(target.text.place):
            return target.without(f"a file command that is not safe ({clash})", None).code
        if picked := self._picked_by_pigs_name(action, command):
            return target.without(
                f"a command on {picked}, since Spark names and cuts its files otherwise", None
            ).code
        if isinstance(command, Remove | Move):
            target.differs("as in Pig, this is done at once, even if a later step fails")
        is_moved_away = self._script.options.output_dir is not None
        words = _shell_words(
            Remove(command.path) if is_moved_away and isinstance(command, Remove) else command
        )
        paths = [self._path(path, target, is_output=True) for path in paths_of(action.command)]
        make_parents = isinstance(command, Move | Copy) and command.make_parents
        return call(
            target.helper("hadoop_fs"),
            "spark",
            *map(string, words),
            *paths,
            make_parents="True" if make_parents else None,
        )

    @cached_property
    def _clashes(self) -> dict[Place | None, str]:
        """What a job of pigjson's would refuse as it starts. A plain job can't check that itself."""
        return {error.place: error.text for error in path_errors(self._script)}

    def _picked_by_pigs_name(self, action: FileCommand, command: Command) -> str | None:
        """Give a path by which a command counts on the files of an earlier STORE being those of Pig.

        Such a command would fail, often just after the old result has been removed.
        """
        is_to_one_file = isinstance(command, Move | Copy) and self._is_removed_before(action, command.target)
        for path in [command.path] if isinstance(command, Remove) else sources_of(command):
            folder, name = posixpath.split(path.rstrip("/"))
            if not any(
                self._paths.covers(folder, each) and self._paths.covers(each, folder) for each in self._stored
            ):
                continue
            if matches(_SPARKS_PART, name):
                if is_to_one_file:
                    return path
            elif name.startswith("part") or (name != SUCCESS and not isinstance(command, Remove)):
                return path
        return None

    def _is_removed_before(self, action: FileCommand, path: str) -> bool:
        """Whether the last command to name a path, before this one, has removed it."""
        earlier = self._script.file_commands[: self._script.file_commands.index(action)]
        naming = [each for each in map(self._script.command_of, earlier) if path in paths_of(each)]
        return bool(naming) and isinstance(naming[-1], Remove)

    def _is_left_to_a_store(self, action: FileCommand, removal: Remove) -> bool:
        """Whether the next thing to happen at a removal's path is a STORE into that very path."""
        if removal != Remove(removal.path):
            return False
        actions = self._script.actions
        for later in actions[actions.index(action) + 1 :]:
            match later:
                case Store() if with_markers(later.path) in paths_of(action.command):
                    return True
                case Store() | Read() if self._paths.reaches(self._script.text_of(later.path), removal.path):
                    return False
                case FileCommand(command) if not isinstance(command, Remove):
                    return False
        return False


def _shell_words(command: Command) -> list[str]:
    """Give the name and the flags that a command has in Hadoop's shell."""
    match command:
        case Remove():
            name, flags = "-rm", {"-r": command.recursive, "-f": not command.must_exist}
        case Move():
            name, flags = "-mv", {}
        case Copy():
            name, flags = "-cp", {"-f": command.overwrite}
        case Merge():
            name, flags = "-getmerge", {"-nl": command.newlines}
        case MakeFolder():
            name, flags = "-mkdir", {"-p": command.parents}
        case Touch():
            name, flags = "-touchz", {}
        case _:
            assert_never(command)
    return [name, *(flag for flag, is_given in flags.items() if is_given)]

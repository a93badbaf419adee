"""A job: its inputs, its outputs, and running them together."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from os import fspath
from types import TracebackType
from typing import Any, Self

import attrs

from pigjson._engine.outputs import Dump, Show
from pigjson._errors import PlanError, UsageError
from pigjson._jobs.catalog import AnyLoader, AnyStorer
from pigjson._jobs.commands import Command
from pigjson._jobs.configuration import Configuration
from pigjson._jobs.paths import Paths
from pigjson._jobs.state import Settings, current_job
from pigjson._plan import nodes
from pigjson._plan.expressions import constant
from pigjson._relations.agenda import Agenda
from pigjson._relations.file_commands import FileCommands, Path
from pigjson._relations.functions import UserFunction, user_code
from pigjson._relations.relation import Relation
from pigjson._schema.parser import as_schema
from pigjson._schema.types import Schema
from pigjson._sources.codecs import BY_ENDING
from pigjson._sources.cores import Jobs, check_jobs
from pigjson._sources.filesystems import File, locate
from pigjson._storages.text import PigStorage
from pigjson._usercode.storages import UserLoader

_UNITS = {"": 1, "K": 2**10, "M": 2**20, "G": 2**30, "T": 2**40}


def parse_memory(memory: int | str) -> int:
    """Give the bytes in a size such as `512MB`."""
    match = re.fullmatch(r"(\d+\.?\d*)\s*([KMGT]?)(?:I?B)?", str(memory).strip().upper())
    if not match or not float(match[1]):
        raise UsageError(f"memory is a size such as 512MB or 2GB, not {memory!r}")
    return max(int(float(match[1]) * _UNITS[match[2]]), 1)


def settings_for(jobs: Jobs | None, memory: int | str | None) -> Settings:
    """Give the settings of the command at work, or else the defaults, with these changes."""
    settings = current_job().settings
    jobs = settings.jobs if jobs is None else jobs
    check_jobs(jobs)
    return attrs.evolve(
        settings, jobs=jobs, memory=settings.memory if memory is None else parse_memory(memory)
    )


def paths_for(
    map_path: Mapping[str, Path] | None,
    output_dir: Path | None,
    overwrite: bool,
    remove_inputs: bool,
    locate: Callable[[str], File] = locate,
) -> Paths:
    """Give the paths of a job with these arguments, and with the flags of the command at work."""
    flags = current_job().settings
    output_dir = flags.output_dir or output_dir
    paths = Paths(
        {old: fspath(new) for old, new in {**(map_path or {}), **flags.map_path}.items()},
        None if output_dir is None else fspath(output_dir),
        locate,
        overwrite=overwrite or flags.overwrite,
        remove_inputs=remove_inputs or flags.remove_inputs,
    )
    if flags.on_paths:
        paths.follow(current_job().paths)
        flags.on_paths(paths)
    return paths


def ending_for(compression: str | None) -> str:
    """Give the ending of the files that a codec writes."""
    if compression and f".{compression}" not in BY_ENDING:
        raise UsageError(f"compression is gz, bz2, deflate, snappy or zst, not {compression!r}")
    return f".{compression}" if compression else ""


class Job(FileCommands):
    """Collects inputs and outputs inside a `with` block, and runs them together when the block ends.

    Each input is read once, and each relation has one value however many steps use it.

    Args:
        map_path: For the start of a path, what to put in its place.
        output_dir: A folder under which every `store` and file command goes. Nothing outside it changes.
        overwrite: Whether a `store` replaces a folder that the job hasn't removed.
        remove_inputs: Whether the job may remove or move a file that it loads.
        jobs: How many processes share the work, or `"auto"` for one on each core. By default, one.
        memory: How much the rows that the job holds may take before they spill to disk, in bytes or as a
            size such as `"512MB"`. By default, 1GB.
        timezone: The zone of times that name none, such as `"Asia/Tokyo"` or `"+08:00"`. By default, UTC.
        jvm_timezone: The zone for DiffDate and SPRINTF, which Pig's setting doesn't reach. By default, the
            same.
        record_delimiter: What ends each record of text or JSON that it loads, in place of a line break.
        max_line_length: Lines that have this many bytes or more, counting their ends, are skipped.
    """

    def __init__(
        self,
        *,
        map_path: Mapping[str, Path] | None = None,
        output_dir: Path | None = None,
        overwrite: bool = False,
        remove_inputs: bool = False,
        jobs: Jobs | None = None,
        memory: int | str | None = None,
        timezone: str | None = None,
        jvm_timezone: str | None = None,
        record_delimiter: str | None = None,
        max_line_length: int | None = None,
    ) -> None:
        self._configuration = Configuration(timezone, jvm_timezone, record_delimiter, max_line_length)
        paths = paths_for(map_path, output_dir, overwrite, remove_inputs)
        self._agenda = Agenda(
            paths, attrs.evolve(settings_for(jobs, memory), configuration=self._configuration)
        )
        self._is_open = False

    def __enter__(self) -> Self:
        self._agenda.actions, self._is_open = [], True
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self._is_open = False
        if kind is None:
            self._agenda.carry_out()

    def load(
        self,
        path: Path,
        loader: AnyLoader | UserFunction | Callable[..., Any] | None = None,
        schema: Schema | str | None = None,
    ) -> Relation:
        """LOAD: give the rows of a file, a folder, a Hadoop glob or a URL.

        Args:
            loader: A JSON loader, a storage, or a function of the path that yields rows. By default,
                PigStorage.
            schema: The AS clause, which renames and casts the loader's fields in order.
        """
        declared = None if schema is None else as_schema(schema).fields
        ours = UserLoader(user_code(loader)) if callable(loader) else loader or PigStorage()
        step = self._agenda.catalog.load(constant(fspath(path)), ours, declared)
        return Relation(attrs.evolve(step, configuration=self._configuration))

    def store(
        self,
        relation: Relation,
        path: Path,
        storer: AnyStorer | UserFunction | Callable[..., Any] | None = None,
        *,
        compression: str | None = None,
    ) -> None:
        """STORE: write a relation to a new folder, which appears whole or not at all.

        Args:
            storer: A storage, or a function of the rows and the path. By default, PigStorage.
            compression: `gz`, `bz2`, `deflate`, `snappy` or `zst`.
        """
        agenda, step = self._open_agenda(), _step_of(relation)
        ours = user_code(storer) if callable(storer) else storer or PigStorage()
        agenda.store(step, fspath(path), ours, ending_for(compression))

    def _add_command(self, command: Command) -> None:
        self._agenda.add_command(command)

    def shell(self, command: str, *, env: Mapping[str, str] | None = None) -> None:
        """sh: finish the outputs and file commands so far, and then run a command. Load again afterwards.

        Args:
            env: Further environment variables. They are the safe way to hand a value to the command.
        """
        self._open_agenda().shell(command, env)

    def dump(self, relation: Relation) -> None:
        """DUMP: print a relation's rows as Pig does."""
        self._open_agenda().actions.append(Dump(_step_of(relation)))

    def show(self, text: str) -> None:
        """Print a line in its turn among the dumps, as DESCRIBE does."""
        self._open_agenda().actions.append(Show(text))

    def _open_agenda(self) -> Agenda:
        if not self._is_open:
            raise UsageError(
                "a job takes its outputs inside `with Job() as job:`, and runs when that block ends"
            )
        return self._agenda


def _step_of(relation: Relation) -> nodes.Step:
    if not isinstance(relation, Relation):
        raise PlanError(
            f"expected a Relation, found {type(relation).__name__}; a grouped one needs agg or collect"
        )
    return relation._step

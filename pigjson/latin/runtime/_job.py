"""A job's dealings with files: LOAD, STORE and rmf."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from itertools import chain
from typing import Any

import attrs

from pigjson._errors import InputError, Problem, ProblemKind, warn
from pigjson._loading.loaders import ElephantBirdLoader, JsonLoader
from pigjson._loading.reporting import OnProblem
from pigjson._schema.parser import parse_schema
from pigjson._schema.types import TupleType
from pigjson._writers.atomic import StagedFolder, reporting_failure
from pigjson._writers.pig_text import with_floats_marked
from pigjson.latin.runtime._relations import Relation
from pigjson.relations import _storages
from pigjson.relations._api.main import arguments_for, parameter_parser
from pigjson.relations._engine.outputs import cleared_for_user
from pigjson.relations._functions.dates import job_start
from pigjson.relations._plan.interfaces import Loader, ReadRequest
from pigjson.relations._storages.base import in_batches
from pigjson.relations._storages.paths import Paths, Source
from pigjson.relations._values.python import as_row
from pigjson.relations._values.warnings import forget_warnings


def CSVExcelStorage(
    delimiter: str = ",", multiline: str = "NO_MULTILINE", line_end: str = "NOCHANGE", header: str = "DEFAULT"
) -> _storages.CSVExcelStorage:
    """Give Piggybank's storage. This keeps the first release's name for its last argument."""
    return _storages.CSVExcelStorage(delimiter, multiline, line_end, header)


class Job:
    """`map_path` points the start of a path elsewhere, and `output_dir` reroots every STORE."""

    def __init__(self, *, map_path: Mapping[str, str] | None = None, output_dir: str | None = None) -> None:
        self._paths = Paths(map_path, output_dir)
        forget_warnings()
        job_start.cache_clear()

    def load(self, path: str, loader: Any, *arguments: str) -> Relation:
        """`loader` is a JSON loader, a storage, or a function of the path and `arguments`."""
        if callable(loader):
            location = self._paths.load_by_user(path).location
            return Relation(lambda: map(as_row, loader(location, *arguments)))
        source = self._paths.load(path)
        if isinstance(loader, JsonLoader | ElephantBirdLoader):
            return Relation(partial(_json_rows, source, loader, _Problems()))
        return Relation(partial(_text_rows, source, loader))

    def remove(self, path: str) -> None:
        """rmf. It lets a later STORE replace the path, so old output goes only once the new is whole."""
        self._paths.remove(path)

    def store(
        self, rows: Iterable[Any], path: str, storer: Any, *arguments: str, schema: str | None = None
    ) -> None:
        """`storer` is a storage, or a function of the rows, the path and `arguments`."""
        if callable(storer):
            storer(iter(rows), cleared_for_user(self._paths.store_by_user(path).location), *arguments)
            return
        fields = parse_schema(schema).fields if schema else None
        folder = StagedFolder(path, self._paths.store(path).location)
        try:
            with reporting_failure(folder.location), storer.writing(folder, fields) as write:
                for batch in map(storer.encoder(fields), in_batches(rows)):
                    write(batch)
            folder.commit()
        finally:
            folder.discard()


@attrs.define
class _Problems:
    """Reports each problem of one LOAD once, however many passes read it."""

    reported: int = 0
    warned: set[tuple[ProblemKind, str]] = attrs.Factory(set)

    def for_a_pass(self) -> OnProblem:
        seen = 0

        def report(problem: Problem) -> None:
            nonlocal seen
            if problem.kind is ProblemKind.UNFINISHED:
                raise InputError(str(problem))
            seen += 1
            if seen > self.reported:
                self.reported = seen
                self._warn(problem)

        return report

    def _warn(self, problem: Problem) -> None:
        if (problem.kind, problem.path) not in self.warned:
            self.warned.add((problem.kind, problem.path))
            warn(str(problem))


def _json_rows(source: Source, loader: JsonLoader | ElephantBirdLoader, problems: _Problems) -> Iterable[Any]:
    if not (files := source.files()):
        return ()
    rows = attrs.evolve(loader, on_problem=loader.on_problem or problems.for_a_pass()).load(files)
    return with_floats_marked(rows, TupleType(rows._value_fields))


def _text_rows(source: Source, storage: Loader) -> Iterator[Any]:
    return chain.from_iterable(storage.read(ReadRequest(source.files(), source.location, None)))


def run_main(main: Callable[..., object]) -> None:
    """Call `main` with the command line's `-p NAME=VALUE`."""
    parser = parameter_parser(main)
    main(**arguments_for(main, parser, parser.parse_args().param))

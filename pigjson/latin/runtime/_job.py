"""A job's dealings with files: LOAD, STORE and rmf."""

from __future__ import annotations

import argparse
import inspect
import os
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextvars import ContextVar
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import attrs

from pigjson._errors import InputError, Problem, ProblemKind, warn
from pigjson._loading.loaders import ElephantBirdLoader, JsonLoader
from pigjson._loading.reporting import OnProblem
from pigjson._schema.parser import parse_schema
from pigjson._schema.stored import write_stored_schema
from pigjson._schema.types import Schema, TupleType
from pigjson._sources.filesystems import is_url
from pigjson._sources.inputs import Input
from pigjson._writers.atomic import reporting_failure, temporary_beside
from pigjson._writers.pig_text import with_floats_marked
from pigjson.latin.runtime._date_functions import CurrentTime
from pigjson.latin.runtime._hooks import as_row
from pigjson.latin.runtime._paths import Paths, Source
from pigjson.latin.runtime._relations import Relation
from pigjson.latin.runtime._storages import header_of
from pigjson.latin.runtime._values import JobError, warned

#: Where `pigjson run` wants problems to go, instead of to warnings.
problem_sink: ContextVar[OnProblem | None] = ContextVar("problem_sink", default=None)


class Job:
    """`map_path` points the start of a path elsewhere, and `output_dir` reroots every STORE."""

    def __init__(self, *, map_path: Mapping[str, str] | None = None, output_dir: str | None = None) -> None:
        self._paths = Paths(map_path, output_dir)
        warned.clear()
        CurrentTime.cache_clear()

    def load(self, path: str, loader: Any, *arguments: str) -> Relation:
        """`loader` is a JSON loader, a storage, or a function of the path and `arguments`."""
        if callable(loader):
            location, _ = self._paths.load_by_user(path)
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
        location = (self._paths.store_by_user if callable(storer) else self._paths.store)(path).location
        if is_url(location):
            if not callable(storer):
                raise JobError(f"{location}: output goes to local folders; use --output-dir or --map-path")
            storer(iter(rows), location, *arguments)
            return
        target = Path(os.path.abspath(location))
        if callable(storer):
            _delete(target)
            target.parent.mkdir(parents=True, exist_ok=True)
            storer(iter(rows), str(target), *arguments)
            return
        parsed = parse_schema(schema) if schema else None
        with reporting_failure(str(target)):
            target.parent.mkdir(parents=True, exist_ok=True)
            folder = Path(temporary_beside(str(target)))
            try:
                folder.mkdir()
                with open(folder / "part-m-00000", "wb") as part:
                    part.writelines(line + b"\n" for line in storer.write(rows, parsed))
                for name, content in side_files(storer, parsed).items():
                    (folder / name).write_bytes(content)
                _delete(target)
                folder.rename(target)
            finally:
                _delete(folder)


def side_files(storer: Any, schema: Schema | None) -> dict[str, bytes]:
    if not (schema and storer.stores_schema):
        return {"_SUCCESS": b""}
    header = header_of(schema, storer.delimiter) + b"\n"
    return {".pig_schema": write_stored_schema(schema), ".pig_header": header, "_SUCCESS": b""}


def _delete(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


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
                (problem_sink.get() or self._warn)(problem)

        return report

    def _warn(self, problem: Problem) -> None:
        if (problem.kind, problem.path) not in self.warned:
            self.warned.add((problem.kind, problem.path))
            warn(str(problem))


def _json_rows(source: Source, loader: JsonLoader | ElephantBirdLoader, problems: _Problems) -> Iterable[Any]:
    if not (files := source.files()):
        return ()
    rows = attrs.evolve(loader, on_problem=loader.on_problem or problems.for_a_pass()).load(files)  # type: ignore[arg-type]
    return with_floats_marked(rows, TupleType(rows._value_fields))


def _text_rows(source: Source, storage: Any) -> Iterator[Any]:
    for file in source.files():
        input = Input(file, layout="lines", like_pig=True)
        yield from storage.read(file.name, chain.from_iterable(map(_lines, input.file_blocks(file))))


def _lines(block: Any) -> list[bytes]:
    if block.fault:
        raise InputError(f"{block.source}:{block.lines[0]}: {block.fault.message}")
    return [record.removesuffix(b"\n") for record in block.records]


def run_main(main: Callable[..., object]) -> None:
    """Calls `main` with the command line's `-p NAME=VALUE`."""
    parameters = inspect.signature(main).parameters
    parser = argparse.ArgumentParser(description=main.__doc__)
    parser.add_argument(
        "-p",
        "--param",
        "-param",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help=", ".join(parameters),
    )
    values = {}
    try:
        for name, _, text in (pair.partition("=") for pair in parser.parse_args().param):
            name += "_" * (f"{name}_" in parameters)  # a name that Python has another use for
            values[name] = parameters[name].annotation(text) if name in parameters else text
        inspect.signature(main).bind(**values)
    except (TypeError, ValueError) as error:
        parser.error(str(error))
    main(**values)

"""The loaders."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any, Literal

import attrs

from pigjson._decoding import elephant_bird
from pigjson._decoding.base import Decoder, UnplacedProblem, as_bytes
from pigjson._decoding.bindings import check_keys
from pigjson._decoding.checks import MAX_RECORD_BYTES
from pigjson._errors import ProblemKind, SchemaError, UsageError
from pigjson._loading.reading import Reading, decode_block, runs_of
from pigjson._loading.recipe import Recipe
from pigjson._loading.reporting import OnProblem, Reporter
from pigjson._loading.rows import Rows
from pigjson._schema.parser import as_schema
from pigjson._schema.row import Row
from pigjson._schema.stored import read_stored_schema
from pigjson._schema.types import Schema
from pigjson._sources.blocks import too_long
from pigjson._sources.compression import CHUNK_BYTES
from pigjson._sources.cores import Jobs, check_jobs
from pigjson._sources.files import Source, find_beside
from pigjson._sources.inputs import Input
from pigjson._sources.layout import Layout

_TEXT = "<text>"


class Loader:
    """What the loaders share. A subclass has `strict` and `on_problem`, and makes the recipe."""

    strict: bool
    on_problem: OnProblem | None

    def _recipe(self, input: Input | None = None) -> Recipe:
        raise NotImplementedError

    @property
    def _is_named(self) -> bool:
        return False

    @cached_property
    def _decoder(self) -> Decoder:
        return self._recipe().decoder

    @cached_property
    def _reporter(self) -> Reporter:
        """One for all calls of `parse` and `loads`, so that a loop over them warns once."""
        return Reporter(self.strict, self.on_problem)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}

    def parse(self, line: str | bytes) -> Row | None:
        """Give the row for one JSON object.

        Anything else is a problem and, unless in positional mode, None.
        """
        record = as_bytes(line)
        if len(record) > MAX_RECORD_BYTES:
            batch = decode_block(self._decoder, too_long(_TEXT, record, 1, MAX_RECORD_BYTES))
            return next((row for run in runs_of(batch, self._reporter) for row in run), None)
        if self._is_named and (first := record.lstrip()[:1]) in b"[":
            found = "an array, which loads() takes" if first else "nothing"
            self._reporter.report(
                _TEXT,
                1,
                record,
                [UnplacedProblem(ProblemKind.NOT_A_RECORD, "", f"expected an object, found {found}")],
            )
            return None
        rows, problems = self._decoder.decode(record)
        if problems:
            self._reporter.report(_TEXT, 1, record, problems)
        return rows[0] if rows else None

    def loads(self, text: str | bytes) -> list[Row]:
        """Give the rows that a file, or a table's cell, with this content gives."""
        content, input = as_bytes(text), Input(_TEXT, like_pig=not self._is_named)
        chunks = (content[start : start + CHUNK_BYTES] for start in range(0, len(content), CHUNK_BYTES))
        batches = (
            decode_block(self._decoder, block) for block in input.split(_TEXT, input.as_text(_TEXT, chunks))
        )
        return [row for batch in batches for run in runs_of(batch, self._reporter) for row in run]

    def load(
        self,
        source: Source,
        *,
        root: str | None = None,
        layout: Layout | None = None,
        column: int | None = None,
        encoding: str = "utf-8",
        jobs: Jobs = 1,
        max_record_bytes: int = MAX_RECORD_BYTES,
        on_read: Callable[[int], object] | None = None,
    ) -> Rows:
        """Give lazy rows from a Hadoop-style path, a list of them, `-`, a binary file or an fsspec URL.

        Args:
            root: The dotted path of the array of records inside a document.
            layout: `lines` or `document`, where the start of the file shouldn't decide.
            column: Read the JSON from this tab-separated column, from 1, and carry the others in front.
            encoding: The text's encoding.
            jobs: How many processes decode, or `"auto"` for one on each core, if the input is large.
            max_record_bytes: A longer record is refused, as a problem.
            on_read: Is told the size in bytes of each piece that is read, as for a progress bar.
        """
        check_jobs(jobs)
        if column is not None and (column < 1 or root or layout == "document"):
            raise UsageError("column counts from 1, and goes with neither root nor layout='document'")
        if not self._is_named and (root or layout == "document"):
            raise UsageError("Pig reads line by line; a document, or a root inside one, needs named mode")
        layout = "lines" if column else layout
        input = Input(source, root, layout, encoding, max_record_bytes, like_pig=not self._is_named)
        return Rows(Reading(self._recipe(input), input, column, jobs, self.strict, self.on_problem, on_read))


@attrs.frozen(slots=False, init=False, eq=False)
class JsonLoader(Loader):
    """Reads JSON by a Pig schema.

    Args:
        schema: A Schema or its text. Without one, `load` reads the folder's `.pig_schema`.
        mode: `named` binds members by name. `positional` reads exactly as Pig does, and flags the damage.
        strict: Raise the first problem.
        keys: The member that a field means, by the field's dotted path, where the names differ.
        unquote: Decode once more a string that is itself a JSON string literal. Named mode only.
        on_problem: Receives every Problem. By default each kind and path warns once.
    """

    schema: Schema | None
    mode: Literal["named", "positional"]
    strict: bool
    keys: Mapping[str, str]
    unquote: bool
    on_problem: OnProblem | None

    def __init__(
        self,
        schema: Schema | str | None = None,
        *,
        mode: Literal["named", "positional"] = "named",
        strict: bool = False,
        keys: Mapping[str, str] | None = None,
        unquote: bool = False,
        on_problem: OnProblem | None = None,
    ) -> None:
        if mode not in ("named", "positional"):
            raise UsageError(f"mode is 'named' or 'positional', not {mode!r}")
        if unquote and mode == "positional":
            raise UsageError("unquote needs named mode: positional mode reads exactly as Pig does")
        parsed = None if schema is None else as_schema(schema)
        self.__attrs_init__(parsed, mode, strict, dict(keys or {}), unquote, on_problem)
        if parsed:
            self._recipe()

    @property
    def _is_named(self) -> bool:
        return self.mode == "named"

    def _recipe(self, input: Input | None = None) -> Recipe:
        schema = schema_for(self.schema, input)
        check_keys(schema, self.keys)
        recipe = Recipe(schema, self.mode, tuple(self.keys.items()), self.unquote)
        _ = recipe.decoder  # refuses a schema that this mode can't use
        return recipe


@attrs.frozen(slots=False, eq=False)
class ElephantBirdLoader(Loader):
    """Elephant Bird's JsonLoader. A row is one map, `json`; a line that it drops is a problem.

    Args:
        nested: As `-nestedLoad`: objects stay maps and arrays become bags. Otherwise both are JSON text.
        strict: Raise the first problem.
        on_problem: Receives every Problem. By default each kind warns once.
    """

    nested: bool = False
    strict: bool = attrs.field(default=False, kw_only=True)
    on_problem: OnProblem | None = attrs.field(default=None, kw_only=True)

    @property
    def schema(self) -> Schema:
        """The schema of every row, which is `json:map[]`."""
        return elephant_bird.SCHEMA

    def _recipe(self, input: Input | None = None) -> Recipe:
        return Recipe(self.schema, "elephant_bird_nested" if self.nested else "elephant_bird")


def schema_for(given: Schema | str | None, input: Input | None) -> Schema:
    """Give the given schema, or else the one that Pig stored with the input."""
    if given is not None:
        return as_schema(given)
    if not (file := find_beside(input.sources, ".pig_schema") if input else None):
        raise SchemaError("no schema: give one, or load a folder that has a .pig_schema")
    return read_stored_schema(file.read(), file.name)

"""The JSON loaders as inputs of a job, and JsonStorage."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import zip_longest
from typing import Any

import attrs

from pigjson._decoding.wanted import Wanted
from pigjson._errors import PlanError
from pigjson._jobs.state import line_rules
from pigjson._loading.loaders import ElephantBirdLoader, JsonLoader
from pigjson._loading.reading import Reading
from pigjson._loading.recipe import Recipe
from pigjson._plan.interfaces import Loader, ReadRequest, SchemaUnavailable, StoredFiles
from pigjson._plan.nodes import Usage
from pigjson._plan.types import UNTYPED, Fields, declared_fields, fields_in, nameless
from pigjson._schema.types import (
    BagType,
    Field,
    MapType,
    Scalar,
    Schema,
    TupleType,
    Type,
    walk,
    with_names,
    with_text_maps,
)
from pigjson._sources.inputs import Input
from pigjson._storages.base import BUILTIN, conformer, stored_schema_of
from pigjson._storages.text import LineStorer
from pigjson._values.rows import Bag, names_in
from pigjson._writers.json_storage import json_encoder, json_texts
from pigjson._writers.pig_text import with_floats_marked

JSON_LOADER = f"{BUILTIN}.JsonLoader"
ELEPHANT_BIRD = "com.twitter.elephantbird.pig.load.JsonLoader"


@attrs.frozen(slots=False, eq=False)
class JsonInput(Loader):
    """Makes one of the JSON loaders, which stand by themselves, into an input of a job."""

    skips_unneeded = True

    loader: JsonLoader | ElephantBirdLoader

    @classmethod
    def of(cls, loader: JsonLoader | ElephantBirdLoader, input: StoredFiles) -> JsonInput:
        """A JsonLoader without a schema gets the one that is stored with its input."""
        if loader.schema is not None:
            return cls(loader)
        if not (stored := stored_schema_of(input)):
            raise SchemaUnavailable(f"JsonLoader needs a schema, and there is no .pig_schema in {input.path}")
        return cls(attrs.evolve(loader, schema=Schema(stored)))

    @property
    def own_fields(self) -> tuple[Field, ...]:
        return self.loader.schema.fields if self.loader.schema else ()

    @property
    def may_stray(self) -> bool:
        """Whether it gives values that aren't what their type says.

        Pig's loader leaves the values of a typed map as text, and Elephant Bird's nests maps in its own.
        """
        if isinstance(self.loader, ElephantBirdLoader):
            return self.loader.nested
        maps = [field.type for _, field in walk(self.own_fields) if isinstance(field.type, MapType)]
        is_typed = any(each.value not in (None, UNTYPED, Scalar.CHARARRAY) for each in maps)
        return is_typed and self.loader.mode == "positional"

    def fields(self, input: StoredFiles, declared: Fields) -> Fields:
        if isinstance(self.loader, ElephantBirdLoader):  # it tells Pig no schema, so any AS will do
            return declared or self.own_fields
        return declared_fields(declared, self.own_fields) if declared else self.own_fields

    def loaded_fields(self, fields: Fields) -> Fields:
        return self.own_fields

    def read(self, request: ReadRequest) -> Iterator[Any]:
        if not request.files:
            return iter(())
        recipe = self.recipe(request.fields, request.needed)
        finish = self.finisher(request.fields)
        reading = Reading(
            recipe,
            Input(request.files, like_pig=recipe.method != "named", in_job=True, line_rules=line_rules()),
            column=None,
            jobs=request.jobs,
            strict=self.loader.strict,
            on_problem=None if self.loader.strict else self.loader.on_problem or request.on_problem,
            on_read=request.on_read,
            must_finish=True,
            pool=request.pool,
        )
        return reading.outputs([finish, request.then], [])

    def recipe(self, fields: Fields, needed: Usage) -> Recipe:
        """Say how to decode, given what the job needs of each row."""
        recipe = self.loader._recipe()
        if fields is None or nameless(TupleType(fields)) != nameless(TupleType(self.own_fields)):
            return recipe  # a cast looks at all of a value
        return attrs.evolve(recipe, wanted=Wanted.without_names(needed))

    def finisher(self, fields: Fields) -> Callable[[Any], Bag]:
        """Give the function from a batch of the loader's rows to rows with these fields."""
        row_type = TupleType(self.loader._recipe().value_schema.fields)
        conform = conformer(self.own_fields, fields)
        return lambda rows: conform(list(with_floats_marked(rows, row_type)))


@attrs.frozen(slots=False)
class JsonStorage(LineStorer):
    """Writes a line of JSON for each row, and a `.pig_schema`."""

    class_names = (f"{BUILTIN}.JsonStorage",)
    compresses_by_path = False

    def check(self, fields: Fields) -> None:
        for path, field in walk(fields or ()):
            if isinstance(field.type, TupleType | BagType) and not field.type.fields:
                raise PlanError(f"JsonStorage needs the fields of {path}; give it a schema")

    def stored_fields(self, fields: Fields) -> Fields:
        return fields

    def encoder(self, fields: Fields) -> Callable[[Bag], bytes]:
        row_type = TupleType(with_text_maps(fields)) if fields else None

        def encode(rows: Bag) -> bytes:
            lines = json_texts(row_type, rows) if row_type else map(_encode_by_its_names, rows)
            return "\n".join([*lines, ""]).encode()

        return encode


def _encode_by_its_names(row: object) -> str:
    """Write a row from a loader of the user's, which has no schema."""
    return json_encoder(type_of(row))(row)


def type_of(value: object) -> Type:
    """Work out a type from a value."""
    if isinstance(value, tuple):
        return TupleType(with_names(zip_longest(names_in(value)[: len(value)], map(type_of, value))))
    if isinstance(value, list):
        return BagType(fields_in(type_of(value[0])) if value else ())
    kinds: dict[type, Type] = {dict: MapType(), bool: Scalar.BOOLEAN, int: Scalar.LONG, float: Scalar.DOUBLE}
    return kinds.get(type(value), Scalar.CHARARRAY)

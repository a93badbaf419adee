"""Schema text to a Schema."""

import copyreg
from functools import lru_cache

from pigjson._errors import SchemaError
from pigjson._schema.building import Mistake
from pigjson._schema.grammar import read_schema
from pigjson._schema.types import Schema


def parse_schema(text: str) -> Schema:
    """Parse a schema as Pig's `JsonLoader` takes it, or raise `SchemaError`."""
    if not isinstance(text, str):
        raise SchemaError(f"a schema is a string such as 'id:int, name:chararray', not {type(text).__name__}")
    return _parse(text)


# A pickled schema holds its text and the parser's public name, so that it outlives our classes and modules.
parse_schema.__module__ = "pigjson"
copyreg.pickle(Schema, lambda schema: (parse_schema, (str(schema),)))


def as_schema(schema: Schema | str) -> Schema:
    return schema if isinstance(schema, Schema) else parse_schema(schema)


@lru_cache(maxsize=128)
def _parse(text: str) -> Schema:
    try:
        return read_schema(text)
    except Mistake as mistake:
        raise SchemaError._at(text, mistake.offset, mistake.message, mistake.hint) from None

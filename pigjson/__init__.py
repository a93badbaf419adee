"""Read JSON exactly as Apache Pig did, or by name, and see where the two differ."""

import importlib
from typing import TYPE_CHECKING

from pigjson._decoding.elephant_bird import json_string_to_map
from pigjson._errors import (
    FieldOrderError,
    PigJsonError,
    PigJsonWarning,
    Problem,
    ProblemKind,
    RecordError,
    SchemaError,
)
from pigjson._loading.loaders import ElephantBirdLoader, JsonLoader
from pigjson._loading.rows import Rows
from pigjson._schema.parser import parse_schema
from pigjson._schema.row import Row
from pigjson._schema.types import Schema

# No job needs these, so each is imported when it is first asked for.
_IMPORTED_LATER = {"Report": "_auditing.run", "audit": "_auditing.run", "infer_schema": "_inference.infer"}

if TYPE_CHECKING:
    from pigjson._auditing.run import Report, audit
    from pigjson._inference.infer import infer_schema
else:

    def __getattr__(name: str) -> object:
        if name not in _IMPORTED_LATER:
            raise AttributeError(f"module 'pigjson' has no attribute {name!r}")
        return getattr(importlib.import_module(f"pigjson.{_IMPORTED_LATER[name]}"), name)

    def __dir__() -> list[str]:
        return [*globals(), *_IMPORTED_LATER]


__all__ = [
    "ElephantBirdLoader",
    "FieldOrderError",
    "JsonLoader",
    "PigJsonError",
    "PigJsonWarning",
    "Problem",
    "ProblemKind",
    "RecordError",
    "Report",
    "Row",
    "Rows",
    "Schema",
    "SchemaError",
    "audit",
    "infer_schema",
    "json_string_to_map",
    "parse_schema",
]

"""Writes the loaders and storers of a translation."""

from __future__ import annotations

from functools import partial
from typing import Any

import attrs

from pigjson._loading.loaders import ElephantBirdLoader
from pigjson._plan.interfaces import Loader, Storer
from pigjson._plan.nodes import Load
from pigjson._plan.types import UNTYPED, Fields
from pigjson._schema.building import KEYWORDS
from pigjson._schema.types import Field, Scalar, Type, is_pig_name
from pigjson._script.syntax.parameters import ArgumentText, has_parameters
from pigjson._storages.avro import AnyAvroStorage
from pigjson._storages.json import JsonInput
from pigjson._storages.sequence import SequenceFileStorage
from pigjson._storages.tables import HCatLoader
from pigjson._targets.formatting import Line
from pigjson._targets.function import Declaration, FunctionText, named
from pigjson._targets.module import ModulePrinter
from pigjson._targets.package import PACKAGE
from pigjson._targets.text import call, literal, long_string, string

# Without a type after it, one of these would not be read as a name.
_WORDS = {*KEYWORDS, *Scalar, "tuple", "bag", "map"}


def schema_code(fields: Fields) -> str | None:
    return long_string(", ".join(map(_field_text, fields))) if fields else None


def type_code(type_: Type) -> str:
    return long_string(_parsable(str(type_)))


def _parsable(text: str) -> str:
    """A bag of which Pig knows nothing has an empty alias, which no schema can spell."""
    return text.replace("{``:", "{")


def _field_text(field: Field) -> str:
    is_only_a_name = field.type is UNTYPED and is_pig_name(field.name) and field.name.lower() not in _WORDS
    return field.name if field.named and is_only_a_name else _parsable(str(field))


def declare_loaders(module: ModulePrinter) -> dict[Load, Declaration]:
    """Make a constant of each built-in loader that no parameter changes. Those that are alike share one."""
    names: dict[str, str] = {}
    declared: dict[Load, Declaration] = {}
    for load in module.outline.steps:
        if not isinstance(load, Load) or load.loader.is_users or isinstance(load.loader, HCatLoader):
            continue
        if not isinstance(load.loader, JsonInput) and has_parameters(_arguments_of(load.loader)):
            declared[load] = partial(storage_code, module, load.loader, declared=load.declared)
            continue
        if (code := _loader_code(module, load)) not in names:
            names[code] = module.constant_name(module.alias(load))
            module.constants.append(Line(f"{names[code]} = {code}", load.origin.place))
        declared[load] = named(names[code])
    return declared


def _loader_code(module: ModulePrinter, load: Load) -> str:
    if not isinstance(load.loader, JsonInput):
        arguments = _with_schema_file(module, load.loader) or list(map(literal, _arguments_of(load.loader)))
        return _storage_call(load.loader, arguments, load.declared)
    loader = load.loader.loader
    if isinstance(loader, ElephantBirdLoader):
        return call("ElephantBirdLoader", nested="True" if loader.nested else None)
    keys = literal(loader.keys) if loader.keys else None
    return call("JsonLoader", long_string(str(loader.schema)), mode=literal(loader.mode), keys=keys)


def renaming_code(load: Load) -> str | None:
    """Write the AS clause of a LOAD whose loader doesn't take that itself."""
    is_needed = load.loader.is_users or (
        isinstance(load.loader, JsonInput) and load.fields != load.loader.own_fields
    )
    return schema_code(load.declared) if is_needed else None


def storage_code(
    module: ModulePrinter, storage: Loader | Storer, text: FunctionText, declared: Fields = None
) -> str:
    arguments = _with_schema_file(module, storage) or [
        text.value(each.marked, is_number=False) if isinstance(each, ArgumentText) else literal(each)
        for each in _arguments_of(storage)
    ]
    return _storage_call(storage, arguments, declared)


def _with_schema_file(module: ModulePrinter, storage: Loader | Storer) -> list[str] | None:
    """In a package, write the arguments of an AvroStorage that is given a schema, which becomes a file.

    A given schema leaves most options nothing to do. One that a parameter chooses stays as it is.
    """
    if not (module.package and isinstance(storage, AnyAvroStorage)) or has_parameters(_arguments_of(storage)):
        return None
    if storage.follows_a_data_file or (schema := storage.given_schema()) is None:
        return None
    text = f'({PACKAGE} / {string(module.package.schema_file(schema))}).read_text(encoding="utf-8")'
    if not storage.is_piggybank:
        return [text]
    return ['"no_schema_check"', '"schema"', text] if storage.drops_extra_values else ['"schema"', text]


def _storage_call(storage: Loader | Storer, arguments: list[str], declared: Fields) -> str:
    level = storage.deflate_level if isinstance(storage, AnyAvroStorage) else None
    kind = storage.compression_type if isinstance(storage, SequenceFileStorage) else "RECORD"
    return call(
        type(storage).__name__,
        *arguments,
        schema=schema_code(declared),
        deflate_level=None if level is None else str(level),
        compression_type=None if kind == "RECORD" else string(kind),
    )


def _arguments_of(storage: Loader | Storer) -> list[Any]:
    """List a storage's arguments, up to the last that isn't sure to be a default."""
    class_ = type(storage)
    assert attrs.has(class_)
    given = [(getattr(storage, each.name), each.default) for each in attrs.fields(class_) if not each.kw_only]
    while given and given[-1][0] == given[-1][1] and not has_parameters([given[-1][0]]):
        given.pop()
    arguments: list[Any] = []
    for value, _ in given:
        arguments += value if isinstance(value, tuple) else [value]
    return arguments

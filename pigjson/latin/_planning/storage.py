"""Resolves LOAD and STORE."""

from __future__ import annotations

import posixpath
from collections.abc import Callable
from typing import Any

from pigjson._errors import PigJsonError, SchemaError
from pigjson._loading.loaders import JsonLoader, schema_for
from pigjson._schema.parser import parse_schema
from pigjson._schema.types import BagType, Schema, TupleType, walk
from pigjson._sources.globs import split_list
from pigjson._sources.inputs import Input
from pigjson.latin import runtime
from pigjson.latin._planning import plan
from pigjson.latin._planning.context import Context
from pigjson.latin._planning.hooks import Function
from pigjson.latin._planning.plan import Fields, Relation, Storage, Template
from pigjson.latin._planning.typing import (
    UNTYPED,
    Mismatch,
    declared_fields,
    make_fields,
    origin_of,
    plain,
    prefixed,
    traced,
)
from pigjson.latin._syntax.parser import Node, offset_of, schema_of, summary_of
from pigjson.latin._syntax.text import Refusal
from pigjson.latin.runtime._values import short_names

_DEFAULT = Function("PigStorage", "PigStorage")
_CLASSES = {
    "com.twitter.elephantbird.pig.load.JsonLoader": "ElephantBirdLoader",
    "org.apache.pig.piggybank.storage.CSVExcelStorage": "CSVExcelStorage",
    **{
        package + name: name
        for package in ("", "org.apache.pig.builtin.")
        for name in ("JsonLoader", "JsonStorage", "PigStorage", "TextLoader")
    },
}


def _builtin(function: Function, context: Context) -> str | None:
    return None if context.hooks.replaces(function.name) else _CLASSES.get(function.class_name)


def _checked(make: Callable[..., Any], arguments: tuple[Any, ...], offset: int, **options: Any) -> Any:
    """The runtime's own checks, made now."""
    try:
        return make(*arguments, **options)
    except SchemaError as error:
        raise Refusal(offset, summary_of(error)) from None
    except PigJsonError as error:
        raise Refusal(offset, str(error)) from None
    except TypeError:
        raise Refusal(offset, f"{make.__name__} doesn't take {len(arguments)} arguments") from None


def resolve_load(node: Node, context: Context, alias: str) -> Relation:
    path_token, using, schema = node.children
    place = context.statement.place(offset_of(node))
    # A LOAD in a macro has the same place each time that the macro is called.
    while place in context.plan.sites:
        place = place._replace(column=place.column + 1)
    site = context.plan.sites[place] = plan.LoadSite(place, alias)
    path, offset = context.template(path_token), offset_of(using or node)
    function = context.function(using) if using else _DEFAULT
    declared = schema_of(schema, context.plan.parameters) or None if schema else None
    fields: Fields = None
    loader: Storage | plan.Hook
    match _builtin(function, context):
        case "JsonLoader":
            loader, fields = _json_loader(function, path, context, alias, offset)
            fields = traced(fields, place)
        case "ElephantBirdLoader":
            setting = context.settings.get("elephantbird.jsonloader.nestedLoad", "")
            is_nested = "-nestedLoad" in "".join(function.arguments) or setting.lower() == "true"
            loader = Storage("ElephantBirdLoader", options={"nested": True} if is_nested else {})
        case "PigStorage" | "TextLoader" | "CSVExcelStorage" as name:
            storage, loader = (
                _checked(getattr(runtime, name), function.arguments, offset),
                Storage(name, function.arguments),
            )
            if name == "PigStorage" and "-noschema" not in storage.options and not declared:
                declared = _stored_fields(path, context)
                if declared and storage.is_tagged:
                    declared = make_fields([("INPUT_FILE_NAME", UNTYPED, None), *prefixed(None, declared)])
        case _:
            loader = context.hook(function, "loader", offset)
            declared = declared or (
                getattr(loader.returns.type, "fields", (loader.returns,)) if loader.returns else None
            )
    site.load = load = plan.Load(fields, path, loader)
    if fields and declared:
        for new, old in zip(declared, fields, strict=False):
            if new.name != old.name:
                context.note_read_by_position(origin_of(old), offset_of(schema), f"through AS {new.name}")
        try:
            declared = declared_fields(declared, fields)
        except Mismatch as mismatch:
            raise Refusal(offset_of(schema), str(mismatch)) from None
    if fields and any(short_names([field]) != (field.name,) for _, field in walk(fields)):
        declared = declared or fields
    return plan.Conform(declared, load) if declared else load


def _json_loader(
    function: Function, path: Template, context: Context, alias: str, offset: int
) -> tuple[Storage, tuple[Any, ...]]:
    fields = (
        _checked(parse_schema, function.arguments, offset).fields
        if function.arguments
        else _stored_fields(path, context)
    )
    if not fields:
        raise Refusal(
            offset,
            f"JsonLoader needs a schema, and there is no .pig_schema in {context.plan.text_of(path)}; "
            "--map-path can point to a local copy",
        )
    keys = {
        name.partition(".")[2]: key
        for name, key in context.options.keys.items()
        if name.partition(".")[0] == alias
    }
    options = {"mode": context.options.mode, **({"keys": keys} if keys else {})}
    _checked(JsonLoader, (Schema(fields),), offset, **options)
    return Storage("JsonLoader", (str(Schema(fields)),), options), fields


def _stored_fields(path: Template, context: Context) -> Fields:
    """The `.pig_schema` that this script will have stored by then, or else the one that is there now."""
    text = context.plan.text_of(path)
    for store in reversed(context.stores):
        if f"{posixpath.normpath(text)}/".startswith(
            f"{posixpath.normpath(context.plan.text_of(store.path))}/"
        ):
            storer, fields = store.storer, store.relation.fields
            has_schema = (
                isinstance(storer, Storage) and getattr(runtime, storer.name)(*storer.arguments).stores_schema
            )
            return getattr(plain(TupleType(fields)), "fields", None) if fields and has_schema else None
    location = ",".join(map(context.options.paths().mapped, split_list(text)))
    try:
        return schema_for(None, Input(location)).fields
    except PigJsonError:
        return None


def resolve_store(node: Node, relation: Relation, context: Context) -> plan.Store:
    _, path, using = node.children
    function, offset = context.function(using) if using else _DEFAULT, offset_of(using or node)
    storer: Storage | plan.Hook
    if (name := _builtin(function, context)) in ("PigStorage", "JsonStorage", "CSVExcelStorage"):
        _checked(getattr(runtime, name), function.arguments, offset)
        storer = Storage(name, function.arguments)
    else:
        storer = context.hook(function, "storer", offset)
    if name == "JsonStorage" and not (relation.fields is None and plan.lacks_schema(relation)):
        vague = [
            at
            for at, field in walk(relation.fields or ())
            if isinstance(field.type, TupleType | BagType) and not field.type.fields
        ]
        if relation.fields is None or vague:
            raise Refusal(
                offset,
                f"JsonStorage needs the fields of {vague[0] if vague else 'the relation'}; add AS",
            )
    context.stores.append(plan.Store(relation, context.template(path), storer))
    return context.stores[-1]

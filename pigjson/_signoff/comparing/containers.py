"""Describes all that a reader can tell about an output, apart from its records."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from pigjson._errors import SchemaError, shorten
from pigjson._plan.types import describe, fields_in, unaliased
from pigjson._schema.stored import read_stored_schema
from pigjson._schema.types import Field, TupleType
from pigjson._signoff.comparing.listing import SCHEMA_FILE
from pigjson._signoff.comparing.records import Records, TextTraits
from pigjson._signoff.comparing.syntaxes import as_text
from pigjson._sources.filesystems import File

_ABSENT = "none"


class Container(NamedTuple):
    """Each of its parts is described in words, under a name such as "the format"."""

    #: One is left out if this output doesn't show it, as an empty one shows no line ends.
    traits: dict[str, str]
    #: Each `.pig_schema` and `.pig_header`. None if the output is no folder, and so can't have any.
    side_files: dict[str, str] | None


def stored_fields(file: File) -> Sequence[Field]:
    """Give the fields in a `.pig_schema`, or none if it can't be read."""
    try:
        return read_stored_schema(file.read(), file.name).fields
    except SchemaError:
        return ()


def schema_text(fields: Iterable[Field]) -> str:
    return describe(fields_in(unaliased(TupleType(tuple(fields)))))


def container_of(
    records: Records, seen: TextTraits, delimiter: str, is_ignored: Callable[[str], bool]
) -> Container:
    """Describe an output, as if it lacked the ignored columns."""

    def header_text(line: bytes) -> str:
        return repr(
            delimiter.join(name for name in as_text(line).split(delimiter) if not is_ignored(name.strip()))
        )

    def side_file_text(name: str, file: File) -> str:
        if posixpath.basename(name) != SCHEMA_FILE:
            return header_text(file.read().removesuffix(b"\n"))
        if fields := stored_fields(file):
            return schema_text(field for field in fields if not is_ignored(field.name))
        return repr(as_text(file.read()))

    listing = records.listing
    formats = {format.format_name for format in records.formats.values()}
    has_text = any(file not in records.formats and file.size() != 0 for _, file in listing.parts)
    if has_text or (listing.parts and not formats):
        formats.add("text")
    columns = {
        ", ".join(f"{name}: {type_}" if name else type_ for name, type_ in types if not is_ignored(name))
        for file, format in records.formats.items()
        if (types := format.stored_types(file))
    }
    filled = {folder for folder, _ in listing.parts} | {
        *map(posixpath.dirname, filter(None, listing.folders))
    }
    headers = set(map(header_text, seen.headers))
    if seen.has_file_without_header:
        headers.add(_ABSENT)
    found = {
        "the format": formats,
        "the list of columns": columns,
        "the line end": seen.line_ends,
        "the header": headers or {_ABSENT},
        "the byte order mark": {"there" if each else _ABSENT for each in seen.has_byte_order_mark or [False]},
        "the list of empty subfolders": set(listing.folders) - filled - {""} or {_ABSENT},
    }
    side_files = {name: side_file_text(name, file) for name, file in listing.side_files.items()}
    return Container(
        {name: " and ".join(sorted(texts)) for name, texts in found.items() if texts},
        side_files if listing.folders else None,
    )


def differences(pigs: Container, new: Container) -> list[str]:
    """Say in which ways two containers differ."""
    pairs = {name: (text, new.traits[name]) for name, text in pigs.traits.items() if name in new.traits}
    if pigs.side_files is not None and new.side_files is not None:
        for name in pigs.side_files | new.side_files:
            pairs[name] = pigs.side_files.get(name, "missing"), new.side_files.get(name, "missing")
    return [
        f"{name} is {shorten(one, 400)} in Pig's output, but {shorten(other, 400)} in the new one"
        for name, (one, other) in pairs.items()
        if one != other
    ]

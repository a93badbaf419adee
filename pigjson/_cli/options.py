"""Options that several commands share."""

import click

from pigjson._schema.parser import parse_schema
from pigjson._schema.stored import read_stored_schema
from pigjson._schema.types import Schema
from pigjson._sources.files import read_text


def _schema(_context: click.Context, _option: click.Parameter, value: str | None) -> Schema | None:
    if value is None or not value.startswith("@"):
        return None if value is None else parse_schema(value)
    text = read_text(value[1:])
    is_stored = "".join(text[:100].split()).startswith('{"')
    return read_stored_schema(text.encode(), value[1:]) if is_stored else parse_schema(text)


def ordered_pairs(
    _context: click.Context, option: click.Parameter, values: tuple[str, ...]
) -> list[tuple[str, str]]:
    for value in values:
        if not value.partition("=")[0] or "=" not in value:
            raise click.BadParameter(f"write {option.metavar}, not {value!r}")
    return [value.partition("=")[::2] for value in values]


def pairs(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> dict[str, str]:
    return dict(ordered_pairs(context, option, values))


def replacements(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> dict[str, str]:
    """Split each at the `=` before the new path's quote, since a path such as `day=1` may have one too."""
    found: dict[str, str] = {}
    for value in values:
        key, separator, text = value.partition("='")
        found |= {key: f"'{text}"} if key and separator else pairs(context, option, (value,))
    return found


schema = click.option(
    "-s",
    "--schema",
    metavar="SCHEMA",
    callback=_schema,
    help="A Pig schema, or @FILE to read one. By default, the folder's .pig_schema.",
)
keys = click.option(
    "--key",
    "keys",
    metavar="FIELD=KEY",
    multiple=True,
    callback=pairs,
    help="The member that a field means, where the names differ. Repeatable.",
)
jobs = click.option(
    "--jobs",
    type=click.IntRange(min=1),
    callback=lambda _context, _option, count: count or "auto",
    metavar="N",
    help="Use N processes. By default, one for each core, if the input is large enough.",
)
root = click.option(
    "--root", metavar="PATH", help="The array of records inside a document, such as data.items."
)
layout = click.option(
    "--layout", type=click.Choice(["lines", "document"]), help="By default, the start of each file decides."
)
encoding = click.option(
    "--encoding", default="utf-8", show_default=True, metavar="NAME", help="The text's encoding."
)

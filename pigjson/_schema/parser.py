"""Schema text to a Schema."""

from __future__ import annotations

import copyreg
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from pigjson._errors import SchemaError, shorten
from pigjson._schema.types import MAX_SCHEMA_DEPTH, Schema

if TYPE_CHECKING:
    from lark import Lark, Token

_CLOSERS = {"(": ")", "{": "}", "[": "]", "<": ">"}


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


@cache
def _parser() -> Lark:
    # lark is imported late: `import pigjson` needn't wait for it.
    from lark import Lark

    from pigjson._schema.grammar import TypeBuilder

    return Lark.open_from_package(
        "pigjson._schema",
        "schema.lark",
        start="fields",
        parser="lalr",
        lexer="basic",
        keep_all_tokens=True,
        transformer=TypeBuilder(),
    )


@lru_cache(maxsize=128)
def _parse(text: str) -> Schema:
    from lark import UnexpectedCharacters, UnexpectedToken

    from pigjson._schema.grammar import Mistake, to_fields

    parser = _parser().parse_interactive(text)
    opened: list[Token] = []
    previous, angle_bags = "", False
    try:
        for token in parser.lexer_thread.lex(parser.parser_state):  # type: ignore[no-untyped-call]
            parser.feed_token(token)
            previous = token
            angle_bags |= token == "<"
            if token in _CLOSERS:
                opened.append(token)
                _check_depth(text, opened)
            elif token in _CLOSERS.values():
                opened.pop()
        return Schema(to_fields(parser.feed_eof()), angle_bags)  # type: ignore[no-untyped-call]
    except Mistake as mistake:
        raise SchemaError._at(text, mistake.offset, mistake.message, mistake.hint) from None
    except UnexpectedCharacters as error:
        hint = "a name with other characters than letters, digits and _ goes in backticks: `user-id`:int"
        if error.char == ";":
            hint = "leave the semicolon out"
        raise SchemaError._at(text, error.pos_in_stream or 0, f"unexpected {error.char!r}", hint) from None
    except UnexpectedToken as error:
        found = str(error.token)
        offset = error.token.start_pos if found else len(text.rstrip())
        message = f'unexpected "{shorten(found)}"' if found else "unexpected end of the schema"
        raise SchemaError._at(text, offset, message, _hint(previous, found, opened)) from None


def _check_depth(text: str, opened: list[Token]) -> None:
    if len(opened) <= MAX_SCHEMA_DEPTH:
        return
    # A bag and its tuple are one level.
    levels = sum(
        not (inner == "(" and outer in "{<") for outer, inner in zip(["(", *opened], opened, strict=False)
    )
    if levels > MAX_SCHEMA_DEPTH:
        raise SchemaError._at(
            text, opened[-1].start_pos or 0, f"a schema nests at most {MAX_SCHEMA_DEPTH} deep"
        )


def _hint(previous: str, found: str, opened: list[Token]) -> str:
    if previous == ":":
        return "a type goes after the colon"
    if previous == "," and found in ("", ",", *_CLOSERS.values()):
        return "remove the comma before it"
    if previous and found[:1].isidentifier():
        return "a comma goes between fields, and a name with a space goes in backticks"
    if found in ("", *_CLOSERS.values()) and opened:
        return f'close the "{opened[-1]}" with "{_CLOSERS[opened[-1]]}" first'
    if found in _CLOSERS.values():
        return "nothing is open here"
    return "a schema is a list of fields, such as id:int, name:chararray"

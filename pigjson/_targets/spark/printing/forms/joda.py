"""Rewrites Joda-Time's date patterns as Spark's, for `--plain`."""

import re
from itertools import groupby

from pigjson._java.date_patterns import DAYS, Token, tokens_of
from pigjson._plan.nodes import Call, Placeholder, uncast
from pigjson._targets.spark.printing.choices import UNREMARKED
from pigjson._targets.spark.printing.forms.constants import constant_at
from pigjson._targets.text import string

_MOVED_TO_UTC = "a time with an offset or a zone is moved to UTC, where Pig keeps its zone"
_NOT_CONSTANT = "the pattern is read as one of Spark's, with y for Y"
#: The letters that Spark has too, each with the most times that it may be repeated there.
_WIDEST = {"y": 6, "M": 4, "D": 3, "S": 9, "E": 4, "z": 4, "a": 1, "G": 1, **dict.fromkeys("dHkKhms", 2)}
#: The numbers that Spark has no letter for.
_BY_FUNCTION = {
    "x": 'F.date_part(F.lit("yearofweek"), {0})',
    "w": "F.weekofyear({0})",
    "e": "F.weekday({0}) + 1",
    "C": "F.floor(F.year({0}) / 100)",
}
_WEEKDAY = f"(?i)({'|'.join(day[:3] for day in DAYS)})([a-z]*day)?"


def to_string(call: Call) -> str | None:
    if (tokens := _tokens(call)) is None:
        return (pattern := _of_parameter(call)) and f"F.date_format({{0}}, {pattern})"
    pieces: list[str] = []
    for has_no_letter, run in groupby(tokens, lambda token: token.letter in _BY_FUNCTION):
        if has_no_letter:
            pieces += map(_printed_number, run)
        else:
            pieces.append(f"F.date_format({{0}}, {_in_template(_pattern(list(run), is_read=False))})")
    if any(token.letter in _BY_FUNCTION for token in tokens):
        return f"F.when({{0.atom}}.isNotNull(), F.concat({', '.join(pieces)}))"
    return pieces[0]


def to_string_difference(call: Call) -> str:
    return UNREMARKED if _tokens(call) else _NOT_CONSTANT


def to_date(call: Call) -> str | None:
    """This is only asked about text, since the exact form for milliseconds is plain already."""
    if len(call.arguments) == 1:
        return "F.to_timestamp({0})"
    text, tokens = "{0}", _tokens(call) or []
    if any(token.letter in _BY_FUNCTION for token in tokens):
        return None
    if any(token.letter == "E" for token in tokens):  # Spark prints the day of the week, but can't read it
        text = f'F.regexp_replace({{0}}, "{_WEEKDAY}", "")'
    kept = [token for token in tokens if token.letter != "E"]
    letters = [token.letter for token in kept]
    if "D" in letters and "M" in letters:  # to Joda the day of the year wins, and to Spark they conflict
        month = letters.index("M")
        start = _in_template(f"^({''.join(map(_as_regex, kept[:month]))}){_as_regex(kept[month])}")
        text = f'F.regexp_replace({text}, {start}, "$1_")'
        kept[month] = Token("", 0, "_")
    if not (pattern := _in_template(_pattern(kept, is_read=True)) if kept else _of_parameter(call)):
        return None
    moment = f"{{pig.ToDate}}({text}, {pattern})"
    return moment if len(call.arguments) == 2 or _has_zone(tokens) else f"F.to_utc_timestamp({moment}, {{2}})"


def to_date_difference(call: Call) -> str:
    if len(call.arguments) == 1:
        return f"{_MOVED_TO_UTC}, and text that is no time gives null"
    if (tokens := _tokens(call)) is None:
        return _NOT_CONSTANT
    differences = []
    if _has_zone(tokens) or constant_at(call, 2, default="UTC") not in ("UTC", "+00:00"):
        differences.append(_MOVED_TO_UTC)
    if any(token.letter in ("y", "Y") and token.width == 2 for token in tokens):
        differences.append("a year of two digits is taken to be from 2000 to 2099")
    return ", and ".join(differences)


def _tokens(call: Call) -> list[Token] | None:
    pattern = constant_at(call, 1)
    try:
        return tokens_of(pattern) if pattern and isinstance(pattern, str) else None
    except ValueError:
        return None


def _as_regex(token: Token) -> str:
    if token.is_number:
        return rf"\d{{1,{max(token.width, 2)}}}"
    return r"\p{L}+" if token.letter else re.escape(token.text)


def _has_zone(tokens: list[Token]) -> bool:
    return any(token.letter in ("Z", "z") for token in tokens)


def _of_parameter(call: Call) -> str | None:
    return '{1.raw}.replace("Y", "y")' if isinstance(uncast(call.arguments[1]), Placeholder) else None


def _in_template(pattern: str) -> str:
    return string(pattern).replace("{", "{{").replace("}", "}}")


def _printed_number(token: Token) -> str:
    number = _BY_FUNCTION[token.letter] + (" % 100" if (token.letter, token.width) == ("x", 2) else "")
    return f'F.format_string("%0{token.width}d", {number})'


def _pattern(tokens: list[Token], is_read: bool) -> str:
    pattern = ""
    for is_text, run in groupby(tokens, lambda token: not token.letter):
        neighbours = list(run)
        if is_text:
            text = "".join(token.text for token in neighbours).replace("'", "''")
            pattern += f"'{text}'" if any(each.isalpha() or each in "[]{}#" for each in text) else text
        else:
            is_set_apart = sum(token.is_number for token in neighbours) == 1
            pattern += "".join(
                _read(each, is_set_apart) if is_read else _printed(each) for each in neighbours
            )
    return pattern


def _printed(token: Token) -> str:
    if token.letter == "Z":
        return {1: "xx", 2: "xxx"}.get(token.width, "VV")
    letter = token.letter.replace("Y", "y")
    return letter * min(token.width, _WIDEST[letter])


def _read(token: Token, is_set_apart: bool) -> str:
    """Joda reads fewer digits than a pattern has, an offset in any form, and a month's name at any length."""
    letters = _printed(token)
    if token.letter == "Z" and token.width < 3:
        return "[XXXXX][X]"
    if token.letter == "M" and not token.is_number:
        return "[MMMM][MMM]"
    return (
        letters[0] if token.is_number and is_set_apart and letters[0] != "S" and letters != "yy" else letters
    )

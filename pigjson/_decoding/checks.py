"""What makes a whole record unreadable: bad syntax, bad bytes, or going past a limit."""

import re
from itertools import accumulate

import msgspec

from pigjson._decoding.base import Refused
from pigjson._decoding.spans import SPACE, STRING, Token, snippet, token_of, value_end
from pigjson._errors import ProblemKind

MAX_RECORD_BYTES = 64 * 2**20
MAX_DEPTH = 200
MAX_DIGITS = 4000

TOO_DEEP = f"nested more than {MAX_DEPTH} deep"
TOO_MANY_DIGITS = f"a number has more than {MAX_DIGITS:,} digits"
NOT_UTF8 = "not valid UTF-8; the file may have another encoding"
NUL_BYTES = "NUL bytes, as a crash leaves in a file that was being written; records may be missing here"

_skip = msgspec.json.Decoder(msgspec.Raw).decode
_SURROGATE_ESCAPE = re.compile(rb"\\u[dD][89a-fA-F]")
_MSGSPEC_ERROR = re.compile(r": (.*) \(byte (\d+)\)")
_STRINGS = re.compile(STRING)
_STRING_OR_NON_FINITE = re.compile(rb"(%s)|(?<![\w.-])(?:NaN|-?Infinity)(?![\w.])" % STRING)
_SINGLE_QUOTED = re.compile(rb"[\[{,:]\s*u?'")
_DIGITS_AS_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)
_BRACKETS_AS_STEPS = bytes.maketrans(b"[{]}", b"\x01\x01\xff\xff")
_ALL_BUT_BRACKETS = bytes(set(range(256)) - set(b"[]{}"))


def check_syntax(record: bytes, *, allow_nan: bool = False) -> None:
    """Refuse text that isn't one JSON value. `allow_nan` admits NaN and Infinity, as Python writes them."""
    checked = record
    if b"\\u" in checked:  # msgspec refuses half a surrogate pair, which JSON and Pig allow
        checked = _SURROGATE_ESCAPE.sub(rb"\\u00", checked)
    if allow_nan and (b"NaN" in checked or b"Infinity" in checked):
        # The stand-in has the same length, so that an error keeps its place.
        checked = _STRING_OR_NON_FINITE.sub(lambda match: match[1] or b"1" * len(match[0]), checked)
    try:
        _skip(checked)
    except RecursionError:
        raise Refused(ProblemKind.LIMIT, TOO_DEEP) from None
    except msgspec.DecodeError as error:
        raise _syntax_error(record, str(error)) from None


def _syntax_error(record: bytes, complaint: str) -> Refused:
    # In UTF-16 and UTF-32, JSON's punctuation has a NUL beside every character.
    if not is_utf8(record) or re.match(rb"\0{0,3}[^\0]\0{1,3}[^\0]\0|\0{1,3}[^\0]?\0{0,3}\s*\Z", record):
        return Refused(ProblemKind.ENCODING, NOT_UTF8)
    if b"\0" in record:
        return Refused(ProblemKind.SYNTAX, NUL_BYTES, record.index(b"\0"))
    if not (match := _MSGSPEC_ERROR.search(complaint)):
        return Refused(ProblemKind.SYNTAX, "invalid JSON: it is cut short", len(record.rstrip(SPACE)))
    reason, offset = match[1], int(match[2])
    if reason == "trailing characters":
        offset = value_end(record, len(record) - len(record.lstrip(SPACE)))
        return Refused(
            ProblemKind.SYNTAX, f"trailing text after the JSON: {snippet(record[offset:].strip())}", offset
        )
    if record[max(offset - 1, 0) : offset + 2].count(b"'") and _SINGLE_QUOTED.search(record, 0, offset + 2):
        message = "invalid JSON: it has single quotes, as Python prints a dict; write it with json.dumps"
        return Refused(ProblemKind.SYNTAX, message, offset)
    column = len(record[record.rfind(b"\n", 0, offset) + 1 : offset].decode(errors="replace")) + 1
    near = snippet(record[offset:].partition(b"\n")[0])
    return Refused(
        ProblemKind.SYNTAX, f"invalid JSON: {reason} at column {column}: {near}".rstrip(": "), offset
    )


def check_object(text: bytes, *, allow_nan: bool = False) -> None:
    """Refuse all but one JSON object in UTF-8."""
    check_syntax(text, allow_nan=allow_nan)
    if token_of(text) is not Token.OBJECT:
        raise Refused(ProblemKind.NOT_A_RECORD, f"expected an object, found {token_of(text).value}")
    if not is_utf8(text):
        raise Refused(ProblemKind.ENCODING, NOT_UTF8)


def is_utf8(text: bytes) -> bool:
    try:
        text.decode()
    except UnicodeDecodeError:
        return False
    return True


def has_digit_run(text: bytes, length: int) -> bool:
    """Whether text may have a number with this many digits. It doesn't tell a number from a string."""
    return b"0" * length in text.translate(_DIGITS_AS_ZEROS, b".eE+-")


def has_adjacent_digits(text: bytes, count: int) -> bool:
    """Whether text has this many digits with nothing between them. It is quicker than `has_digit_run`."""
    return b"0" * count in text.translate(_DIGITS_AS_ZEROS)


def check_limits(text: bytes, depth: int = 0, path: str = "") -> None:
    """Refuse a value, which sits inside `depth` containers, if it goes past a limit."""
    room = MAX_DEPTH - depth
    if len(text) > room and text.count(b"[") + text.count(b"{") > room:
        steps = _STRINGS.sub(b"", text).translate(_BRACKETS_AS_STEPS, _ALL_BUT_BRACKETS)
        if any(map(room.__lt__, accumulate(memoryview(steps).cast("b")))):
            raise Refused(ProblemKind.LIMIT, TOO_DEEP, path=path)
    if (
        len(text) > MAX_DIGITS
        and has_digit_run(text, MAX_DIGITS + 1)
        and has_digit_run(_STRINGS.sub(b'""', text), MAX_DIGITS + 1)
    ):
        raise Refused(ProblemKind.LIMIT, TOO_MANY_DIGITS, path=path)

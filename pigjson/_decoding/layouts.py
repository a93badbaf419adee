"""Layouts let positional reading skip the exact decoder.

A layout is learnt from a record that the exact decoder has read. Its regular expression proves that
another record has the same members in the same order, and differs only where that changes nothing
about how Pig binds it. A compiled decoder then reads the members that Pig would take, by name.
msgspec checks the syntax, so the expressions need only be right about valid JSON.
"""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Generic, TypeVar

import attrs

from pigjson._decoding.bindings import Binding, all_bindings
from pigjson._decoding.checks import MAX_DIGITS
from pigjson._decoding.compiler import DOUBTS, MAX_COMPILED_DEPTH, Compiled, compiled
from pigjson._decoding.named import Readers
from pigjson._decoding.positional import Examined
from pigjson._decoding.scalars import takes
from pigjson._decoding.spans import Span, Token, elements, members
from pigjson._decoding.wanted import WHOLE_ROWS, Wanted
from pigjson._schema.row import Row, row_class
from pigjson._schema.types import BagType, Field, MapType, Scalar, TupleType, Type, with_text_maps

Memo = TypeVar("Memo")

MAX_LAYOUTS = 48
SIGHTINGS_TO_LEARN = 2
# After so many records without a layout the data seems to have none, and only a few more are traced.
_MOST_MISSES, _RETRY_INTERVAL = 200, 16
_MAX_SAMPLE_BYTES = 2**20
_MAX_PATTERN_BYTES = 2**20

# Scanning for the quote alone is much the quickest. A string that ends in a backslash doesn't match.
STRING = rb'"[^"]*+(?:(?<!\\)"|(?:(?<=[^\\]\\)"[^"]*+)+(?<!\\)")'
BARE = rb"[-+.0-9a-zA-Z]{1,%d}+" % MAX_DIGITS
_SCALAR = rb"(?:%s|%s)" % (STRING, BARE)
# The same values, for a field that seldom holds a string.
_SELDOM_STRING = rb"(?:%s|%s)" % (BARE, STRING)
_COMMA, _COLON = rb" *+, *+", rb" *+: *+"
_ANY = _SCALAR
for _ in range(6):
    _ANY = rb"(?:%s|[\[{] *+(?>%s *+[,:]? *+)*[\]}])" % (_SCALAR, _ANY)
# Numbers come in kinds, so that a layout fixes the types that an audit suggests.
_NUMBERS = (rb"-?\d{1,15}+", rb"-?\d{16,18}+", rb"-?\d{1,30}+(?=[.eE])(?:\.\d{1,30}+)?(?:[eE][-+]?\d{1,2}+)?")
_UNQUOTED = (Scalar.BOOLEAN, Scalar.INT, Scalar.LONG, Scalar.FLOAT, Scalar.DOUBLE)


class _Irregular(Exception):
    """No layout can stand for this record."""


@attrs.define
class Layout(Generic[Memo]):
    """`memo` is whatever the user of the layouts wants to keep with one."""

    matches: Callable[[bytes], object]
    compiled: Compiled
    #: From a record to its row; it raises one of DOUBTS where the values are doubtful.
    read: Callable[[bytes], Row]
    memo: Memo
    #: Whether `compiled` gives the whole row.
    is_whole: bool


class Layouts(Generic[Memo]):
    """The layouts of one schema. With `fix_extras`, members that no field touches keep their shape too."""

    def __init__(
        self,
        fields: tuple[Field, ...],
        keys: Callable[[str, Field], str],
        fix_extras: bool,
        wanted: Wanted = WHOLE_ROWS,
    ) -> None:
        self.known: list[Layout[Memo]] = []
        self._wanted = wanted
        self._fields, self._keys, self._fix_extras = with_text_maps(fields), keys, fix_extras
        self._by_pattern: dict[bytes, Layout[Memo] | None] = {}
        self._sightings: Counter[int] = Counter()
        #: How many records in a row have led to no layout.
        self._misses = 0

    def learn(self, examined: Examined, make_memo: Callable[[], Memo]) -> None:
        if (
            examined.whole_line_problems
            or examined.reading.hangs_in
            or len(examined.text) > _MAX_SAMPLE_BYTES
        ):
            return
        self._misses += 1
        if self._misses > _MOST_MISSES and self._misses % _RETRY_INTERVAL:
            return
        try:
            tracer = _Tracer(examined.bindings, self._keys, self._fix_extras)
        except (_Irregular, RecursionError):
            return
        pattern, text = tracer.pattern, examined.text
        if pattern not in self._by_pattern:
            if (
                len(self._by_pattern) >= MAX_LAYOUTS
                or len(pattern) > _MAX_PATTERN_BYTES
                or not self._recurs(pattern)
            ):
                return
            fast = compiled(self._fields[: tracer.filled], Readers(tracer.keys, lenient=False), self._wanted)
            self._by_pattern[pattern] = None
            if fast:
                matches, read = re.compile(_tightened(pattern, text)).fullmatch, self._reader(fast, tracer)
                self.known.append(Layout(matches, fast, read, make_memo(), self._is_whole(tracer)))
                self._by_pattern[pattern] = self.known[-1]
        if layout := self._by_pattern[pattern]:
            self._misses = 0
            if not layout.matches(text):
                layout.matches = re.compile(pattern).fullmatch
            try:
                layout.read(text)
            except DOUBTS:
                if not any(binding.cell.loss for binding in all_bindings(examined.bindings)):
                    layout.compiled = layout.compiled.adapted_to(text)
                    layout.read = self._reader(layout.compiled, tracer)

    def _recurs(self, pattern: bytes) -> bool:
        """Count a pattern, and tell whether it has been seen often enough to be worth compiling.

        Compiling costs as much as reading a hundred records exactly.
        """
        if len(self._sightings) > 10_000:
            self._sightings.clear()
        self._sightings[hash(pattern)] += 1
        return self._sightings[hash(pattern)] >= SIGHTINGS_TO_LEARN

    def _is_whole(self, tracer: _Tracer) -> bool:
        return not tracer.has_tail and tracer.filled == len(self._fields)

    def _reader(self, fast: Compiled, tracer: _Tracer) -> Callable[[bytes], Row]:
        decode, make_row = fast.decode, fast.make_row
        if self._is_whole(tracer):
            return lambda record: make_row(decode(record))
        make_padded, nulls = row_class(self._fields), (None,) * (len(self._fields) - tracer.filled)

        def read(record: bytes) -> Row:
            record.decode()  # msgspec doesn't check the bytes that it skips
            return make_padded(make_row(decode(record)) + nulls)

        return read


class _Tracer:
    """Works out the pattern of one record, and which member each field takes."""

    def __init__(self, bindings: list[Binding], keys: Callable[[str, Field], str], fix_extras: bool) -> None:
        self.keys: dict[str, str] = {}
        self._default_key = keys
        self._scalar_bags: set[str] = set()
        siblings = bindings[0].siblings
        #: How many fields Pig fills, each from one whole member. The rest are null.
        self.filled = 0
        while self.filled < min(len(bindings), len(siblings)) and self._is_whole(
            bindings[self.filled], self.filled
        ):
            self.filled += 1
        tail = siblings[self.filled :]
        self.has_tail = bool(tail)
        stopper = bindings[self.filled] if tail and self.filled < len(bindings) else None
        if _is_ambiguous(bindings) or (stopper and not _fails_on_kind(stopper, tail[0])):
            raise _Irregular
        meant = {binding.own.name for binding in bindings if binding.own}
        values = [self._of(binding) for binding in bindings[: self.filled]]
        values += [
            _like(member) if fix_extras or stopper or member.name in meant else _ANY for member in tail
        ]
        self.pattern = rb"\s*+" + _object((member.name or "" for member in siblings), values) + rb"\s*+"

    def _is_whole(self, binding: Binding, position: int) -> bool:
        """Whether the field takes the member in its own place, and reads all of it."""
        taken, type_ = binding.taken, binding.field.type
        if (
            taken is None
            or binding.stray is not None
            or (binding.siblings and taken is not binding.siblings[position])
        ):
            return False
        if taken.name is None:
            self._scalar_bags.add(binding.path.removesuffix(f".{binding.field.name}"))
        elif self.keys.setdefault(binding.path, taken.name) != taken.name:
            return False
        if binding.cell.value is None or isinstance(type_, Scalar | MapType):
            return binding.cell.value is not None or taken.token is Token.NULL
        return all(
            not _is_ambiguous(inner)
            and len(inner[0].siblings) in (0, len(inner))
            and all(map(self._is_whole, inner, range(len(inner))))
            for inner in binding.inside
        )

    def _of(self, binding: Binding) -> bytes:
        if all(inner.taken is inner.own for inner in all_bindings([binding])):
            return self._conforming(binding.field.type, binding.path, depth=0)
        if binding.taken is not binding.own and binding.taken:
            return _like(binding.taken)
        if any(not inner[0].siblings for inner in binding.inside):
            raise _Irregular
        objects = [
            _object((member.name or "" for member in inner[0].siblings), map(self._of, inner))
            for inner in binding.inside
        ]
        return objects[0] if isinstance(binding.field.type, TupleType) else _repeated(objects)

    def _conforming(self, type_: Type, path: str, depth: int) -> bytes:
        """Give the pattern of any value that Pig reads into this type with every member in its place."""
        if isinstance(type_, Scalar):
            return _SELDOM_STRING if type_ in _UNQUOTED else _SCALAR
        if isinstance(type_, MapType):
            return rb"(?:\{ *+(?>%s%s%s *+,? *+)*\}|null)" % (STRING, _COLON, _SCALAR)
        if not type_.fields or depth > MAX_COMPILED_DEPTH:
            return b"null"
        paths = [f"{path}.{field.name}" for field in type_.fields]
        names = [
            self.keys.setdefault(inner, self._default_key(inner, field))
            for inner, field in zip(paths, type_.fields, strict=True)
        ]
        values = [
            self._conforming(field.type, inner, depth + 1)
            for inner, field in zip(paths, type_.fields, strict=True)
        ]
        if isinstance(type_, BagType):
            element = _SCALAR if path in self._scalar_bags else _object(names, values)
            return rb"(?:\[ *+(?>%s *+,? *+)*\]|null)" % element
        return b"(?:%s|null)" % _object(names, values)


def _tightened(pattern: bytes, sample: bytes) -> bytes:
    """Narrow a pattern to records that are spaced like the sample, without escaped quotes or quoted numbers.

    Most data is like that, and the narrow pattern takes about half the time.
    """
    space = b" " if b'": ' in sample else b""
    narrower = {
        _SELDOM_STRING: BARE,
        STRING: rb'"[^"]*+(?<!\\)"',
        rb" *+,? *+": rb"(?:,%s)?+" % space,
        _COMMA: b"," + space,
        _COLON: b":" + space,
        rb"\{ *+": rb"\{",
        rb" *+\}": rb"\}",
        rb"\[ *+": rb"\[",
    }
    for wide, narrow in narrower.items():
        pattern = pattern.replace(wide, narrow)
    return pattern


def _is_ambiguous(bindings: list[Binding]) -> bool:
    """Whether two members share a name, or two fields a member."""
    names = [member.name for member in bindings[0].siblings]
    meant = [binding.own.name for binding in bindings if binding.own]
    return len(set(names)) < len(names) or len(set(meant)) < len(meant)


def _fails_on_kind(binding: Binding, member: Span) -> bool:
    """Whether Pig gives up here because of the member's kind, whatever its value."""
    type_ = binding.field.type
    met_another = binding.taken is member and binding.own is not member
    return (
        met_another and binding.cell.failed and isinstance(type_, Scalar) and not takes(type_, member.token)
    )


def name_pattern(name: str) -> bytes:
    """Give the pattern of a member's name, in either of its usual spellings."""
    spellings = {json.dumps(name), json.dumps(name, ensure_ascii=False)}
    return b"(?:%s)" % b"|".join(
        sorted(re.escape(text.encode(errors="backslashreplace")) for text in spellings)
    )


def _object(names: Iterable[str], values: Iterable[bytes]) -> bytes:
    entries = (name_pattern(name) + _COLON + value for name, value in zip(names, values, strict=True))
    return rb"\{ *+%s *+\}" % _COMMA.join(entries)


def _repeated(patterns: list[bytes]) -> bytes:
    if len(set(patterns)) > 1:
        raise _Irregular
    return rb"\[ *+(?>%s *+,? *+)+\]" % patterns[0] if patterns else rb"\[ *+\]"


def _like(value: Span, depth: int = 0) -> bytes:
    """Give the pattern of any value of the same shape, with the same kind of token in each place."""
    if depth > MAX_COMPILED_DEPTH:
        raise _Irregular
    if value.token is Token.OBJECT:
        inner = members(value.text)
        return _object(
            (member.name or "" for member in inner), (_like(member, depth + 1) for member in inner)
        )
    if value.token is Token.ARRAY:
        return _repeated([_like(element, depth + 1) for element in elements(value.text)])
    for pattern in (STRING, b"null", b"(?:true|false)", *_NUMBERS):
        if re.fullmatch(pattern, value.text):
            return pattern
    raise _Irregular

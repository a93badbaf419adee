"""A summary, in bounded memory, of all the values seen at one place in the records."""

from __future__ import annotations

import math
from collections.abc import Iterator
from decimal import Decimal
from enum import Enum, auto

import attrs

from pigjson._decoding.scalars import convert
from pigjson._decoding.spans import Token, elements, members, token_of, unescape
from pigjson._errors import quoted
from pigjson._java.numbers import INT_MAX, LONG_MAX
from pigjson._schema.types import MAX_SCHEMA_DEPTH, Scalar

MAX_NAMES = 1000


class Kind(Enum):
    BOOLEAN = auto()
    INT = auto()
    LONG = auto()
    #: A long with more digits than a double is sure to keep.
    WIDE_LONG = auto()
    BIGINTEGER = auto()
    DOUBLE = auto()
    BIGDECIMAL = auto()
    TEXT = auto()
    OBJECT = auto()
    ARRAY = auto()
    TOO_DEEP = auto()


CONTAINERS = frozenset({Kind.OBJECT, Kind.ARRAY, Kind.TOO_DEEP})
# A type takes all values of one of these kinds, or none of them.
_CONVERTING_ALIKE = (Kind.BOOLEAN, Kind.INT, Kind.LONG)


@attrs.define
class Shape:
    #: How many values were seen, nulls included.
    count: int = 0
    kinds: set[Kind] = attrs.Factory(set)
    #: Those of the watched types that Pig fails to convert some value to.
    refused_by: set[Scalar] = attrs.Factory(set)
    objects: int = 0
    members: dict[str, Shape] = attrs.Factory(dict)
    #: For each position in the objects, up to two of the names seen there.
    places: list[list[str]] = attrs.Factory(list)
    fewest_members: float = math.inf
    #: The last position at which this member was seen.
    last_place: int = 0
    #: The values under names that there was no room for.
    overflow: Shape | None = None
    element: Shape | None = None

    def add(self, text: bytes, watched: frozenset[Scalar] = frozenset(), depth: int = 0) -> None:
        self.count += 1
        token = token_of(text)
        if token in (Token.OBJECT, Token.ARRAY) and depth >= MAX_SCHEMA_DEPTH:
            self.kinds.add(Kind.TOO_DEEP)
        elif token is Token.OBJECT:
            self._add_object(text, watched, depth)
        elif token is Token.ARRAY:
            self.kinds.add(Kind.ARRAY)
            self.element = self.element or Shape()
            for element in elements(text):
                self.element.add(element.text, watched, depth + 1)
        elif token is not Token.NULL:
            kind = _KINDS.get(token) or number_kind(text.decode())
            if not (kind in self.kinds and kind in _CONVERTING_ALIKE):
                for type_ in watched - self.refused_by:
                    if not _converts(type_, token, text):
                        self.refused_by.add(type_)
            self.kinds.add(kind)

    def _add_object(self, text: bytes, watched: frozenset[Scalar], depth: int) -> None:
        found = members(text)
        self.kinds.add(Kind.OBJECT)
        self.objects += 1
        self.fewest_members = min(self.fewest_members, len(found))
        for place, (name, _, value) in enumerate(found):
            self._note_place(place, name or "")
            member = self._member(name or "")
            member.last_place = max(member.last_place, place)
            member.add(value, watched, depth + 1)

    def _note_place(self, place: int, name: str) -> None:
        if place == len(self.places):
            self.places.append([name])
        elif len(self.places[place]) == 1 and self.places[place][0] != name:
            self.places[place].append(name)

    def _member(self, name: str) -> Shape:
        if name in self.members or len(self.members) < MAX_NAMES + len(self.places):
            return self.members.get(name) or self.members.setdefault(name, Shape())
        self.overflow = self.overflow or Shape()
        return self.overflow

    def merge(self, other: Shape) -> None:
        self.count += other.count
        self.objects += other.objects
        self.kinds |= other.kinds
        self.refused_by |= other.refused_by
        self.fewest_members = min(self.fewest_members, other.fewest_members)
        self.last_place = max(self.last_place, other.last_place)
        for place, names in enumerate(other.places):
            for name in names:
                self._note_place(place, name)
        for name, member in other.members.items():
            self._member(name).merge(member)
        if other.overflow:
            self.overflow = self.overflow or Shape()
            self.overflow.merge(other.overflow)
        if other.element:
            self.element = self.element or Shape()
            self.element.merge(other.element)

    def values(self) -> Shape:
        """Give the values of all members together, as a map would hold them."""
        merged = Shape()
        for member in filter(None, [*self.members.values(), self.overflow]):
            merged.merge(member)
        return merged

    def steady_names(self) -> Iterator[str]:
        """Yield the leading members that are always in the same place."""
        for place, names in enumerate(self.places):
            member = self.members.get(names[0])
            if len(names) > 1 or member is None or member.last_place != place:
                return
            yield names[0]

    def disorder(self, may_end_early: bool) -> str | None:
        """Say why no one list of fields fits all these objects by position, if none does."""
        steady = len(list(self.steady_names()))
        if steady < len(self.places):
            names = self.places[steady]
            if len(names) == 1:
                return f"member {quoted(names[0])} is repeated, or changes its place"
            return f"member {steady + 1} is sometimes {quoted(names[0])} and sometimes {quoted(names[1])}"
        if self.fewest_members < steady and not may_end_early:
            return f"member {quoted(self.places[-1][0])} is sometimes missing"
        return None


_KINDS = {Token.STRING: Kind.TEXT, Token.BOOLEAN: Kind.BOOLEAN}


def number_kind(text: str) -> Kind:
    if (digits := text.lstrip("-")).isdigit():
        value = int(text)
        if -INT_MAX - 1 <= value <= INT_MAX:
            return Kind.INT
        if len(digits) <= 15:
            return Kind.LONG
        return Kind.WIDE_LONG if -LONG_MAX - 1 <= value <= LONG_MAX else Kind.BIGINTEGER
    if digits in ("NaN", "Infinity"):
        return Kind.DOUBLE
    mantissa, _, exponent = digits.lower().partition("e")
    if len(exponent.lstrip("+-0")) > 8:
        return Kind.TEXT
    # Seventeen digits are what a program prints when it means a double.
    is_double = len(mantissa.replace(".", "").strip("0")) <= 17 and abs(Decimal(text).adjusted()) < 308
    return Kind.DOUBLE if is_double else Kind.BIGDECIMAL


def _converts(type_: Scalar, token: Token, text: bytes) -> bool:
    try:
        return (
            convert(type_, token, unescape(text.decode()) if token is Token.STRING else text.decode())[0]
            is not None
        )
    except ValueError:
        return False


_WIDENING = (
    (Scalar.BOOLEAN, {Kind.BOOLEAN}),
    (Scalar.INT, {Kind.INT}),
    (Scalar.LONG, {Kind.INT, Kind.LONG, Kind.WIDE_LONG}),
    (Scalar.BIGINTEGER, {Kind.INT, Kind.LONG, Kind.WIDE_LONG, Kind.BIGINTEGER}),
    (Scalar.DOUBLE, {Kind.INT, Kind.LONG, Kind.DOUBLE}),
    (Scalar.BIGDECIMAL, {Kind.INT, Kind.LONG, Kind.WIDE_LONG, Kind.BIGINTEGER, Kind.DOUBLE, Kind.BIGDECIMAL}),
)


def narrowest_scalar(kinds: set[Kind]) -> Scalar:
    """Give the first type that holds all these kinds without loss. Anything can be held as text."""
    return next((type_ for type_, holds in _WIDENING if kinds and kinds <= holds), Scalar.CHARARRAY)

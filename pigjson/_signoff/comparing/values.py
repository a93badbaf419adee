"""The values of a record, and whether two differ only as they are free to."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, groupby, pairwise
from typing import Literal, NamedTuple, TypeAlias

import attrs

from pigjson._errors import UsageError
from pigjson._signoff.comparing.freedom import Freedom, HiddenKeys, Joined, Part

#: How far apart two inexact doubles may be by default, as a share of the greater.
DEFAULT_SHARE = 1e-12

_DOUBLE = re.compile(r"-?\d+(?:\.\d+(?:[eE][-+]?\d+)?|[eE][-+]?\d+)")
_JAVAS_DOUBLE = re.compile(r"-?(?:0|[1-9]\d*)\.(?:0|\d*[1-9])|-?[1-9]\.(?:0|\d*[1-9])E-?[1-9]\d*")


class Double(str):
    """The text of a value whose type is float or double."""

    __slots__ = ()


class Quoted(str):
    """A string of JSON's, which is never the same as a number or a null that is spelt like it."""

    __slots__ = ()


class Nested(NamedTuple):
    """A tuple, a bag or a map."""

    kind: Literal["tuple", "bag", "map"]
    items: tuple[Value, ...]
    #: The keys of a map, or the names that a tuple's fields have in JSON.
    names: tuple[str, ...] = ()
    #: Whether no type says what it is, so that it may be text which only looks like this.
    is_guess: bool = False
    #: Its opening bracket.
    opener: str = ""


#: A scalar is its text, so that no spelling is lost.
Value: TypeAlias = "str | Nested"


class Form(NamedTuple):
    """A value in a standard order. Doubles that may differ are blank in `text`, and listed apart."""

    text: str
    numbers: tuple[float, ...] = ()
    #: For each of those, the share by which it may differ.
    shares: tuple[float, ...] = ()


@attrs.frozen
class Tolerance:
    """How far apart the user lets any two doubles be: by a share of the greater, or by an amount."""

    share: float | None = None
    amount: float | None = None

    def __attrs_post_init__(self) -> None:
        if self.share is not None and not 0 <= self.share < 1:
            raise UsageError(f"a tolerance is a share from 0 to below 1, such as 1e-9, not {self.share}")
        if self.amount is not None and not 0 <= self.amount < math.inf:
            raise UsageError(f"an absolute tolerance is an amount, such as 0.005, not {self.amount}")

    @property
    def is_given(self) -> bool:
        return bool(self.share or self.amount)

    def allows(self, first: Form, second: Form) -> bool:
        numbers = zip(first.numbers, second.numbers, first.shares, strict=False)
        return first.text == second.text and all(
            math.isclose(one, other, rel_tol=share, abs_tol=self.amount or 0) for one, other, share in numbers
        )

    def notes(self) -> list[str]:
        """Say what it tolerates, for a report."""
        limits = [f"{self.share:g} of its size"] if self.share else []
        limits += [f"{self.amount:g}"] if self.amount else []
        return [f"Tolerated: any double may differ by {', or by '.join(limits)}."] if limits else []


@attrs.frozen
class Forms:
    """Gives values their forms.

    Args:
        inexact_share: By what share a double that the plan calls inexact may differ, if the user gave none.
        keeps_order: The order inside every bag and map counts.
        tie_sizes: For bags that no longer have their sort keys, how many rows each tie has. The order of
            any other such bag counts.
    """

    tolerance: Tolerance = attrs.Factory(Tolerance)
    inexact_share: float = DEFAULT_SHARE
    keeps_order: bool = False
    tie_sizes: Mapping[HiddenKeys, Sequence[int]] = attrs.Factory(dict)

    def of(self, value: Value, freedom: Freedom) -> Form:
        if isinstance(value, str):
            if freedom.joined and freedom.is_unordered:
                return self._of_joined(value, freedom, freedom.joined)
            return self._of_scalar(value, freedom)
        if value.kind == "bag":
            row = attrs.evolve(freedom, joined=None) if freedom.joined else freedom
            forms = self._in_standard_order(
                value.items, [self.of(each, row) for each in value.items], freedom
            )
            return together(value.opener, forms)
        parts: Sequence[Part] = value.names if value.kind == "map" else range(len(value.items))
        forms = [self.of(each, freedom.at(part)) for part, each in zip(parts, value.items, strict=True)]
        if value.names:
            forms = [
                Form(f"{name!r}<{text}>", numbers, shares)
                for name, (text, numbers, shares) in zip(value.names, forms, strict=True)
            ]
        may_be_text = value.is_guess and not (freedom.is_open or freedom.inside)
        is_free = value.kind == "map" and not (self.keeps_order or may_be_text)
        if is_free and len(set(value.names)) == len(value.names):
            forms.sort()
        return together(value.opener, forms)

    def _of_scalar(self, value: str, freedom: Freedom) -> Form:
        if isinstance(value, Quoted):
            return Form(f"q{value!r}")
        if freedom.is_inexact or isinstance(value, Double):
            share = self.tolerance.share
            if share is None:
                share = self.inexact_share if freedom.is_inexact else 0
            is_double = _DOUBLE.fullmatch if self.tolerance.is_given else _is_spelt_by_java
            if (share or self.tolerance.amount) and is_double(value):
                return Form("#", (float(value),), (share,))
        return Form(repr(value))

    def _of_joined(self, text: str, freedom: Freedom, joined: Joined) -> Form:
        pieces = text.split(joined.delimiter)
        if len(pieces) % joined.width:  # some value holds the delimiter, so the rows can't be told apart
            return self._of_scalar(text, freedom)
        starts = range(0, len(pieces), joined.width)
        rows = tuple(Nested("tuple", tuple(pieces[start : start + joined.width])) for start in starts)
        return self.of(Nested("bag", rows, opener="q" if isinstance(text, Quoted) else ""), freedom)

    def _in_standard_order(self, rows: Sequence[Value], forms: list[Form], freedom: Freedom) -> list[Form]:
        if self.keeps_order or not freedom.is_unordered:
            return forms
        if not freedom.sorted_by:
            return sorted(forms)
        ends = [min(end, len(forms)) for end in accumulate(self._ties_in(rows, freedom), initial=0)]
        in_ties = [form for start, end in pairwise(ends) for form in sorted(forms[start:end])]
        return [*in_ties, *forms[len(in_ties) :]]

    def _ties_in(self, rows: Sequence[Value], freedom: Freedom) -> Iterator[int]:
        """Yield the size of each run of a sorted bag's rows whose keys are equal."""
        keys = freedom.sorted_by
        if isinstance(keys, HiddenKeys):
            yield from self.tie_sizes.get(keys, ())
            return

        def keys_of(row: Value) -> object:
            if isinstance(row, Nested) and all(isinstance(key, int) and key < len(row.items) for key in keys):
                return [row.items[int(key)] for key in keys]
            return row

        yield from (sum(1 for _ in tied) for _, tied in groupby(rows, keys_of))


def _is_spelt_by_java(text: str) -> bool:
    """Whether a double has Java's notation. Another order of a sum's terms can't change that."""
    if not _JAVAS_DOUBLE.fullmatch(text):
        return False
    size = abs(float(text))
    return ("E" not in text) == (size == 0 or 1e-3 <= size < 1e7)


def together(mark: str, forms: Sequence[Form]) -> Form:
    """Give the form of several values in a row."""
    texts: list[str] = []
    numbers: list[float] = []
    shares: list[float] = []
    for form in forms:
        texts.append(form.text)
        if form.numbers:
            numbers += form.numbers
            shares += form.shares
    return Form(f"{mark}<{','.join(texts)}>", tuple(numbers), tuple(shares))


def written(value: Value) -> str:
    """Write a value as its record has it. JSON may be spaced and escaped in another way."""
    if isinstance(value, str):
        return json.dumps(value, ensure_ascii=False) if isinstance(value, Quoted) else value
    items = list(map(written, value.items))
    if value.opener == '{"':
        names = (json.dumps(name, ensure_ascii=False) for name in value.names)
        return "{" + ",".join(f"{name}:{item}" for name, item in zip(names, items, strict=True)) + "}"
    if value.kind == "map":
        sign, comma = ("#", ",") if value.opener == "[" else ("=", ", ")
        items = [comma.join(name + sign + item for name, item in zip(value.names, items, strict=True))]
    return value.opener + ",".join(items) + {"(": ")", "{": "}", "[": "]"}[value.opener]

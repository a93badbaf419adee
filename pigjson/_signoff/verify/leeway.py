"""Pairs off records whose difference Pig's own runs could show, where only the inputs can prove that.

A sum whose terms cancel may be off by far more than its own size. And once a sorted bag has lost its keys,
the output doesn't say which of its rows were tied.
"""

from __future__ import annotations

import sys
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import groupby
from typing import Any, NamedTuple

import attrs

from pigjson._engine.spilling import Budget
from pigjson._functions.aggregates import fold_bag
from pigjson._plan import nodes
from pigjson._plan.interfaces import Folding
from pigjson._plan.nodes import Step
from pigjson._plan.types import FLOATS
from pigjson._plan.walking import rebuilt, replace_inside
from pigjson._signoff.comparing.freedom import HiddenKeys, hidden_keys_in
from pigjson._signoff.comparing.layout import LAST_DIGITS, ORDER_IN_BAG, Layout
from pigjson._signoff.comparing.matching import Leftovers, Match
from pigjson._signoff.comparing.records import Record
from pigjson._signoff.comparing.values import Form
from pigjson._values.casts import caster
from pigjson._values.keys import sort_key
from pigjson._values.rows import Bag

# The records that wait for an excuse are held in memory.
_MOST_RECORDS = 200_000
# How many of those, all with about the same first number, are tried against one true record.
_MOST_TRIED = 200


def tie_sizes(keys: Bag | None) -> list[int]:
    """Count the rows in each tie of a sorted bag, which has only its keys."""
    return [sum(1 for _ in tied) for _, tied in groupby(keys or (), sort_key)]


def with_sums_moved(output: Step, values: Iterable[nodes.Expression]) -> list[Step]:
    """Copy a plan twice for each sum of doubles among these values: with it at its least, and at its most."""
    sums = [
        value
        for value in dict.fromkeys(values)
        if isinstance(value, nodes.Call) and value.function.is_sum and value.type in FLOATS
    ]
    return [_with_call(output, call, _moved(call, sign)) for call in sums for sign in (-1, 1)]


def _with_call(output: Step, old: nodes.Call, new: nodes.Call) -> Step:
    def swap(step: Step) -> Step:
        return replace_inside(step, lambda value: new if value is old else None)

    return rebuilt([output], prepare=swap)[0]


def _moved(call: nodes.Call, sign: int) -> nodes.Call:
    """Move a sum by the most that another order of its terms can change it.

    Each addition may round by half an epsilon of the sum of the terms' sizes, and so may each of Pig's.
    """
    assert call.function.fold
    own, as_double = call.function.fold(call), caster(call.type)

    def step(state: tuple[Any, Any, int], value: Any) -> tuple[Any, Any, int]:
        total, sizes, count = state
        if (number := as_double(value)) is None:
            return state
        return own.step(total, value), own.step(sizes, abs(number)), count + 1

    def finish(state: tuple[Any, Any, int]) -> Any:
        total, sizes, count = state
        if count < 3:  # two terms have the same sum in either order
            return own.finish(total)
        return own.finish(total) + sign * (count - 1) * sys.float_info.epsilon * own.finish(sizes)

    folding = Folding((own.start, own.start, 0), step, finish)
    function = attrs.evolve(
        call.function, fold=lambda _: folding, implement=lambda _: partial(fold_bag, folding)
    )
    return attrs.evolve(call, function=function)


class Truth(NamedTuple):
    """A record that the job gives on its inputs."""

    record: Record
    #: The same record with each sum moved.
    moved: Sequence[Record]
    tie_sizes: Mapping[HiddenKeys, Sequence[int]]


def loosened(layout: Layout) -> Layout:
    """Let each bag that has lost its sort keys be in any order."""
    return _with_ties(layout, dict.fromkeys(hidden_keys_in(layout.freedom), (sys.maxsize,)))


def _with_ties(layout: Layout, sizes: Mapping[HiddenKeys, Sequence[int]]) -> Layout:
    return attrs.evolve(layout, forms=attrs.evolve(layout.forms, tie_sizes=sizes))


class Suspects:
    """The records that have no match, but would have one with any numbers and any ties."""

    def __init__(self, match: Match, layout: Layout) -> None:
        self._match, self._layout, self._loose = match, layout, loosened(layout)
        #: By subfolder and loose form: for each side, its records in the order of their numbers.
        self._waiting: dict[tuple[str, str], list[list[tuple[tuple[float, ...], Record]]]] = {}
        may_vary = layout.freedom.has_inexact or hidden_keys_in(layout.freedom)
        if may_vary and match.left.count + match.right.count <= _MOST_RECORDS:
            found: dict[tuple[str, str], list[list[Any]]] = defaultdict(lambda: [[], []])
            for side, records in enumerate((match.left, match.right)):
                for record in records:
                    form = self._loose.form(record.text)
                    found[record.folder, form.text][side].append((form.numbers, record))
            self._waiting = {key: list(map(sorted, sides)) for key, sides in found.items() if all(sides)}

    def __bool__(self) -> bool:
        return bool(self._waiting)

    def excused_by(self, truths: Iterable[Truth], budget: Budget) -> Match:
        """Give the match again, without each pair of records that one true record allows."""
        result = Match(Leftovers(budget), Leftovers(budget), self._match.equivalent.copy())
        excused: list[list[Record]] = [[], []]
        for truth in truths:
            sides = self._waiting.get((truth.record.folder, self._loose.form(truth.record.text).text))
            if not sides:
                continue
            bounds = _Bounds(truth, _with_ties(self._layout, truth.tie_sizes))
            left, right = (next(bounds.allowed_in(side), None) for side in sides)
            if left is not None and right is not None:
                pair = sides[0].pop(left), sides[1].pop(right)
                result.pair_off(ORDER_IN_BAG if pair[0][0] == pair[1][0] else LAST_DIGITS)
                for records, (_, record) in zip(excused, pair, strict=True):
                    records.append(record)
        for old, new, gone in zip(
            (self._match.left, self._match.right), (result.left, result.right), excused, strict=True
        ):
            counts = Counter(gone)
            for record in old:
                counts[record] -= 1
                if counts[record] < 0:
                    new.add(record)
            new.finish()
        return result


class _Bounds:
    """The least and the most that each number in a true record can be."""

    def __init__(self, truth: Truth, layout: Layout) -> None:
        self._layout, self._form = layout, layout.form(truth.record.text)
        forms = [form for each in truth.moved if (form := layout.form(each.text)).text == self._form.text]
        self._ranges = []
        for position, number in enumerate(self._form.numbers):
            changes = [form.numbers[position] - number for form in forms]
            slack = max(abs(number) * self._form.shares[position], layout.forms.tolerance.amount or 0)
            least = number + sum(change for change in changes if change < 0) - slack
            most = number + sum(change for change in changes if change > 0) + slack
            self._ranges.append((least, most))

    def allowed_in(self, records: Sequence[tuple[tuple[float, ...], Record]]) -> Iterator[int]:
        """Yield the positions of the records that are within the bounds."""
        lowest = tuple(least for least, _ in self._ranges[:1])
        start = bisect_left(records, lowest, key=lambda each: each[0])
        for position in range(start, min(start + _MOST_TRIED, len(records))):
            numbers, record = records[position]
            if numbers and numbers[0] > self._ranges[0][1]:
                return
            if self._allows(self._layout.form(record.text)):
                yield position

    def _allows(self, form: Form) -> bool:
        pairs = zip(form.numbers, self._ranges, strict=False)
        return form.text == self._form.text and all(
            least <= number <= most for number, (least, most) in pairs
        )

"""Shows a person how the records of two outputs differ."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import groupby, zip_longest
from operator import itemgetter
from typing import NamedTuple, TypeAlias

from pigjson._engine.spilling import Budget
from pigjson._errors import printable, shorten
from pigjson._signoff.comparing.layout import Layout
from pigjson._signoff.comparing.matching import MOST_EXAMPLES, Match, in_key_order, shared_out
from pigjson._signoff.comparing.records import Record
from pigjson._signoff.comparing.values import Form, written

# A record with more cells than this is text that happens to hold the delimiter, and no table.
_MOST_COLUMNS = 10_000

#: A column's name, the text of a value's form, and its numbers.
_Cell: TypeAlias = tuple[str, str, tuple[float, ...]]


class ChangedValue(NamedTuple):
    """One column of two records that go together."""

    key: str
    column: str
    pig: str
    new: str


class Evidence(NamedTuple):
    """What a person is shown of a comparison."""

    #: Such as 12 and "the same".
    counts: list[tuple[int, str]]
    changes: list[ChangedValue]
    #: The first records that only the left side has, and only the right.
    only_left: list[str]
    only_right: list[str]

    def lines(self, columns: dict[str, int]) -> list[str]:
        width = max((len(f"{count:,}") for count, _ in self.counts), default=0)
        lines = [f"  {count:>{width},} {printable(what)}" for count, what in self.counts]
        if changed := [f"{name} ({count:,})" for name, count in columns.items() if count]:
            lines += ["", printable(f"Columns that differ: {', '.join(changed)}")]
        lines += [
            printable(f"  {each.key}: {each.column}: {shorten(each.pig, 60)} -> {shorten(each.new, 60)}")
            for each in self.changes
        ]
        examples = [*(f"< {each}" for each in self.only_left), *(f"> {each}" for each in self.only_right)]
        return [*lines, "", *examples] if examples else lines


NO_EVIDENCE = Evidence([], [], [], [])


def _shown(record: Record) -> str:
    return printable(
        f"{record.source}:{record.line}: {shorten(record.text.decode(errors='backslashreplace'), 200)}",
        keep="\t",
    )


def evidence_of(match: Match, left_count: int, names: Sequence[str], changes: list[ChangedValue]) -> Evidence:
    counts = [
        (left_count - match.left.count - match.equivalent.total(), "the same"),
        *((count, f"the same but for {reason}") for reason, count in match.equivalent.items()),
        (match.left.count, f"only in {names[0]}"),
        (match.right.count, f"only in {names[1]}"),
    ]
    examples = ([_shown(record) for record in side.examples] for side in (match.left, match.right))
    return Evidence([each for each in counts if each[0]], changes, *examples)


def changed_columns(
    match: Match, key: Sequence[str], layout: Layout, budget: Budget, processes: int
) -> tuple[Counter[str], list[ChangedValue]]:
    """Count, for each column, the records that differ in it, and give some examples."""
    if not (match.left.count and match.right.count):
        return Counter(), []
    if len(layout.columns(match.left.examples[0].text)) > _MOST_COLUMNS:
        return Counter(), []
    return (
        _by_key(match, key, layout, budget)
        if key
        else (_without_key(match, layout, budget, processes), _likeliest(match, layout))
    )


def _differences(left: Record, right: Record, key: Sequence[str], layout: Layout) -> list[ChangedValue]:
    pigs, new = layout.shown(left.text), layout.shown(right.text)
    absent = Form(""), "(no such column)"
    label = ", ".join(f"{name}={written(pigs.get(name, absent)[1])}" for name in key)
    pairs = {name: (pigs.get(name, absent), new.get(name, absent)) for name in pigs | new}
    return [
        ChangedValue(label or f"{left.source}:{left.line}", name, written(one[1]), written(other[1]))
        for name, (one, other) in pairs.items()
        if not layout.are_close(one[0], other[0])
    ]


def _by_key(
    match: Match, key: Sequence[str], layout: Layout, budget: Budget
) -> tuple[Counter[str], list[ChangedValue]]:
    def key_of(record: Record) -> str:
        shown = layout.shown(record.text)
        return repr([record.folder, *(shown[name][0] for name in key if name in shown)])

    sides = [
        in_key_order(budget, ((key_of(record), tuple(record)) for record in side))
        for side in (match.left, match.right)
    ]
    counts, examples = Counter[str](), list[ChangedValue]()
    left, right = next(sides[0], None), next(sides[1], None)
    while left and right:
        if left[0] == right[0]:
            changes = _differences(Record(*left[1]), Record(*right[1]), key, layout)
            counts.update(change.column for change in changes)
            examples += [change for change in changes if counts[change.column] <= 2]
            del examples[2 * MOST_EXAMPLES :]
        left_key, right_key = left[0], right[0]
        if left_key <= right_key:
            left = next(sides[0], None)
        if right_key <= left_key:
            right = next(sides[1], None)
    return counts, examples


def _without_key(match: Match, layout: Layout, budget: Budget, processes: int) -> Counter[str]:
    """Count the values that differ in each column, where there is no key to pair the records by."""
    pairs = zip_longest(*((record.text for record in side) for side in (match.left, match.right)))
    values = shared_out(partial(_surplus_of_values, layout), pairs, processes)
    lacking = Counter[str](), Counter[str]()
    for (name, *_), alike in groupby(in_key_order(budget, values), itemgetter(0)):
        surplus = sum(count for _, count in alike)
        lacking[surplus > 0][name] += abs(surplus)
    return lacking[0] & lacking[1]


def _surplus_of_values(layout: Layout, pairs: Iterable[Sequence[bytes | None]]) -> list[tuple[_Cell, int]]:
    """Say how much more often the right records have each value than the left ones do."""
    surplus: dict[_Cell, int] = defaultdict(int)
    for pair in pairs:
        for sign, text in zip((-1, 1), pair, strict=True):
            if text is None:
                continue
            for name, (form, _) in layout.shown(text).items():
                rounded = tuple(float(f"{number:.9g}") for number in form.numbers) if form.numbers else ()
                surplus[name, form.text, rounded] += sign
    return [(cell, count) for cell, count in surplus.items() if count]


def _likeliest(match: Match, layout: Layout) -> list[ChangedValue]:
    """Pair the first few leftovers with those most like them, if they have more columns alike than not."""
    examples = []
    for left in match.left.examples:
        changes = min((_differences(left, right, [], layout) for right in match.right.examples), key=len)
        if len(changes) * 2 <= max(len(layout.columns(left.text)), 2):
            examples += changes
    return examples[: 2 * MOST_EXAMPLES]

"""`diff`, and the result of comparing two outputs, which `verify` has too."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from typing import Literal, NamedTuple, TypeAlias

import attrs

from pigjson._errors import UsageError, did_you_mean, printable, shorten
from pigjson._schema.types import TupleType
from pigjson.latin._signoff.comparing import (
    MEMORY,
    ChangedValue,
    Match,
    Summary,
    changed_columns,
    match_any_order,
    match_in_order,
    summarize,
)
from pigjson.latin._signoff.freedom import with_any_order, with_tolerance
from pigjson.latin._signoff.records import Record, Records
from pigjson.latin._signoff.reports import Entry
from pigjson.latin._signoff.values import Layout
from pigjson.relations._engine.spilling import Budget
from pigjson.relations._plan.types import Fields

Verdict: TypeAlias = Literal["equal", "equivalent", "differs", "unchecked"]

BOTH_EMPTY = "both sides are empty"
_DELIMITERS = "\t\x01,|;"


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


def counts_by_column(counts: Counter[str], names: Sequence[str]) -> dict[str, int]:
    return dict.fromkeys(names, 0) | counts


@attrs.frozen
class DiffReport(Entry):
    """The result of `diff`. docs/signoff.md defines each attribute. The left side is called Pig's."""

    ok: bool
    verdict: Verdict
    pig_records: int
    new_records: int
    columns: dict[str, int]
    reasons: list[str]
    pig_digest: str
    new_digest: str
    _evidence: Evidence = attrs.field(repr=False)

    def __str__(self) -> str:
        verdict = "differ" if self.verdict == "differs" else f"are {self.verdict}"
        counts = (
            "both are empty"
            if BOTH_EMPTY in self.reasons
            else f"{self.pig_records:,} and {self.new_records:,} records"
        )
        return "\n".join([f"The outputs {verdict}: {counts}.", *self._evidence.lines(self.columns)])


def check_tolerance(tolerance: float | None) -> None:
    if tolerance is not None and not 0 <= tolerance < 1:
        raise UsageError(f"a tolerance is a share from 0 to below 1, such as 1e-9, not {tolerance}")


def guessed_delimiter(records: Records) -> str:
    first = next(iter(records), None)
    return next((each for each in _DELIMITERS if first and each.encode() in first.text), "\t")


def column_names(sides: Sequence[Records], layout: Layout) -> list[str]:
    first = next((record for side in sides for record in side), None)
    return list(layout.columns(first.text)) if first else [field.name for field in layout.fields or ()]


def diff(
    paths: Sequence[str],
    ordered: bool,
    exact: bool,
    fields: Fields,
    by: Sequence[str],
    tolerance: float | None,
) -> DiffReport:
    check_tolerance(tolerance)
    with closing(Budget(MEMORY)) as budget:
        sides = [Records(path, budget) for path in paths]
        fields = fields or sides[0].stored_fields()
        freedom = fields and with_tolerance(with_any_order(TupleType(fields)), TupleType(fields))
        layout = Layout(guessed_delimiter(sides[0]), False, fields, freedom or None, exact, tolerance or 0)
        names = column_names(sides, layout)
        key = [_key_column(name, names) for name in by if names]
        summaries = list(map(summarize, sides))
        match = (
            match_in_order(sides, layout, budget)
            if ordered
            else match_any_order(sides, summaries, layout, budget)
        )
        counts, changes = changed_columns(match, key, layout, budget)
        return DiffReport(
            match.is_complete,
            verdict_on(match),
            summaries[0].count,
            summaries[1].count,
            counts_by_column(counts, names),
            reasons_for(match, summaries),
            summaries[0].digest,
            summaries[1].digest,
            evidence_of(match, summaries[0].count, paths, changes),
        )


def _key_column(name: str, names: Sequence[str]) -> str:
    """Find a column by its name, with or without a prefix, or by its position."""
    position = name.removeprefix("$")
    found = [each for each in names if name in (each, each.rpartition("::")[2])]
    if not found and position.isdecimal() and int(position) < len(names):
        return names[int(position)]
    if len(found) != 1:
        hint = (
            did_you_mean(name, names)
            or f"; the columns are {shorten(', '.join(names), 200)}, and -s can name them"
        )
        raise UsageError(f"there is no single column {name}{hint}")
    return found[0]


def verdict_on(match: Match) -> Verdict:
    if not match.is_complete:
        return "differs"
    return "equivalent" if match.equivalent else "equal"


def reasons_for(match: Match, summaries: Sequence[Summary]) -> list[str]:
    reasons = list(match.equivalent)
    if not match.is_complete:
        reasons.append(
            f"{match.left.count:,} of Pig's records and {match.right.count:,} of the new ones have no match"
        )
    return reasons if summaries[0].count or summaries[1].count else [BOTH_EMPTY]

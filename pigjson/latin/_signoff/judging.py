"""Gives the verdict on one output, with what the plan knows of where Pig's result is free."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from typing import NamedTuple

import attrs

from pigjson._errors import PigJsonError
from pigjson._schema.types import TupleType
from pigjson.latin._planning.script import Dump, Store
from pigjson.latin._signoff import ties
from pigjson.latin._signoff.comparing import (
    MEMORY,
    ChangedValue,
    Match,
    changed_columns,
    match_any_order,
    match_in_order,
    match_records,
    summarize,
)
from pigjson.latin._signoff.diffing import (
    Evidence,
    Verdict,
    column_names,
    counts_by_column,
    evidence_of,
    guessed_delimiter,
    reasons_for,
    verdict_on,
)
from pigjson.latin._signoff.freedom import Freedoms, with_tolerance
from pigjson.latin._signoff.records import Record, Records
from pigjson.latin._signoff.trial import Trial
from pigjson.latin._signoff.values import Form, Layout, are_close
from pigjson.relations._engine.spilling import Budget
from pigjson.relations._plan import nodes
from pigjson.relations._plan.interfaces import Storer, UserCode
from pigjson.relations._storages import CSVExcelStorage, MultiStorage, PigStorage
from pigjson.relations._storages.text import delimiter_byte

#: How far apart two sums of doubles may be, as a share of the greater.
DEFAULT_TOLERANCE = 1e-12
TIES_AT_LIMIT = "which tied rows pass a LIMIT"
ORDER_OF_TIES = "the order of rows that are tied in the sort"


class Judgement(NamedTuple):
    verdict: Verdict
    pig_records: int | None
    new_records: int | None
    columns: dict[str, int]
    reasons: list[str]
    pig_digest: str | None
    new_digest: str | None
    evidence: Evidence


class Judge:
    def __init__(
        self,
        output: Store | Dump,
        trial: Trial,
        freedoms: Freedoms,
        tolerance: float | None,
        storer: Storer | None = None,
    ) -> None:
        self._output, self._trial, self._freedoms = output, trial, freedoms
        self._storer = storer or (output.storer if isinstance(output, Store) else None)
        freedom, fields = freedoms.of(output.step), output.step.fields
        if tolerance is not None:
            freedom = with_tolerance(freedom, TupleType(fields or ()))
        delimiter = "\t"
        if isinstance(self._storer, PigStorage | CSVExcelStorage | MultiStorage):
            delimiter = delimiter_byte(self._storer.delimiter).decode("latin-1")
        self._layout = Layout(
            delimiter,
            isinstance(self._storer, CSVExcelStorage),
            fields,
            freedom,
            tolerance=DEFAULT_TOLERANCE if tolerance is None else tolerance,
        )
        self._budget = Budget(MEMORY)

    def _records(self, path: str) -> Records:
        storer = self._storer
        if isinstance(storer, CSVExcelStorage):
            return Records(path, self._budget, storer.writes_names, storer.multiline == "YES_MULTILINE")
        return Records(path, self._budget, False, False)

    def lacking(self, left: str, right: str) -> int:
        """Count the records of one output that another lacks."""
        with closing(self._budget):
            sides = [self._records(left), self._records(right)]
            return match_any_order(sides, list(map(summarize, sides)), self._layout, self._budget).left.count

    def judge(self, pigs: str, new: str) -> Judgement:
        with closing(self._budget):
            sides = [self._records(pigs), self._records(new)]
            if isinstance(self._storer, UserCode):
                self._layout = attrs.evolve(self._layout, delimiter=guessed_delimiter(sides[0]))
            summaries = list(map(summarize, sides))
            match = match_any_order(sides, summaries, self._layout, self._budget)
            verdict, reasons = verdict_on(match), reasons_for(match, summaries)
            if chance := self._freedoms.chance_in(self._output.step):
                verdict, reasons = "unchecked", [f"it depends on {chance}, so no two runs need agree"]
            elif (
                verdict == "differs"
                and match.left.count == match.right.count
                and self._has_other_tied_rows(sides, match)
            ):
                verdict, reasons = "equivalent", [*match.equivalent, TIES_AT_LIMIT]
            if verdict in ("equal", "equivalent") and summaries[0].sequence != summaries[1].sequence:
                verdict, reasons = self._with_order(sides, match, verdict, reasons)
            elif verdict == "differs":
                reasons += self._hints()

            names = column_names(sides, self._layout)
            key = self._named(ties.pairing_columns(self._output.step), names)
            counts, changes = Counter[str](), list[ChangedValue]()
            if verdict == "differs":
                counts, changes = changed_columns(match, key, self._layout, self._budget)
            evidence = evidence_of(match, summaries[0].count, ["Pig's output", "the new output"], changes)
            counted = counts_by_column(counts, names)
            return Judgement(
                verdict,
                summaries[0].count,
                summaries[1].count,
                counted,
                reasons,
                summaries[0].digest,
                summaries[1].digest,
                evidence,
            )

    def _named(self, positions: Sequence[int], names: Sequence[str]) -> list[str]:
        return (
            [names[position] for position in positions]
            if len(names) == len(self._output.step.fields or ())
            else []
        )

    def _values_in(self, record: Record, positions: Sequence[int]) -> list[Form]:
        forms = list(self._layout.forms(record.text).values())
        return [forms[at] for at in positions] if len(forms) == len(self._output.step.fields or ()) else forms

    def _has_other_tied_rows(self, sides: Sequence[Records], match: Match) -> bool:
        """Whether both sides are among the results that a LIMIT allows.

        That takes another reading of the inputs.
        """
        if not isinstance(self._storer, Storer) or ties.bounds_of(self._output.step) is None:
            return False
        try:
            bounds = ties.bounds_of(self._trial.run()[self._output].step)
            if bounds is None:
                return False
            least, most = map(self._records, self._trial.stored([bounds.least, bounds.most], self._storer))
        except PigJsonError:  # with --new-output, the inputs may not be at hand
            return False
        for side in sides:
            if self._match(least, side).left.count or self._match(side, most).left.count:
                return False
        groups = [
            (
                record._replace(text=repr(self._values_in(record, bounds.group_columns)).encode())
                for record in leftovers
            )
            for leftovers in (match.left, match.right)
        ]
        return (
            not bounds.group_columns or match_records(groups, Layout(is_exact=True), self._budget).is_complete
        )

    def _match(self, left: Iterable[Record], right: Iterable[Record]) -> Match:
        return match_records([left, right], self._layout, self._budget)

    def _with_order(
        self, sides: Sequence[Records], match: Match, verdict: Verdict, reasons: list[str]
    ) -> tuple[Verdict, list[str]]:
        """Judge the order of two sides that have the same records, as far as the script sorts them."""
        order = ties.sorting_of(self._output.step)
        if order is None or isinstance(self._storer, MultiStorage):
            return verdict, reasons
        if match_in_order(sides, self._layout, self._budget).left.count <= match.left.count == 0:
            return verdict, reasons
        if not self._differ_only_in_ties(sides, order, match):
            return "differs", ["the records are the same, but their order is not, and the script sorts them"]
        return "equivalent", reasons if TIES_AT_LIMIT in reasons else [*reasons, ORDER_OF_TIES]

    def _differ_only_in_ties(self, sides: Sequence[Records], order: nodes.Order, match: Match) -> bool:
        step = self._output.step
        if (columns := ties.sort_columns(step, order)) is not None:
            keys = ((self._values_in(record, columns) for record in side) for side in sides)
            pairs = (pair for rows in zip(*keys, strict=True) for pair in zip(*rows, strict=False))
            return all(are_close(left, right, self._layout.tolerance) for left, right in pairs)
        try:
            ranks = ties.ranks_of(self._trial.run()[self._output].step)
            if ranks is None:
                return False
            in_order = Records(self._trial.stored([ranks], PigStorage())[0], self._budget)
        except PigJsonError:
            return False
        return self._match(*(self._in_ranks(side, in_order) for side in sides)).left.count == match.left.count

    def _in_ranks(self, side: Records, ranks: Records) -> Iterator[Record]:
        """Put each record in a folder for the rank of its place, so that it matches only within its tie."""
        numbers = (record.text.decode() for record in ranks)
        has_header = isinstance(self._storer, CSVExcelStorage) and self._storer.writes_names
        for position, record in enumerate(side):
            yield record._replace(
                folder="header" if has_header and position == 0 else next(numbers, f"beyond {position}")
            )

    def _hints(self) -> list[str]:
        """Say where Pig's result may vary in a way that isn't followed here."""
        hints = []
        for step, values in self._freedoms.upstream(self._output.step):
            nested = [value.relation for value in values if isinstance(value, nodes.Nested)]
            if any(isinstance(each, nodes.Limit) for each in (step, *nested)) and not ties.bounds_of(
                self._output.step
            ):
                hints.append(
                    "a LIMIT on the way may have let other tied rows pass, which can't be checked here"
                )
            if any(
                isinstance(value, nodes.Call) and value.function.reads_order and not value.function.code
                for value in values
            ):
                hints.append(
                    "a function on the way depends on the order inside a bag, "
                    "which Pig leaves open unless it is sorted"
                )
        return list(dict.fromkeys(hints))

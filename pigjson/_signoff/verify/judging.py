"""Gives the verdict on one output, with what the plan knows of where Pig's result is free."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing

from pigjson._engine.spilling import Budget
from pigjson._errors import PigJsonError
from pigjson._plan import nodes, steps
from pigjson._plan.interfaces import Storer
from pigjson._plan.nodes import Step
from pigjson._plan.types import UNTYPED
from pigjson._schema.types import Field
from pigjson._script.planning.actions import Dump, Store
from pigjson._signoff.comparing.allowances import Allowances
from pigjson._signoff.comparing.containers import differences, schema_text
from pigjson._signoff.comparing.freedom import Freedom, Freedoms, hidden_keys_in
from pigjson._signoff.comparing.layout import Layout
from pigjson._signoff.comparing.listing import SCHEMA_FILE, Listing, list_output
from pigjson._signoff.comparing.matching import MEMORY, Match, match_in_order, match_records
from pigjson._signoff.comparing.pair import Judgement, Known, Pair, Verdict
from pigjson._signoff.comparing.records import Record, Records, unlike_pairs
from pigjson._signoff.comparing.syntaxes import Dumped, syntax_of
from pigjson._signoff.comparing.values import Form, Forms
from pigjson._signoff.verify import leeway, ties
from pigjson._signoff.verify.trial import DumpStorage, Trial
from pigjson._storages import CSVExcelStorage, MultiStorage

TIES_AT_LIMIT = "which tied rows pass a LIMIT"
ORDER_OF_TIES = "the order of rows that are tied in the sort"


def _known_of(step: Step, storer: Storer | None, freedom: Freedom, forms: Forms) -> Known:
    fields, positions = list(step.fields or ()), list(range(len(step.fields or ())))
    if isinstance(storer, MultiStorage):
        positions = storer.written_positions(len(fields))
    spare = Field("(after the last delimiter)", UNTYPED)
    is_csv = isinstance(storer, CSVExcelStorage)
    return Known(
        [fields[at] if at < len(fields) else spare for at in positions],
        freedom.of_some(positions),
        forms,
        Dumped() if isinstance(storer, DumpStorage) else syntax_of(storer),
        has_header=None if storer is None else is_csv and storer.writes_names,
        has_line_breaks=isinstance(storer, CSVExcelStorage) and storer.multiline == "YES_MULTILINE",
    )


def count_unmatched(step: Step, storer: Storer, freedoms: Freedoms, paths: Sequence[str]) -> tuple[int, int]:
    """Count, for each of two outputs of one STORE, its records that the other lacks."""
    with closing(Budget(MEMORY)) as budget:
        known = _known_of(step, storer, freedoms.of(step), Forms())
        match = Pair(list(map(list_output, paths)), known, (), budget).match_any_order()
        return match.left.count, match.right.count


def judge(
    output: Store | Dump,
    listings: Sequence[Listing],
    trial: Trial,
    freedoms: Freedoms,
    allowances: Allowances,
) -> tuple[Judgement, list[str]]:
    """Give the verdict on Pig's output and the new one, and notes on what it rests on."""
    with closing(Budget(MEMORY)) as budget:
        own = _Judge(output, listings, trial, freedoms, allowances, budget)
        return own.judgement(), own.notes


class _Judge:
    def __init__(
        self,
        output: Store | Dump,
        listings: Sequence[Listing],
        trial: Trial,
        freedoms: Freedoms,
        allowances: Allowances,
        budget: Budget,
    ) -> None:
        self._output, self._step = output, output.step
        self._trial, self._freedoms, self._budget = trial, freedoms, budget
        storer = output.storer if isinstance(output, Store) else DumpStorage()
        self._storer = storer if isinstance(storer, Storer) else None
        known = _known_of(self._step, self._storer, freedoms.of(self._step), Forms(allowances.tolerance))
        self._pair = Pair(listings, known, allowances.ignored, budget, trial.jobs)
        self._layout = self._pair.layout
        self.notes: list[str] = []

    def judgement(self) -> Judgement:
        pair = self._pair
        plain_match = pair.match_any_order()
        chance = self._freedoms.chance_in(self._without_ignored_columns())
        match = plain_match if chance else self._with_leeway(plain_match)
        unlike = self._container_differences()
        verdict, reasons = pair.verdict_on(match, unlike)
        if chance:
            verdict, reasons = "unchecked", [f"it depends on {chance}, so no two runs need agree"]
        elif verdict == "differs" and not unlike and (excuse := self._excuse_at_limit(match)):
            verdict, reasons = excuse
        elif verdict == "differs" and not match.is_complete:
            reasons += self._hints()
        if verdict in ("equal", "equivalent"):
            verdict, reasons = self._with_order(plain_match, verdict, reasons)

        positions = self._in_records(ties.pairing_columns(self._step)) or []
        names = pair.column_names
        key = [names[at] for at in positions] if len(names) == len(self._layout.fields) else []
        titles = ["Pig's output", "the new output"]
        return pair.judgement(verdict, reasons, match, key, titles, bool(ties.sorting_of(self._step)))

    def _without_ignored_columns(self) -> Step:
        items = steps.all_columns(self._step) if self._step.fields else []
        pairs = list(zip(self._step.fields or (), items, strict=False))
        kept = [item for field, item in pairs if not self._pair.is_ignored(field.name)]
        return self._step if len(kept) == len(pairs) or not kept else steps.select(self._step, kept)

    def _container_differences(self) -> list[str]:
        pigs, new = self._pair.containers
        stored = self._storer and self._storer.stored_fields(self._step.fields)
        if stored and pigs.side_files == {} and new.side_files:
            # This storer always writes those files, so they were lost when Pig's output was copied.
            wanted = schema_text(field for field in stored if not self._pair.is_ignored(field.name))
            if new.side_files.get(SCHEMA_FILE) == wanted:
                self.notes.append(f"Pig's copy has no {SCHEMA_FILE}, so the new one was held to the script")
                pigs = pigs._replace(side_files=None)
        return differences(pigs, new)

    def _in_records(self, positions: Sequence[int]) -> list[int] | None:
        """Say where some of the relation's fields are in the records. None if one isn't there."""
        names = [field.name for field in self._layout.fields]
        wanted = [(self._step.fields or ())[position].name for position in positions]
        return list(map(names.index, wanted)) if all(name in names for name in wanted) else None

    def _values_in(self, record: Record, columns: Sequence[int]) -> list[Form]:
        forms = self._layout.forms_by_position(record.text)
        return [forms[at] for at in columns] if len(forms) == len(self._layout.fields) else forms

    def _executed(self) -> Step:
        """Give the output's step in the plan that has been run, whose LOADs have their files."""
        return self._trial.run()[self._output].step

    def _stored(self, relations: Sequence[Step]) -> list[Records]:
        assert self._storer
        folders = self._trial.stored(relations, self._storer)
        return [self._pair.read_alike(list_output(folder)) for folder in folders]

    def _with_leeway(self, match: Match) -> Match:
        """Pair off more records, by what another reading of the inputs shows."""
        suspects = leeway.Suspects(match, self._layout)
        if not (suspects and self._storer):
            return match
        try:
            return suspects.excused_by(self._truths(), self._budget)
        except PigJsonError:  # with --new-output, the inputs may not be at hand
            return match

    def _truths(self) -> Iterator[leeway.Truth]:
        assert self._storer
        step = self._executed()
        values = [value for _, found in self._freedoms.upstream(step) for value in found]
        has_sums = self._layout.freedom.has_inexact and self._layout.forms.tolerance.share != 0
        true, *moved = self._stored([step, *leeway.with_sums_moved(step, values if has_sums else ())])
        # A sum that decides which rows there are can put the others out of step.
        count = true.count()
        moved = [records for records in moved if records.count() == count]

        # The two plans are alike, but their nodes are not the same objects.
        planned, executed = (hidden_keys_in(self._freedoms.of(each)) for each in (self._step, step))
        sizes = {}
        for key, (owner, keys) in zip(planned, executed, strict=False):
            extended = ties.with_extra_column(step, owner, keys)
            if extended and (bags := self._trial.last_column(extended, self._storer, count, self._budget)):
                sizes[key] = map(leeway.tie_sizes, bags)
        for record, *others in zip(true, *moved, strict=True):
            yield leeway.Truth(record, others, {key: next(each) for key, each in sizes.items()})

    def _excuse_at_limit(self, match: Match) -> tuple[Verdict, list[str]] | None:
        """Give the verdict on two sides that differ, if the ties at a LIMIT are or may be the cause."""
        try:
            if self._has_other_tied_rows(match):
                return "equivalent", [*match.reasons, TIES_AT_LIMIT]
        except PigJsonError as error:  # with --new-output, the inputs may not be at hand
            reason = f"the records differ, and only the inputs can show {TIES_AT_LIMIT} ({error})"
            return "unchecked", [reason]
        return None

    def _has_other_tied_rows(self, match: Match) -> bool:
        """Whether both sides are among the results that a LIMIT allows.

        That takes another reading of the inputs.
        """
        if match.left.count != match.right.count or not (self._storer and self._bounds_of(self._step)):
            return False
        if not (bounds := self._bounds_of(self._executed())):
            return False
        true, least, most = self._stored([self._executed(), bounds.least, bounds.most])
        for side in self._pair.sides:
            if self._match(least, side).left.count or self._match(side, most).left.count:
                return False
        if (columns := self._in_records(bounds.group_columns)) is None:
            return False

        def groups_of(records: Records) -> Iterator[Record]:
            for record in records:
                keys = self._values_in(record, columns) if columns else []
                yield record._replace(folder="", text=repr(keys).encode())

        # Whichever rows a LIMIT takes, it takes as many of them, in all and from each group.
        return all(
            match_records([groups_of(true), groups_of(side)], Layout(), self._budget).is_complete
            for side in self._pair.sides
        )

    def _bounds_of(self, step: Step) -> ties.Bounds | None:
        return ties.bounds_of(step, self._freedoms.stored_for)

    def _match(self, left: Iterable[Record], right: Iterable[Record]) -> Match:
        return match_records([left, right], self._layout, self._budget)

    def _with_order(
        self, plain_match: Match, verdict: Verdict, reasons: list[str]
    ) -> tuple[Verdict, list[str]]:
        """Judge the order of two sides that have the same records, as far as the script sorts them.

        `plain_match` is the match before anything was excused by the inputs.
        """
        order, (pigs, new) = ties.sorting_of(self._step), self._pair.summaries
        if order is None or pigs.sequence == new.sequence:
            return verdict, reasons
        out_of_place = match_in_order(self._pair.sides, self._layout, self._budget).left.count
        if not out_of_place:
            return verdict, reasons
        if not (self._have_the_same_keys(order) or self._have_the_same_ranks(plain_match)):
            return "differs", ["the records are the same, but their order is not, and the script sorts them"]
        is_explained = TIES_AT_LIMIT in reasons or out_of_place == plain_match.left.count
        return "equivalent", reasons if is_explained else [*reasons, ORDER_OF_TIES]

    def _have_the_same_keys(self, order: nodes.Order | nodes.Rank) -> bool:
        """Whether the records show the keys that they are sorted by, and those come in the same order."""
        positions = ties.sort_columns(self._step, order)
        if positions is None or (columns := self._in_records(positions)) is None:
            return False
        for left, right in unlike_pairs(self._pair.sides):
            assert left and right
            pairs = zip(self._values_in(left, columns), self._values_in(right, columns), strict=False)
            if left.folder != right.folder or not all(self._layout.are_close(*each) for each in pairs):
                return False
        return True

    def _have_the_same_ranks(self, match: Match) -> bool:
        """Whether each record that has a match finds it within its own tie, as the inputs show those."""
        count = self._pair.summaries[0].length
        try:
            ranked = ties.with_ranks(self._executed())
            ranks = self._trial.last_column(ranked, self._storer, count, self._budget) if ranked else None
        except PigJsonError:
            return False
        if ranks is None:
            return False
        sides = [
            (
                record._replace(folder=f"{rank}/{record.folder}")
                for record, rank in zip(side, ranks, strict=True)
            )
            for side in self._pair.sides
        ]
        in_ties = self._match(*sides)
        if in_ties.left.count != match.left.count:
            return False
        # Two records that only the inputs could excuse may still have changed places.
        loose, only_at_limit = leeway.loosened(self._layout), not leeway.Suspects(match, self._layout)
        places = [
            (record._replace(text=loose.form(record.text).text.encode()) for record in side)
            for side in (in_ties.left, in_ties.right)
        ]
        return only_at_limit or match_records(places, Layout(), self._budget).is_complete

    def _hints(self) -> list[str]:
        """Say where Pig's result may vary in a way that isn't followed here."""
        hints = []
        for step, values in self._freedoms.upstream(self._step):
            nested = [value.relation for value in values if isinstance(value, nodes.Nested)]
            has_limit = any(isinstance(each, nodes.Limit) for each in (step, *nested))
            if has_limit and not self._bounds_of(self._step):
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

"""An audit's counts. They only ever add, so tallies of parts of the data merge."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

import attrs

from pigjson._auditing.verdicts import Outcome, Verdict
from pigjson._inference.shapes import Shape

MAX_EXAMPLES = 3
_MAX_MEMBERS = 100
_OTHER_MEMBERS = "(other members)"


@attrs.frozen
class Example:
    """What Pig gave a field in one record, and what the field's own member holds, both as JSON values."""

    source: str
    line: int | None
    pig: Any
    named: Any
    _why: str = attrs.field(default="", repr=False)
    #: The member doesn't fit the field's type, so reading by name gives null as well.
    _fits_no_mode: bool = attrs.field(default=False, repr=False)


@attrs.define
class FieldTally:
    verdicts: Counter[Verdict] = attrs.Factory(Counter)
    read_from: Counter[str] = attrs.Factory(Counter)
    #: The member that Pig read, in the records that are unverified.
    guesses: Counter[str] = attrs.Factory(Counter)
    examples: defaultdict[Verdict, list[Example]] = attrs.Factory(lambda: defaultdict(list))


@attrs.define
class Tally:
    records: int = 0
    affected: int = 0
    silent: int = 0
    unreadable: int = 0
    unreadable_examples: list[Example] = attrs.Factory(list)
    fields: defaultdict[str, FieldTally] = attrs.Factory(lambda: defaultdict(FieldTally))
    shape: Shape = attrs.Factory(Shape)

    def add(self, outcome: Outcome, times: int = 1) -> None:
        self.records += times
        if outcome.affected:
            self.affected += times
        if outcome.silent:
            self.silent += times
        self.add_verdicts(outcome, times)

    def add_verdicts(self, outcome: Outcome, times: int) -> None:
        for path, verdict, members in outcome.fields:
            field = self.fields[path]
            field.verdicts[verdict] += times
            for member in members:
                _count(field.read_from, member, times)
                if verdict is Verdict.UNVERIFIED:
                    _count(field.guesses, member, times)

    def wants_example(self, path: str, verdict: Verdict) -> bool:
        return verdict is not Verdict.OK and len(self.fields[path].examples[verdict]) < MAX_EXAMPLES

    def add_unreadable(self, source: str, line: int | None, why: str) -> None:
        self.records += 1
        self.unreadable += 1
        _keep(self.unreadable_examples, [Example(source, line, None, None, why)])

    def merge(self, other: Tally, lines_before: int = 0) -> Tally:
        """Add the tally of the data that follows."""
        self.records += other.records
        self.affected += other.affected
        self.silent += other.silent
        self.unreadable += other.unreadable
        _keep(self.unreadable_examples, other.unreadable_examples, lines_before)
        self.shape.merge(other.shape)
        for path, theirs in other.fields.items():
            ours = self.fields[path]
            ours.verdicts += theirs.verdicts
            for counts, more in ((ours.read_from, theirs.read_from), (ours.guesses, theirs.guesses)):
                for member, times in more.items():
                    _count(counts, member, times)
            for verdict, examples in theirs.examples.items():
                _keep(ours.examples[verdict], examples, lines_before)
        return self


def _count(counts: Counter[str], member: str, times: int) -> None:
    counts[member if member in counts or len(counts) < _MAX_MEMBERS else _OTHER_MEMBERS] += times


def _keep(examples: list[Example], more: Iterable[Example], lines_before: int = 0) -> None:
    for example in more:
        if len(examples) < MAX_EXAMPLES:
            examples.append(attrs.evolve(example, line=example.line + lines_before if example.line else None))

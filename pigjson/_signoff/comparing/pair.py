"""Opens Pig's output and the new one in the same way, and compares their containers and records."""

from __future__ import annotations

import hashlib
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from contextlib import closing
from functools import cached_property, partial
from typing import Literal, NamedTuple, TypeAlias

import attrs

from pigjson._engine.spilling import Budget
from pigjson._plan.types import UNTYPED
from pigjson._schema.types import Field
from pigjson._signoff.comparing.allowances import Accepted, Allowances, is_called
from pigjson._signoff.comparing.containers import Container, container_of, stored_fields
from pigjson._signoff.comparing.evidence import (
    NO_EVIDENCE,
    ChangedValue,
    Evidence,
    changed_columns,
    evidence_of,
)
from pigjson._signoff.comparing.freedom import Freedom, hidden_keys_in
from pigjson._signoff.comparing.layout import Layout
from pigjson._signoff.comparing.listing import SCHEMA_FILE, Listing
from pigjson._signoff.comparing.matching import Match, match_in_order, match_records, match_tagged
from pigjson._signoff.comparing.records import Records
from pigjson._signoff.comparing.sieve import Sieve, Summary
from pigjson._signoff.comparing.syntaxes import (
    DELIMITERS,
    WITH_TABS,
    Csv,
    Delimited,
    Json,
    Syntax,
    as_bytes,
    as_text,
    guessed_syntax,
)
from pigjson._signoff.comparing.values import Forms
from pigjson._sources.cores import Jobs, process_count
from pigjson._storages import AvroStorage

Verdict: TypeAlias = Literal["equal", "equivalent", "accepted", "differs", "unchecked"]

PASSING = ("equal", "equivalent", "accepted")
BOTH_EMPTY = "both sides are empty"


@attrs.frozen
class Known:
    """What a script, or the user, says about an output before it is read.

    Args:
        fields: Those that its records have, which is none if nobody knows them.
        freedom: How each of those may vary, by its position.
        syntax: How its lines are written. Without it, the first record has to tell.
        has_header: Whether each file starts with a header. If None, one that lists the fields' names does.
        has_line_breaks: Whether a record may have one between quotes. If None, the output has to tell.
    """

    fields: Sequence[Field]
    freedom: Freedom
    forms: Forms
    syntax: Syntax | None = None
    has_header: bool | None = None
    has_line_breaks: bool | None = None


@attrs.frozen
class Judgement:
    """The verdict on one output. docs/signoff.md defines most of the attributes."""

    verdict: Verdict
    reasons: list[str]
    pig_records: int | None = None
    new_records: int | None = None
    columns: dict[str, int] = attrs.Factory(dict)
    pig_digest: str | None = None
    new_digest: str | None = None
    evidence: Evidence = NO_EVIDENCE
    #: The ignored names that it has columns for, each with the full names of those.
    ignored: dict[str, list[str]] = attrs.Factory(dict)
    accepted: Accepted | None = None

    def under(self, allowances: Allowances, path: str) -> Judgement:
        """Let a difference pass, if it is the very one that was agreed."""
        accepted = allowances.acceptance(path, self.pig_digest, self.new_digest)
        if self.verdict != "differs" or not accepted:
            return self
        reasons = [accepted.sentence, *self.reasons]
        return attrs.evolve(self, verdict="accepted", reasons=reasons, accepted=accepted)


class _Start(NamedTuple):
    """What the start of an output tells."""

    syntax: Syntax
    #: The names of the first record's columns, and whether the output itself gives them.
    names: list[str]
    has_own_names: bool


# These three aren't closures, since a worker process has to be sent them.


def _is_header(has_header: bool | None, headers: Collection[bytes], line: bytes) -> bool:
    return line.removesuffix(b"\r") in headers if has_header is None else has_header


def _is_among(wanted: Collection[str], in_avro: bool, name: str) -> bool:
    return any(is_called(name, each, in_avro) for each in wanted)


def _trimmed(
    syntax: Syntax, fields: Sequence[Field], is_ignored: Callable[[str], bool], record: bytes
) -> bytes:
    text = record.removesuffix(b"\r")
    return as_bytes(syntax.without(as_text(text), fields, is_ignored)) + record[len(text) :]


class Pair:
    """Two outputs. Their records, and `layout`, are without the columns that are ignored."""

    def __init__(
        self,
        listings: Sequence[Listing],
        known: Known,
        ignored: Sequence[str],
        budget: Budget,
        jobs: Jobs = 1,
    ) -> None:
        self._known, self._budget = known, budget
        positions = {f"${position}": field.name for position, field in enumerate(known.fields)}
        self._ignored = {name: positions.get(name, name) for name in ignored}
        self.sides = [self._records(listing) for listing in listings]
        size = sum(side.size or 0 for side in self.sides)
        #: How many may share the work.
        self._processes = process_count(jobs, size) if all(side.is_local for side in self.sides) else 1
        #: One for each side, once they have been matched.
        self.summaries: list[Summary] = []
        self._has_avro = any(
            isinstance(format, AvroStorage) for side in self.sides for format in side.formats.values()
        )
        starts = list(map(self._start_of, self.sides))
        self._syntax = next((start.syntax for start in starts if start), known.syntax or WITH_TABS)
        widths = [len(start.names) for start in starts if start]
        self._names = [field.name for field in known.fields] or self._numbered(widths)
        #: The name of every column that either side has.
        self.all_names = dict.fromkeys(field.name for field in known.fields)
        for side, start in zip(self.sides, starts, strict=True):
            self.all_names |= dict.fromkeys(self._leave_out(side, start, may_add=side is self.sides[1]))
        kept = [at for at, field in enumerate(known.fields) if not self.is_ignored(field.name)]
        freedom = known.freedom.of_some(kept) if known.fields else known.freedom
        self.layout = Layout(self._syntax, [known.fields[at] for at in kept], freedom, known.forms)

    def is_called(self, name: str, wanted: str) -> bool:
        return is_called(name, wanted, self._has_avro)

    def is_ignored(self, name: str) -> bool:
        return _is_among(self._ignored.values(), self._has_avro, name)

    def read_alike(self, listing: Listing) -> Records:
        """Open another output of the same STORE."""
        records = self._records(listing)
        self._leave_out(records, self._start_of(records), may_add=False)
        return records

    def _records(self, listing: Listing) -> Records:
        known = self._known
        headers = {as_bytes(each.join(field.name for field in known.fields)) for each in DELIMITERS}
        is_header = partial(_is_header, known.has_header, headers if len(known.fields) > 1 else ())
        return Records(listing, self._budget, known.fields, is_header, known.has_line_breaks)

    def _start_of(self, records: Records) -> _Start | None:
        if not (first := next(iter(records), None)):
            return None
        text, fields = first.text.removesuffix(b"\r"), self._known.fields
        syntax = Json() if records.formats else self._known.syntax or guessed_syntax(text, fields)
        if records.has_line_breaks and type(syntax) is Delimited:
            syntax = Csv(syntax.delimiter)
        names = [name for name, _ in syntax.columns(as_text(text), fields)]
        if not isinstance(syntax, Delimited):
            return _Start(syntax, names, has_own_names=names[:1] != ["$0"])
        own = [as_text(header).strip().split(syntax.delimiter) for header in records.traits.headers]
        if schema := records.listing.side_files.get(SCHEMA_FILE):
            own.append([field.name for field in stored_fields(schema)])
        fitting = next((each for each in own if len(each) == len(names)), None)
        return _Start(syntax, fitting or names, has_own_names=bool(fitting))

    def _numbered(self, widths: Sequence[int]) -> list[str]:
        """Name the columns by their positions. An ignored name stands for a last column of the wider side."""
        named = sum(not name.startswith("$") for name in self._ignored)
        width = max(max(widths, default=0) - named, min(widths, default=0))
        return [f"${position}" for position in range(width)]

    def _leave_out(self, records: Records, start: _Start | None, may_add: bool) -> list[str]:
        """Take the ignored columns out of one side's records, and give the names of all that it had."""
        if not start:
            return []
        names = start.names if start.has_own_names else self._names_for(len(start.names), may_add)
        if not self._ignored:
            return names
        types = {field.name: field.type for field in self._known.fields}
        fields = [Field(name, types.get(name, UNTYPED)) for name in names]
        is_ignored = partial(_is_among, list(self._ignored.values()), self._has_avro)
        records.fields, records.trim = fields, partial(_trimmed, start.syntax, fields, is_ignored)
        return names

    def _names_for(self, width: int, may_add: bool) -> list[str]:
        """Name the cells of lines that don't name them.

        Too few cells lack the ignored columns. Ignored columns that only the new side has come last.
        """
        kept = [name for name in self._names if not self.is_ignored(name)]
        added = [
            each for each in self._ignored.values() if not any(self.is_called(n, each) for n in self._names)
        ]
        if may_add and 0 < width - len(self._names) <= len(added):
            return [*self._names, *added][:width]
        if width == len(kept):
            return kept
        return self._names if width == len(self._names) else [f"${position}" for position in range(width)]

    @cached_property
    def containers(self) -> list[Container]:
        delimiter = self._syntax.delimiter if isinstance(self._syntax, Delimited) else "\t"
        return [
            container_of(side, summary.traits, delimiter, self.is_ignored)
            for side, summary in zip(self.sides, self.summaries, strict=True)
        ]

    @cached_property
    def column_names(self) -> list[str]:
        first = next((record for side in self.sides for record in side), None)
        columns = self.layout.columns(first.text) if first else []
        return [name for name, _ in columns] or [field.name for field in self.layout.fields]

    @property
    def _parsers(self) -> int:
        """How many processes may parse records. Hidden keys hold a plan, which can't be sent to one."""
        return 1 if hidden_keys_in(self.layout.freedom) else self._processes

    def match_any_order(self) -> Match:
        with closing(Sieve(self.sides, in_workers=self._processes > 1)) as sieve:
            self.summaries = sieve.summarize()
            match = match_tagged(sieve.suspects(), self.layout, self._budget, self._parsers)
            if sieve.has_missed_nothing():
                return match
        return match_records(self.sides, self.layout, self._budget)

    def match_in_order(self) -> Match:
        with closing(Sieve(self.sides, in_workers=self._processes > 1)) as sieve:
            self.summaries = sieve.summarize()
        return match_in_order(self.sides, self.layout, self._budget)

    def verdict_on(self, match: Match, differences: Sequence[str]) -> tuple[Verdict, list[str]]:
        """Judge by the records that have no match, and by the ways in which the containers differ."""
        if self.all_names and all(map(self.is_ignored, self.all_names)):
            return "unchecked", ["all of its columns are ignored"]
        reasons = [*differences, *match.reasons]
        if not match.is_complete:
            left, right = match.left.count, match.right.count
            reasons.append(f"{left:,} of Pig's records and {right:,} of the new ones have no match")
        if differences or not match.is_complete:
            return "differs", reasons
        if not any(summary.length for summary in self.summaries):
            return "equal", [BOTH_EMPTY]
        return "equivalent" if reasons else "equal", reasons

    def judgement(
        self,
        verdict: Verdict,
        reasons: list[str],
        match: Match,
        key: Sequence[str],
        titles: Sequence[str],
        is_sorted: bool,
    ) -> Judgement:
        """Add the evidence to a verdict.

        Args:
            key: The columns that pair the records which differ.
            titles: What the two sides are called.
            is_sorted: Whether the order of the records counts.
        """
        counts, changes = Counter[str](), list[ChangedValue]()
        if verdict == "differs":
            counts, changes = changed_columns(match, key, self.layout, self._budget, self._parsers)
        # An agreement to one difference mustn't also let the records come in any order.
        with_order = is_sorted and verdict == "differs"
        pigs, new = (
            _digest(summary, container, _hash_in_order(side) if with_order else "")
            for side, summary, container in zip(self.sides, self.summaries, self.containers, strict=True)
        )
        ignored = {
            given: found
            for given, wanted in self._ignored.items()
            if (found := [name for name in self.all_names if self.is_called(name, wanted)])
        }
        return Judgement(
            verdict,
            reasons,
            self.summaries[0].length,
            self.summaries[1].length,
            dict.fromkeys(self.column_names, 0) | counts,
            pigs,
            new,
            evidence_of(match, self.summaries[0].length, titles, changes),
            ignored,
        )


def _hash_in_order(records: Records) -> str:
    sequence = hashlib.blake2b()
    for batch in records.batches():
        sequence.update(b"\n".join([*batch.texts, b""]))
    return sequence.hexdigest()


def _digest(summary: Summary, container: Container, order: str) -> str:
    """Users keep these in their files of accepted differences, so the way to work one out mustn't change."""
    parts = [
        str(summary.length),
        str(summary.total),
        *(text for _, text in sorted(container.traits.items())),
        *(f"{name} {text}" for name, text in sorted((container.side_files or {}).items())),
        order,
    ]
    return hashlib.sha256(as_bytes("\0".join(parts))).hexdigest()

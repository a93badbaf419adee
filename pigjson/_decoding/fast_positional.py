"""Positional mode at speed. A record that fits no known layout goes to the exact decoder."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property

from pigjson._decoding.base import Decoded, Decoder, ProblemsByRecord, Refused, UnplacedProblem
from pigjson._decoding.checks import check_object
from pigjson._decoding.compiler import DOUBTS
from pigjson._decoding.conforming import ConformingReader
from pigjson._decoding.layouts import SIGHTINGS_TO_LEARN, Layouts
from pigjson._decoding.positional import PositionalDecoder, examine, problems_in
from pigjson._decoding.spans import SPACE, abridged
from pigjson._decoding.wanted import WHOLE_ROWS, Wanted
from pigjson._errors import ProblemKind
from pigjson._schema.row import Row
from pigjson._schema.types import Schema

_LARGE_RECORD_BYTES = 2**18
# One odd record slows down this many.
_RECORDS_AT_ONCE = 64
# Where odd records are common, trying many at once only wastes time, so it is done just now and then.
_MOST_MISSES, _RETRY_INTERVAL = 2, 8


class FastPositionalDecoder(Decoder):
    def __init__(self, schema: Schema, keys: Mapping[str, str], wanted: Wanted = WHOLE_ROWS) -> None:
        self.exact = PositionalDecoder(schema, keys)
        self.refused_rows, self._wanted = self.exact.refused_rows, wanted
        #: How many times in a row the records weren't decoded at once.
        self._misses = 0
        # Records of one layout have the same problems.
        self._layouts: Layouts[tuple[UnplacedProblem, ...]] = Layouts(
            schema.fields, lambda path, field: keys.get(path, field.name), fix_extras=False, wanted=wanted
        )

    def decode(self, record: bytes) -> Decoded:
        row, problems = self._decode_by_layout(record) or self._decode_unknown(record)
        return [row], problems

    def decode_all(self, records: list[bytes]) -> tuple[list[Row], ProblemsByRecord]:
        rows: list[Row] = []
        by_record: ProblemsByRecord = []
        for start in range(0, len(records), _RECORDS_AT_ONCE):
            some = records[start : start + _RECORDS_AT_ONCE]
            is_worth_trying = self._misses <= _MOST_MISSES or self._misses % _RETRY_INTERVAL == 0
            if is_worth_trying and (at_once := self._decode_at_once(some)):
                rows += at_once
                self._misses = 0
                continue
            self._misses += 1
            for record in some:
                row, problems = self._decode_by_layout(record) or self._decode_unknown(record)
                if problems:
                    by_record.append((len(rows), len(rows), problems))
                rows.append(row)
        return rows, by_record

    def _decode_at_once(self, records: list[bytes]) -> list[Row] | None:
        """Most data has one layout and no problems, and then Python needn't loop."""
        layouts = self._layouts.known
        if not layouts or not layouts[0].is_whole or layouts[0].memo:
            return None
        if rows := self._conforming.read(records):
            return rows
        if all(map(layouts[0].matches, records)):
            with suppress(*DOUBTS):
                return layouts[0].compiled.rows(records)
        return None

    @cached_property
    def _conforming(self) -> ConformingReader:
        return ConformingReader(self.exact.fields, self.exact.keys, self._wanted)

    def _decode_by_layout(self, record: bytes) -> tuple[Row, tuple[UnplacedProblem, ...]] | None:
        for layout in self._layouts.known:
            if layout.matches(record):
                try:
                    return layout.read(record), layout.memo
                except DOUBTS:
                    return None
        return None

    def _decode_unknown(self, record: bytes) -> tuple[Row, tuple[UnplacedProblem, ...]]:
        # The exact decoder takes a hundred times a record's size in memory. A short form may show the layout.
        if len(record) > _LARGE_RECORD_BYTES and _is_json_object(record):
            sample = abridged(record.strip(SPACE))
            for _ in range(SIGHTINGS_TO_LEARN):
                self._decode_exactly(sample)
            if decoded := self._decode_by_layout(record):
                return decoded
        return self._decode_exactly(record)

    def _decode_exactly(self, record: bytes) -> tuple[Row, tuple[UnplacedProblem, ...]]:
        if not (examined := examine(self.exact.fields, record, self.exact.meaning)):
            return self.refused_rows[0], ()
        problems = problems_in(examined)
        if not any(problem.kind is ProblemKind.LOSSY for problem in problems):
            self._layouts.learn(examined, lambda: problems)
        return examined.reading.row, problems


def _is_json_object(record: bytes) -> bool:
    try:
        check_object(record.strip(SPACE))
    except Refused:
        return False
    return True

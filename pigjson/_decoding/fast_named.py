"""Named mode at speed. Every doubtful record goes to the exact decoder."""

from __future__ import annotations

import msgspec

from pigjson._decoding.base import Decoded, Decoder, ProblemsByRecord
from pigjson._decoding.checks import MAX_DIGITS, has_digit_run
from pigjson._decoding.compiler import DOUBTS, compiled
from pigjson._decoding.named import NamedDecoder, Readers
from pigjson._decoding.records import objects_on
from pigjson._decoding.wanted import WHOLE_ROWS, Wanted
from pigjson._schema.row import Row
from pigjson._schema.types import Schema


class FastNamedDecoder(Decoder):
    def __init__(self, schema: Schema, readers: Readers, wanted: Wanted = WHOLE_ROWS) -> None:
        self.exact = NamedDecoder(schema, readers)
        self._compiled = compiled(schema.fields, readers, wanted)

    def decode(self, record: bytes) -> Decoded:
        fast, is_array = self._compiled, record.startswith(b"[")
        if fast is None or _may_have_long_number(record):
            return self.exact.decode(record)
        try:
            if is_array:
                return list(map(fast.make_row, fast.decode_array(record))), ()
            return (fast.make_row(fast.decode(record)),), ()
        except DOUBTS as doubt:
            rows, problems = self.exact.decode(record)
            if rows and not problems and isinstance(doubt, msgspec.ValidationError):
                for text in objects_on(record):
                    self._compiled = fast = fast.adapted_to(text)
            return rows, problems

    def decode_all(self, records: list[bytes]) -> tuple[list[Row], ProblemsByRecord]:
        if self._compiled is None or (
            self._compiled.reads_fractions
            and max(map(len, records), default=0) > MAX_DIGITS
            and any(map(_may_have_long_number, records))
        ):
            return super().decode_all(records)
        rows: list[Row] = []
        by_record: ProblemsByRecord = []
        remaining, index = iter(records), 0
        while True:
            before = len(rows)
            try:
                self._compiled.add_rows(remaining, rows)
            except DOUBTS:
                index += len(rows) - before
            else:
                return rows, by_record
            decoded, problems = self.decode(records[index])
            if problems:
                by_record.append((index, len(rows), problems))
            rows += decoded
            index += 1


def _may_have_long_number(record: bytes) -> bool:
    """Whether a record may have a number past the limit, which msgspec would read all the same."""
    return len(record) > MAX_DIGITS and has_digit_run(record, MAX_DIGITS + 1)

"""Audits records field by field, so that it doesn't matter if each has an order of its own.

Nine members have 362,880 orders, but nine fields can meet them in only 81 ways. A *move* is what Pig does for
one field when it meets a certain member. Moves are learnt from records that the exact decoder has read, and a
record for which all the moves are known needs only to be counted.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import lru_cache

import attrs

from pigjson._auditing.meanings import Meanings
from pigjson._auditing.sketches import Member, Sketcher, tokens_of
from pigjson._auditing.tally import Tally
from pigjson._auditing.verdicts import Outcome, judge
from pigjson._decoding.pig import Effort
from pigjson._decoding.positional import Examined
from pigjson._decoding.spans import SPACE
from pigjson._schema.types import Field, Scalar, walk

# These bound the memory. What is remembered is measured by the length of its repr.
_MAX_RECORD_BYTES = 2**16
_MAX_REMEMBERED = 2**22
_MAX_SETS_OF_NAMES = 256

# Stands for the record's closing brace, and for the endless end of the line after it.
_END: Member = ("", ("end",))
# In the place of a count of tokens: Pig has given up on the record.
_GAVE_UP = -1

# All that a move depends on: how many tokens of the member at hand are gone, the name of the field's own
# member and whether that is null, and then each member that Pig reads from, with whether a field means it.
_Situation = tuple[object, ...]


@attrs.define
class _Move:
    #: What the field, and those inside it, add to the counts.
    outcome: Outcome
    warns: bool
    #: How many members Pig leaves behind, and how many tokens of the next one are gone.
    members_passed: int
    tokens_gone: int
    times: int = 0


class Moves:
    """Adds to a tally the records whose moves are known."""

    def __init__(
        self, fields: tuple[Field, ...], meanings: Meanings, watched: frozenset[Scalar], tally: Tally
    ) -> None:
        self._fields, self._meanings, self._watched, self._tally = fields, meanings, watched, tally
        self._sketcher = Sketcher(watched)
        #: For each field. None says that Pig reads on into the next member, which a longer situation has.
        self._moves: list[dict[_Situation, _Move | None]] = [{} for _ in fields]
        #: The members, their places and the numbers of them that the tally's shape has seen.
        self._in_shape: set[object] = set()
        # A field `a.b` and the field b of a tuple a share one verdict, which no single move can give.
        paths = [path for path, _ in walk(fields)]
        self._room = _MAX_REMEMBERED if len(set(paths)) == len(paths) else 0
        # Only a field without a name goes by the order of the members to find its own.
        self._collect_names = frozenset if all(field.named for field in fields) else tuple
        self._own_names = lru_cache(_MAX_SETS_OF_NAMES)(self._find_own_names)

    def add(self, record: bytes) -> bool:
        """Add a record to the tally if all its moves are known, and tell whether they were."""
        if (members := self._split(record)) is None or not (followed := self._follow(members)):
            return False
        moves, warned = followed
        affected = False
        for move in moves:
            move.times += 1
            affected |= move.outcome.affected
        self._tally.add(Outcome((), affected, silent=affected and not warned))
        self._add_to_shape(record, members)
        return True

    def finish(self) -> None:
        """Add the verdicts of the moves that were counted."""
        for known in self._moves:
            for move in filter(None, known.values()):
                self._tally.add_verdicts(move.outcome, move.times)

    def _split(self, record: bytes) -> tuple[Member, ...] | None:
        return self._sketcher.members(record) if len(record) <= _MAX_RECORD_BYTES else None

    def _find_own_names(self, names: Collection[str]) -> tuple[list[str | None], set[str | None]]:
        """Give the name of each field's own member, if the record has one, and the set of those."""
        meant = (self._meanings(field, field.name, names) for field in self._fields)
        own_names = [name if name in names else None for name in meant]
        return own_names, set(own_names)

    def _follow(self, members: tuple[Member, ...]) -> tuple[list[_Move], bool] | None:
        """Give a record's moves and whether Pig warns of it, or None if a move isn't known."""
        values = dict(members)
        own_names, meant = self._own_names(self._collect_names(values))
        ahead = (*members, _END)
        moves, warned, place, gone = [], False, 0, 0
        try:
            for known, own in zip(self._moves, own_names, strict=True):
                member, last = ahead[place], place
                situation: _Situation = (
                    gone,
                    own,
                    own is None or values[own] is None,
                    member,
                    member[0] in meant,
                )
                while (move := known[situation]) is None:
                    last += 1
                    situation += (ahead[last], ahead[last][0] in meant)
                moves.append(move)
                warned |= move.warns
                gone = move.tokens_gone
                place = len(members) if gone == _GAVE_UP else place + move.members_passed
        except KeyError:
            return None
        return moves, warned or not _is_closing_brace(ahead[place], gone)

    def learn(self, examined: Examined) -> None:
        """Learn the moves of a record that is in the tally already."""
        if self._room <= 0 or examined.reading.hangs_in or (members := self._split(examined.text)) is None:
            return
        values = dict(members)
        own_names, meant = self._own_names(self._collect_names(values))
        ahead, gone = [*members, _END], 0
        for known, own, binding, effort in zip(
            self._moves, own_names, examined.bindings, examined.reading.efforts, strict=True
        ):
            touched, passed, gone_after = _advance(ahead, gone, effort)
            situation: _Situation = (gone, own, own is None or values[own] is None)
            situations = []
            for member in ahead[:touched]:
                situation += (member, member[0] in meant)
                situations.append(situation)
            if situation not in known:
                outcome, _ = judge(attrs.evolve(examined, bindings=[binding]))
                # Only the exact decoder gives examples, so it gets such records until there are enough.
                if not any(self._tally.wants_example(path, verdict) for path, verdict, _ in outcome.fields):
                    known.update(dict.fromkeys(situations))
                    known[situation] = _Move(outcome, effort.warned, passed, gone_after)
                    self._room -= len(repr(situations))
            ahead, gone = [_END] if gone_after == _GAVE_UP else ahead[passed:], gone_after

    def _add_to_shape(self, record: bytes, members: tuple[Member, ...]) -> None:
        """Add a record to the tally's shape, unless that would tell it nothing new."""
        facts = {*members, *enumerate(dict(members)), len(members)}
        if new := facts - self._in_shape:
            self._tally.shape.add(record.strip(SPACE), self._watched)
            if self._room > 0:
                self._in_shape |= new
                self._room -= len(repr(new))


def _is_closing_brace(member: Member, gone: int) -> bool:
    """Whether the next token is the `}` that Pig wants after the last field. An inner one will do."""
    return gone == 0 if member is _END else tokens_of(member)[gone] == "}"


def _advance(ahead: Sequence[Member], gone: int, effort: Effort) -> tuple[int, int, int]:
    """Count the members that an effort touches, those that it passes, and the tokens gone of the next one."""
    passed, gone = 0, gone + effort.tokens
    while ahead[passed] is not _END and gone >= (size := len(tokens_of(ahead[passed]))):
        passed, gone = passed + 1, gone - size
    touched = passed + 1 if gone else passed
    return touched, passed, _GAVE_UP if effort.gave_up else gone

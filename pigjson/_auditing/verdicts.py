"""The verdict on each field of one record."""

from __future__ import annotations

from enum import StrEnum
from typing import NamedTuple

from pigjson._decoding.bindings import Binding, all_bindings
from pigjson._decoding.positional import Examined


class Verdict(StrEnum):
    """Worst first."""

    MISBOUND = "misbound"
    LOST = "lost"
    UNVERIFIED = "unverified"
    RENAMED = "renamed"
    OK = "ok"

    @property
    def rank(self) -> int:
        return _RANKS[self]


_RANKS = {verdict: rank for rank, verdict in enumerate(Verdict)}
HARMFUL = (Verdict.MISBOUND, Verdict.LOST)


class Outcome(NamedTuple):
    """All that one record adds to the counts: for each path, its verdict and the members it was read from."""

    fields: tuple[tuple[str, Verdict, tuple[str, ...]], ...]
    affected: bool
    silent: bool


def verdict_on(binding: Binding) -> Verdict:
    own, taken = binding.own, binding.taken
    is_filled = binding.cell.value is not None
    is_exact_duplicate = own and taken and (own.name, own.text) == (taken.name, taken.text)
    if binding.stray is not None:
        return Verdict.MISBOUND
    if binding.is_lost:
        return Verdict.LOST
    if binding.is_misplaced and not is_exact_duplicate:
        if own is None and not binding.taken_is_meant:
            return Verdict.UNVERIFIED
        if is_filled:
            return Verdict.MISBOUND
    is_renamed = own is not None and own.name not in (None, binding.field.name)
    return Verdict.RENAMED if is_renamed else Verdict.OK


def judge(examined: Examined) -> tuple[Outcome, dict[str, Binding]]:
    """Give the outcome, and for each path the first binding that earned its verdict."""
    verdicts: dict[str, Verdict] = {}
    witnesses: dict[str, Binding] = {}
    read_from: dict[str, dict[str, None]] = {}
    hangs_in = examined.reading.hangs_in
    for binding in all_bindings(examined.bindings):
        path = binding.path
        verdict = Verdict.LOST if binding.field is hangs_in else verdict_on(binding)
        if path not in verdicts or verdict.rank < verdicts[path].rank:
            verdicts[path], witnesses[path] = verdict, binding
        names = read_from.setdefault(path, {})
        if verdict is not Verdict.LOST and (name := binding.member) is not None:
            names[name] = None
    affected = any(verdict in HARMFUL for verdict in verdicts.values())
    silent = affected and not examined.reading.warned and not hangs_in
    fields = tuple((path, verdict, tuple(read_from[path])) for path, verdict in verdicts.items())
    return Outcome(fields, affected, silent), witnesses

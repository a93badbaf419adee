"""Compares two outputs of which no plan says what their records are."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import closing

from pigjson._engine.spilling import Budget
from pigjson._errors import UsageError, did_you_mean, shorten
from pigjson._plan.types import Fields
from pigjson._signoff.comparing.allowances import Allowances
from pigjson._signoff.comparing.binary_files import format_of
from pigjson._signoff.comparing.containers import differences, stored_fields
from pigjson._signoff.comparing.freedom import without_a_plan
from pigjson._signoff.comparing.listing import SCHEMA_FILE, Listing
from pigjson._signoff.comparing.matching import MEMORY
from pigjson._signoff.comparing.pair import Judgement, Known, Pair
from pigjson._signoff.comparing.values import Forms
from pigjson._sources.cores import Jobs
from pigjson._sources.files import find_beside
from pigjson._sources.filesystems import File


def compared(
    listings: Sequence[Listing],
    ordered: bool,
    exact: bool,
    fields: Fields,
    by: Sequence[str],
    allowances: Allowances,
    jobs: Jobs,
) -> tuple[Judgement, list[str]]:
    """Give the judgement, and those of its reasons that aren't about the records."""
    fields = fields or _own_fields(listings[0])
    forms = Forms(allowances.tolerance, inexact_share=0, keeps_order=exact)
    with closing(Budget(MEMORY)) as budget:
        known = Known(fields or (), without_a_plan(fields), forms)
        pair = Pair(listings, known, allowances.ignored, budget, jobs)
        key = [_key_column(name, pair) for name in by if pair.column_names]
        match = pair.match_in_order() if ordered else pair.match_any_order()
        unlike = differences(*pair.containers)
        verdict, reasons = pair.verdict_on(match, unlike)
        result = pair.judgement(verdict, reasons, match, key, [each.path for each in listings], ordered)
    if pair.all_names:
        allowances.check_ignored(result.ignored, pair.all_names)
    return result, reasons if verdict == "unchecked" else unlike


def _own_fields(listing: Listing) -> Fields:
    """Give the fields that an output declares: in its binary files, or in a `.pig_schema`."""
    files = [file for _, file in listing.parts if isinstance(file, File)]
    for file in files[:1]:
        if format := format_of(file):
            return format.stored_rows(file)[0]
    schema = find_beside(files[:1], SCHEMA_FILE)
    return tuple(stored_fields(schema)) or None if schema else None


def _key_column(name: str, pair: Pair) -> str:
    """Find a column by its name, with or without a prefix, or by its position."""
    names, position = pair.column_names, name.removeprefix("$")
    found = [each for each in names if pair.is_called(each, name)]
    if not found and position.isdecimal() and int(position) < len(names):
        return names[int(position)]
    if len(found) != 1:
        hint = (
            did_you_mean(name, names)
            or f"; the columns are {shorten(', '.join(names), 200)}, and -s can name them"
        )
        raise UsageError(f"there is no single column {name}{hint}")
    return found[0]

"""`diff`: compares two outputs without a script."""

from __future__ import annotations

from collections.abc import Sequence

import attrs

from pigjson._plan.types import Fields
from pigjson._signoff.comparing.allowances import Allowances
from pigjson._signoff.comparing.evidence import Evidence
from pigjson._signoff.comparing.listing import list_output, shared_file
from pigjson._signoff.comparing.pair import BOTH_EMPTY, PASSING, Judgement, Verdict
from pigjson._signoff.comparing.planless import compared
from pigjson._signoff.reports.entries import Entry, sentence, wrapped
from pigjson._sources.cores import Jobs, check_jobs


@attrs.frozen
class DiffReport(Entry):
    """The result of `diff`. docs/signoff.md defines each attribute. The left side is called Pig's."""

    ok: bool
    verdict: Verdict
    pig_records: int | None
    new_records: int | None
    columns: dict[str, int]
    reasons: list[str]
    pig_digest: str | None
    new_digest: str | None
    notes: list[str]
    _evidence: Evidence = attrs.field(repr=False)
    #: The reasons that the evidence doesn't show.
    _remarks: list[str] = attrs.field(repr=False)

    def __str__(self) -> str:
        verdicts = {"differs": "differ", "accepted": "differ as was agreed", "unchecked": "can't be compared"}
        headline = f"The outputs {verdicts.get(self.verdict, f'are {self.verdict}')}"
        if BOTH_EMPTY in self.reasons:
            headline += ": both are empty"
        elif self.pig_records is not None:
            headline += f": {self.pig_records:,} and {self.new_records:,} records"
        remarks = [wrapped(sentence(each), "  ") for each in self._remarks]
        lines = [f"{headline}.", *remarks, *self._evidence.lines(self.columns)]
        return "\n".join([*lines, "", *map(wrapped, self.notes)] if self.notes else lines)


def diff(
    paths: Sequence[str],
    ordered: bool,
    exact: bool,
    fields: Fields,
    by: Sequence[str],
    allowances: Allowances,
    jobs: Jobs,
) -> DiffReport:
    check_jobs(jobs)
    listings = list(map(list_output, paths))
    if unfinished := [each.path for each in listings if each.is_unfinished]:
        remarks = [f"{unfinished[0]} was left by a job that failed or is still running"]
        result = Judgement("unchecked", remarks)
    else:
        result, remarks = compared(listings, ordered, exact, fields, by, allowances, jobs)
        result = result.under(allowances, paths[0])
    notes = [f"Ignored: {', '.join(names)}." for names in result.ignored.values()]
    if shared := shared_file(*listings):
        notes.append(f"Both sides hold the very same file, {shared}.")
    return DiffReport(
        result.verdict in PASSING,
        result.verdict,
        result.pig_records,
        result.new_records,
        result.columns,
        result.reasons,
        result.pig_digest,
        result.new_digest,
        [*notes, *allowances.notes(filter(None, [result.accepted]))],
        result.evidence,
        remarks,
    )

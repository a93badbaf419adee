"""`audit`, and the Report that it gives."""

from __future__ import annotations

from collections.abc import Mapping

from pigjson._auditing.findings import Findings, conclude
from pigjson._auditing.prose import as_html, as_text
from pigjson._auditing.survey import Survey
from pigjson._auditing.tally import Tally
from pigjson._decoding.bindings import check_keys
from pigjson._loading.loaders import schema_for
from pigjson._schema.types import Schema
from pigjson._sources.cores import Jobs, check_jobs
from pigjson._sources.files import Source
from pigjson._sources.inputs import Input
from pigjson._sources.parallel import OnRead, spread


class Report(Findings):
    """Where Pig's reading differs from the data. Print it, or read its attributes (docs/audit.md)."""

    __slots__ = ()

    def __repr__(self) -> str:
        return as_text(self)

    def _repr_html_(self) -> str:
        return as_html(self)


def audit(
    schema: Schema | str | None,
    source: Source,
    keys: Mapping[str, str] | None = None,
    *,
    encoding: str = "utf-8",
    jobs: Jobs = 1,
) -> Report:
    """Compare, in one streaming pass, what Pig reads from `source` with what the members' names say.

    Args:
        schema: The schema of Pig's JsonLoader. None reads the folder's `.pig_schema`.
        source: What `JsonLoader.load` takes.
        keys: The member that a field means, by the field's dotted path, where the names differ.
        encoding: The text's encoding. Pig itself reads only UTF-8, so this audits the data as if converted.
        jobs: How many processes share the work, or `"auto"` for one on each core, if the input is large.
    """
    return audit_input(schema, Input(source, encoding=encoding, like_pig=True), keys or {}, jobs)


def audit_input(
    schema: Schema | str | None, input: Input, keys: Mapping[str, str], jobs: Jobs, on_read: OnRead = None
) -> Report:
    check_jobs(jobs)
    schema = schema_for(schema, input)
    check_keys(schema, keys)
    total = Tally()
    for tally, lines_before in spread(Survey(schema, dict(keys)), input, jobs, on_read):
        total.merge(tally, lines_before)
    return conclude(Report, schema, keys, total)

"""The result of an audit."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar

import attrs

from pigjson._auditing.cure import Incurable, suggest_schema
from pigjson._auditing.meanings import Meanings
from pigjson._auditing.tally import Example, FieldTally, Tally
from pigjson._auditing.verdicts import Verdict
from pigjson._schema.types import Field, Schema, fields_directly_in, walk


@attrs.frozen
class FieldReport:
    """A field's worst verdict, the number of records that earned it, and the first of them as examples."""

    path: str
    verdict: Verdict
    records: int
    read_from: dict[str, int]
    examples: list[Example]


@attrs.frozen
class Findings:
    """docs/audit.md defines each attribute."""

    records: int
    affected: int
    silent: int
    unreadable: int
    fields: list[FieldReport]
    suggested_schema: str | None
    keys: dict[str, str]
    _schema: Schema = attrs.field(eq=False)
    _unreadable_examples: list[Example] = attrs.field(eq=False)
    _why_incurable: str = attrs.field(eq=False)


AnyFindings = TypeVar("AnyFindings", bound=Findings)


def is_clean(findings: Findings) -> bool:
    unverified = any(field.verdict is Verdict.UNVERIFIED for field in findings.fields)
    return not (findings.affected or findings.unreadable or unverified)


def as_json(findings: Findings) -> dict[str, Any]:
    return attrs.asdict(findings, filter=lambda attribute, _: not attribute.name.startswith("_"))


def conclude(
    kind: type[AnyFindings], schema: Schema, given_keys: Mapping[str, str], tally: Tally
) -> AnyFindings:
    paths = _audited_paths(schema.fields, "")
    meant = Meanings(schema.fields, given_keys).keys_for(schema.fields, tally.shape)
    # Unless told otherwise, suppose that an unverified field is a deliberate rename.
    guessed = {
        path: tally.fields[path].guesses.most_common(1)[0][0]
        for path in paths
        if tally.fields[path].guesses and path not in meant
    }
    meant = Meanings(schema.fields, {**guessed, **given_keys}).keys_for(schema.fields, tally.shape)
    suggestion, why_incurable = None, "there is no JSON object to go by"
    try:
        if tally.shape.objects:
            suggestion, why_incurable = str(suggest_schema(schema, tally.shape, meant)), ""
    except Incurable as incurable:
        why_incurable = str(incurable)
    keys = {
        path: meant[path]
        for path, field in walk(schema.fields)
        if path in meant and (meant[path] != field.name or not field.named)
    }
    fields = [_field_report(path, tally.fields[path]) for path in paths]
    counts = tally.records, tally.affected, tally.silent, tally.unreadable
    return kind(
        *counts, fields, suggestion, {**keys, **given_keys}, schema, tally.unreadable_examples, why_incurable
    )


def _audited_paths(fields: tuple[Field, ...], prefix: str) -> list[str]:
    """List the paths of the fields. Pig never looks at those under a map."""
    paths = []
    for field in fields:
        paths += [
            prefix + field.name,
            *_audited_paths(fields_directly_in(field.type), f"{prefix}{field.name}."),
        ]
    return paths


def _field_report(path: str, tally: FieldTally) -> FieldReport:
    verdict = next((verdict for verdict in Verdict if tally.verdicts[verdict]), Verdict.OK)
    read_from = dict(sorted(tally.read_from.items(), key=lambda item: (-item[1], item[0])))
    return FieldReport(path, verdict, tally.verdicts[verdict], read_from, tally.examples[verdict])

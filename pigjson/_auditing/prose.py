"""Findings for people: the verdict, the fields, examples and the cure, as text or HTML."""

from __future__ import annotations

import html
import io
import json
import shlex
import textwrap
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

import attrs

from pigjson._auditing.findings import FieldReport, Findings, is_clean
from pigjson._auditing.tally import Example
from pigjson._auditing.verdicts import HARMFUL, Verdict
from pigjson._errors import counted, printable, shorten
from pigjson._schema.types import extensions_in

WIDTH = 80
_MOST_EXAMPLES = 5


class Paragraph(NamedTuple):
    """Prose, and under it lines that aren't to be wrapped."""

    text: str
    lines: tuple[str, ...] = ()


Table = list[tuple[str, str, str, str]]


def verdict_on(findings: Findings) -> str:
    total, affected, silent = findings.records, findings.affected, findings.silent
    unverified = sum(field.verdict is Verdict.UNVERIFIED for field in findings.fields)
    if not total:
        return "There are no records to audit."
    if is_clean(findings):
        return f"Pig reads {'all ' if total > 1 else ''}{counted(total, 'record')} correctly."
    sentences = []
    if affected:
        logged = {0: "It logs a warning every time", affected: "It logs no warning"}
        sentences += [
            f"Pig misreads {affected:,} of {counted(total, 'record')}.",
            logged.get(silent, f"It logs no warning for {silent:,} of them") + ".",
        ]
    if findings.unreadable:
        sentences.append(f"{findings.unreadable:,} of {total:,} lines can't be read as a JSON object.")
    if unverified:
        fields = "1 field is" if unverified == 1 else f"{unverified} fields are"
        sentences.append(
            f"{fields} filled from a member of another name: only you know whether that is meant."
        )
    return " ".join(sentences)


def _table(findings: Findings) -> Table:
    rows = [("field", "Pig filled it from", "verdict", "records")]
    for field in findings.fields:
        sources = list(field.read_from.items())
        members = [
            name if len(sources) == 1 else f"{shorten(name, 20)} ({count:,})" for name, count in sources[:3]
        ]
        members = [*members, f"and {len(sources) - 3} more"] if len(sources) > 3 else members or ["-"]
        count = "" if field.verdict is Verdict.OK else f"{field.records:,}"
        verdict = field.verdict if field.records else "never read"
        rows += [
            (field.path, members[0], verdict, count),
            *(("", member, "", "") for member in members[1:]),
        ]
    return rows


def _place(example: Example) -> str:
    return example.source if example.line is None else f"{example.source}:{example.line}"


def _example(field: FieldReport) -> Paragraph:
    example = field.examples[0]
    pig, named = (
        shorten(printable(json.dumps(value, ensure_ascii=False)), 62)
        for value in (example.pig, example.named)
    )
    why = f": {example._why}" if example._why else ""
    own = "no member has this name" if field.verdict is Verdict.UNVERIFIED else named
    lines: tuple[str, ...] = (f"Pig gave  {pig}", f"by name   {own}")
    if example._fits_no_mode:
        lines = (
            lines[0],
            f"data has  {own}",
            "That doesn't fit the field's type in either mode; change the type.",
        )
    return Paragraph(f"{field.path} at {_place(example)}{why}", lines)


def _chunks(text: str, width: int) -> list[str]:
    """Break text after commas, into lines that join up to it again."""
    lines = [""]
    for piece in text.replace(", ", ", \0").split("\0"):
        if lines[-1] and len(lines[-1] + piece) > width:
            lines.append("")
        lines[-1] += piece
    return lines


def _python_call(findings: Findings) -> tuple[str, ...]:
    schema = [f"    {chunk!r}" for chunk in _chunks(str(findings._schema), WIDTH - 10)]
    keys = [f"        {path!r}: {key!r}," for path, key in findings.keys.items()]
    arguments = [*schema[:-1], f"{schema[-1]},", *(["    keys={", *keys, "    },"] if keys else [])]
    return ("pigjson.JsonLoader(", *arguments, ")")


def _cure(findings: Findings) -> Iterator[Paragraph]:
    verdicts = {field.verdict for field in findings.fields}
    if unverified := [field.path for field in findings.fields if field.verdict is Verdict.UNVERIFIED]:
        flags = tuple(
            f"--key {shlex.quote(f'{path}={findings.keys[path]}')}"
            for path in unverified
            if path in findings.keys
        )
        if flags:
            yield Paragraph(
                "If the other name is meant, confirm it. What follows supposes that it is.", flags
            )
    if findings.affected and findings.suggested_schema:
        lines = tuple(chunk.rstrip() for chunk in _chunks(findings.suggested_schema, WIDTH - 2))
        yield Paragraph("To cure it in Pig, list the fields in the data's order:", lines)
    elif findings.affected:
        yield Paragraph(f"No schema can make Pig read this data correctly: {findings._why_incurable}.")
    if verdicts != {Verdict.OK}:
        yield Paragraph("In Python, read by name:", _python_call(findings))


def _sections(findings: Findings) -> Iterator[Paragraph | Table]:
    yield Paragraph(verdict_on(findings))
    if extensions := extensions_in(findings._schema):
        yield Paragraph(
            f"Pig itself would reject this schema, which uses {shorten(' and '.join(extensions), 200)}."
        )
    if findings.records > findings.unreadable:
        yield _table(findings)
    yield from _examples(findings)
    yield from _cure(findings)


def _examples(findings: Findings) -> list[Paragraph]:
    notable = [field for field in findings.fields if field.verdict in (*HARMFUL, Verdict.UNVERIFIED)]
    worst = sorted(notable, key=lambda field: field.verdict.rank)[:_MOST_EXAMPLES]
    unreadable = (
        Paragraph(f"Unreadable, {_place(each)}: {each._why}") for each in findings._unreadable_examples
    )
    return [*map(_example, worst), *unreadable]


def as_text(findings: Findings) -> str:
    return _text_of(_sections(findings))


def as_brief_text(findings: Findings, paths: Collection[str]) -> str:
    """Give the verdict, and the evidence for just these fields."""
    shown = attrs.evolve(findings, fields=[field for field in findings.fields if field.path in paths])
    evidence = [_table(shown), *_examples(shown)] if shown.fields else _examples(shown)
    return _text_of([Paragraph(verdict_on(findings)), *evidence])


def _text_of(sections: Iterable[Paragraph | Table]) -> str:
    blocks = []
    for section in sections:
        if isinstance(section, Paragraph):
            lines = textwrap.wrap(printable(section.text), WIDTH, break_on_hyphens=False)
            blocks.append("\n".join([*lines, *(f"  {printable(line)}" for line in section.lines)]))
        else:
            blocks.append(_table_text(section))
    return "\n\n".join(blocks)


def _table_text(rows: Table) -> str:
    from rich import box, console, table, text

    grid = table.Table(
        box=box.Box("    \n    \n -- \n    \n    \n    \n    \n    \n", ascii=True),
        show_edge=False,
        pad_edge=False,
    )
    for title in rows[0]:
        grid.add_column(
            title,
            overflow="fold",
            no_wrap=title in ("verdict", "records"),
            justify="right" if title == "records" else "left",
        )
    for row in rows[1:]:
        grid.add_row(*(text.Text(printable(shorten(cell, 120))) for cell in row))
    output = io.StringIO()
    console.Console(file=output, width=WIDTH, color_system=None, force_jupyter=False).print(grid)
    return "\n".join(line.rstrip() for line in output.getvalue().splitlines())


def as_html(findings: Findings) -> str:
    def escape(text: str) -> str:
        # A notebook would take text between dollar signs for mathematics.
        return html.escape(printable(text)).replace("$", "<span>$</span>")

    parts: list[str] = []
    for section in _sections(findings):
        if isinstance(section, Paragraph):
            parts.append(
                f"<p>{escape(section.text)}</p>"
                if parts
                else f"<p><strong>{escape(section.text)}</strong></p>"
            )
            if section.lines:
                parts.append("<pre>" + "\n".join(map(escape, section.lines)) + "</pre>")
        else:
            parts.append("<table>")
            for number, row in enumerate(section):
                tag = "td" if number else "th"
                parts.append(
                    "<tr>"
                    + "".join(f'<{tag} style="text-align:left">{escape(cell)}</{tag}>' for cell in row)
                    + "</tr>"
                )
            parts.append("</table>")
    return "\n".join(["<div>", *parts, "</div>"])

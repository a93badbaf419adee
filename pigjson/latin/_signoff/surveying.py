"""`survey`: what is there, and what is in the way?"""

from __future__ import annotations

import os
from collections import Counter
from pathlib import Path
from typing import Literal

import attrs

from pigjson._errors import PigJsonError, UsageError, counted, printable
from pigjson.latin._planning.context import NO_EXTRA, NO_SCHEMA
from pigjson.latin._planning.feeds import find_feeds, running_order, with_feeders
from pigjson.latin._planning.options import Options
from pigjson.latin._planning.planner import plan_script
from pigjson.latin._planning.script import BlockedOutput, Script, Store
from pigjson.latin._planning.supplied import Supplied
from pigjson.latin._signoff import html
from pigjson.latin._signoff.audit_report import AuditedOutput, AuditReport
from pigjson.latin._signoff.auditing import audit_planned
from pigjson.latin._signoff.reports import Entry, wrapped
from pigjson.latin._syntax.parameters import NO_VALUE, Parameters
from pigjson.latin._syntax.places import Message, Place, ScriptError

# A survey has neither values nor data, so what only these would cure is no blocker.
_NOT_THE_SCRIPTS_FAULT = (NO_VALUE, NO_SCHEMA, NO_EXTRA)
_OTHER_ERROR = "an error in the script"

Readiness = Literal["ready", "needs_code", "refused"]


@attrs.frozen
class SurveyedScript(Entry):
    """One script. docs/signoff.md defines each attribute."""

    path: str
    verdict: Readiness
    blockers: list[str]
    messages: list[str]
    unchecked: list[str]
    parameters: list[str]
    #: With an audit, its outputs.
    outputs: list[AuditedOutput] | None
    _stored: list[str] = attrs.field(repr=False)
    _audit: AuditReport | None = attrs.field(repr=False)


def _line_for(script: SurveyedScript) -> str:
    note = ", ".join(script.blockers)
    if script.unchecked and not note:
        note = "(only partly checked, for lack of a value or a schema)"
    return f"{script.verdict:<10}  {script.path}  {note}".rstrip()


@attrs.frozen
class Blocker(Entry):
    name: str
    scripts: int


@attrs.frozen
class Feed(Entry):
    """One script stores what another loads. In JSON, `from_` is `from`."""

    from_: str
    to: str
    path: str


@attrs.frozen
class SurveyReport(Entry):
    """The result of `survey`. docs/signoff.md defines each attribute."""

    scripts: list[SurveyedScript]
    blockers: list[Blocker]
    feeds: list[Feed]
    order: list[str]
    #: The scripts that feed themselves by way of others.
    _in_circles: list[str] = attrs.field(repr=False)

    @property
    def _tainted(self) -> list[tuple[SurveyedScript, AuditedOutput]]:
        return [
            (script, output) for script in self.scripts for output in script.outputs or () if output.tainted
        ]

    @property
    def _headline(self) -> str:
        verdicts = Counter(script.verdict for script in self.scripts)
        counts = (
            f"{verdicts['ready']} ready, {verdicts['needs_code']} in need of code, "
            f"{verdicts['refused']} refused"
        )
        headline = f"{counted(len(self.scripts), 'script')}: {counts}."
        if all(script.outputs is None for script in self.scripts):
            return headline
        outputs = [output for script in self.scripts for output in script.outputs or ()]
        unknown = sum(output.tainted is None for output in outputs)
        tainted = f"A misread field reaches {len(self._tainted)} of {counted(len(outputs), 'output')}"
        return (
            f"{headline} {tainted}; {unknown} could not be audited." if unknown else f"{headline} {tainted}."
        )

    @property
    def _in_order(self) -> list[SurveyedScript]:
        by_path = {script.path: script for script in self.scripts}
        return [by_path[path] for path in self.order]

    def __str__(self) -> str:
        width = len(str(len(self.scripts)))
        lists = {
            "Tainted outputs:": [f"{script.path}: {output._sentence}" for script, output in self._tainted],
            "Blockers, by how many scripts have each:": [
                f"{each.scripts:>{width}}  {each.name}" for each in self.blockers
            ],
            "Scripts, in an order to run them in:": [_line_for(each) for each in self._in_order],
            "Why scripts are refused:": [
                each.messages[0] for each in self.scripts if each.verdict == "refused"
            ],
            "Feeds:": [f"{feed.from_} -> {feed.to}  ({feed.path})" for feed in self.feeds],
            "These feed themselves by way of others, so no order suits them:": self._in_circles,
        }
        blocks = [
            "\n".join([title, *(f"  {printable(line)}" for line in lines)])
            for title, lines in lists.items()
            if lines
        ]
        return "\n\n".join([wrapped(self._headline), *blocks])

    def as_html(self, command: str = "") -> str:
        """Give the report as one page. `command` is shown on it as what made it."""
        jobs = []
        for script in self._in_order:
            boxes = (
                script._audit._job("").outputs
                if script._audit
                else [html.Box(path, "") for path in script._stored]
            )
            jobs.append(html.Job(script.path, boxes, script.verdict))
        blockers = html.Table(
            ["Blocker", "Scripts"], [[each.name, str(each.scripts)] for each in self.blockers]
        )
        sections = [html.Section("What is in the way", "", [], [blockers])] if self.blockers else []
        for script in self._in_order:
            if script.messages or script.unchecked:
                sections.append(
                    html.Section(script.path, script.verdict, [*script.messages, *script.unchecked])
                )
            if script._audit and any(output.tainted for output in script._audit.outputs):
                sections += script._audit._sections(f"{script.path}: ")
        is_good = not self._tainted and all(script.verdict == "ready" for script in self.scripts)
        return html.page(
            "Survey",
            self._headline,
            is_good,
            jobs,
            [(each.from_, each.to, each.path) for each in self.feeds],
            sections,
            command,
        )


def survey(folder: str, options: Options, audits: bool, jobs: int) -> SurveyReport:
    if not os.path.isdir(folder):
        raise UsageError(
            f"{folder}: no such folder"
            if not os.path.exists(folder)
            else f"{folder}: survey takes a folder of scripts"
        )
    found = (
        file.relative_to(folder)
        for file in Path(folder).rglob("*")
        if file.suffix.lower() == ".pig" and not file.is_dir()
    )
    names = sorted(file.as_posix() for file in found if not any(part.startswith(".") for part in file.parts))
    if not names:
        raise UsageError(f"{folder}: there is no .pig file in it")
    Supplied(options.udfs)  # a mistake in these is the user's, not every script's
    options = attrs.evolve(options, is_survey=True)
    scripts = [_planned(os.path.join(folder, name), options) for name in names]
    feeds = find_feeds(scripts, options)
    order, early = running_order(len(scripts), feeds)
    scripts = with_feeders(scripts, feeds, order)

    known: dict[Store, AuditedOutput] = {}
    reports = {number: audit_planned(scripts[number], known, jobs) for number in order} if audits else {}
    surveyed = [
        _surveyed(name, script, reports.get(number))
        for number, (name, script) in enumerate(zip(names, scripts, strict=True))
    ]
    counts = Counter(blocker for script in surveyed for blocker in script.blockers)
    return SurveyReport(
        surveyed,
        [
            Blocker(name, count)
            for name, count in sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))
        ],
        [Feed(names[source], names[target], path) for source, target, path in feeds],
        [names[number] for number in order],
        [names[number] for number in early],
    )


def _planned(path: str, options: Options) -> Script:
    try:
        return plan_script(path, options)
    except PigJsonError as error:
        place = error.places[0] if isinstance(error, ScriptError) and error.places else Place(path, 1, 1)
        reason = str(error).removeprefix(f"{place}: ").removeprefix(f"{path}:").strip()
        return Script(
            path, options, Parameters({}), errors=[Message(place, reason, "a script that can't be read")]
        )


def _verdict(errors: list[Message], missing: list[Message]) -> Readiness:
    if errors:
        return "refused"
    return "needs_code" if missing else "ready"


def _surveyed(name: str, script: Script, audit: AuditReport | None) -> SurveyedScript:
    errors = [error for error in script.errors if error.cause not in _NOT_THE_SCRIPTS_FAULT]
    return SurveyedScript(
        name,
        _verdict(errors, script.missing),
        list(dict.fromkeys(each.cause or _OTHER_ERROR for each in (*errors, *script.missing))),
        [str(each) for each in (*errors, *script.missing)],
        [str(error) for error in script.errors if error not in errors],
        sorted(argument.name for argument in script.parameters.arguments.values() if argument.error),
        audit.outputs if audit else None,
        [
            script.text_of(each.path)
            for each in script.actions
            if isinstance(each, Store | BlockedOutput) and each.path
        ],
        audit,
    )

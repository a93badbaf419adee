"""`survey`: what is there, and what is in the way?"""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Literal, TypeGuard

import attrs

from pigjson._errors import UsageError, counted, printable
from pigjson._script.planning.actions import Action, BlockedOutput, Dump, Read, Store, paths_of, with_markers
from pigjson._script.planning.context import NO_CODE, NO_SCHEMA
from pigjson._script.planning.databases import NEEDS_CATALOG
from pigjson._script.planning.feeds import find_feeds, running_order, with_feeders
from pigjson._script.planning.options import Options, Task
from pigjson._script.planning.patterns import as_written
from pigjson._script.planning.planner import check_keys, plan_or_refuse
from pigjson._script.planning.script import Script
from pigjson._script.planning.starting import path_errors, start_errors
from pigjson._script.planning.supplied import Supplied
from pigjson._script.syntax.parameters import NO_VALUE
from pigjson._script.syntax.places import Message
from pigjson._signoff.audit.auditing import audit_together
from pigjson._signoff.audit.report import AuditedOutput, AuditReport
from pigjson._signoff.reports import html
from pigjson._signoff.reports.entries import Entry, wrapped
from pigjson._signoff.survey.embedded import EmbeddedPig, embedded_in
from pigjson._signoff.survey.estate import files_under, folders_around, has_data, is_script
from pigjson._sources.cores import Jobs

# A survey has neither values nor data, so what only these would cure is no blocker. Nor is missing code one
# twice, for the schema that it would bring.
_NOT_THE_SCRIPTS_FAULT = (NO_VALUE, NO_SCHEMA, NO_CODE)
_OTHER_ERROR = "an error in the script"
_NEEDS_KEYS = "These verdicts hold only if named mode is given these flags"

Readiness = Literal["ready", "spark_only", "needs_code", "refused"]


@attrs.frozen
class SurveyedScript(Entry):
    """One script. docs/signoff.md defines each attribute."""

    path: str
    verdict: Readiness
    blockers: list[str]
    messages: list[str]
    unchecked: list[str]
    parameters: list[str]
    #: The classes that it calls in a JVM.
    java: list[str]
    #: The LOADs and STOREs that `replace` has changed.
    replaced: list[str]
    #: With an audit, its outputs.
    outputs: list[AuditedOutput] | None
    key_flags: list[str]
    _output_names: list[str] = attrs.field(repr=False)
    _audit: AuditReport | None = attrs.field(repr=False)
    #: Whether a statement that couldn't be read may hide an output.
    _may_hide_outputs: bool = attrs.field(repr=False)
    job: str | None = None

    @property
    def _name(self) -> str:
        return self.job or self.path

    @property
    def _note(self) -> str:
        if self.unchecked and not self.blockers:
            return "(only partly checked, for lack of a value or a schema)"
        return ", ".join(self.blockers)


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
    macro_files: list[str]
    without_output: list[str]
    embedded: list[EmbeddedPig]
    blockers: list[Blocker]
    feeds: list[Feed]
    order: list[str]
    #: The scripts that feed themselves by way of others.
    _in_circles: list[str] = attrs.field(repr=False)
    _audits: bool = attrs.field(repr=False)

    @property
    def ok(self) -> bool:
        """Whether the command exits 0."""
        return not self._audits or bool(self.scripts and not self._tainted and not self._unaudited)

    @property
    def _noun(self) -> str:
        return "job" if any(script.job for script in self.scripts) else "script"

    @property
    def _unaudited(self) -> list[str]:
        """Say what an audit has left open."""
        if not self._audits:
            return []
        lines = []
        for script in self.scripts:
            unknown = [output for output in script.outputs or () if output.tainted is None]
            lines += [f"{script._name}: {output._sentence}" for output in unknown]
            if script._may_hide_outputs:
                lines.append(f"{script._name}: not all of it can be read, so it may have other outputs.")
        return [*lines, *(f"{each.path}: its Pig is embedded in {each.language}." for each in self.embedded)]

    @property
    def _key_flags(self) -> list[str]:
        return [f"{each._name}: {' '.join(each.key_flags)}" for each in self.scripts if each.key_flags]

    @property
    def _replaced(self) -> list[str]:
        return list(dict.fromkeys(line for script in self.scripts for line in script.replaced))

    @property
    def _apart(self) -> dict[str, list[str]]:
        """List the files that have no verdict, under their headings."""
        return {
            "Pig that is embedded in another language, and was not surveyed": [
                f"{each.path}:{each.line}  ({each.language})" for each in self.embedded
            ],
            "Macro files": self.macro_files,
            "Files with no STORE or DUMP": self.without_output,
        }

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
        if verdicts["spark_only"]:
            counts += f", {verdicts['spark_only']} only for Spark or with replace"
        headline = f"{counted(len(self.scripts), self._noun)}: {counts}."
        if self.embedded:
            headline += f" Not surveyed: {counted(len(self.embedded), 'program')} with embedded Pig."
        if not self._audits:
            return headline
        outputs = [output for script in self.scripts for output in script.outputs or ()]
        unknown = sum(output.tainted is None for output in outputs)
        tainted = f"A misread field reaches {len(self._tainted)} of {counted(len(outputs), 'output')}"
        if unknown:
            return f"{headline} {tainted}; {unknown} could not be audited."
        return f"{headline} {tainted}{'; there may be other outputs' if self._unaudited else ''}."

    @property
    def _in_order(self) -> list[SurveyedScript]:
        by_name = {script._name: script for script in self.scripts}
        return [by_name[name] for name in self.order]

    def __str__(self) -> str:
        width = len(str(len(self.scripts)))
        lists = {
            "Tainted outputs:": [f"{script._name}: {output._sentence}" for script, output in self._tainted],
            "Not audited:": self._unaudited,
            f"{_NEEDS_KEYS}:": self._key_flags,
            f"Blockers, by how many {self._noun}s have each:": [
                f"{each.scripts:>{width}}  {each.name}" for each in self.blockers
            ],
            f"{self._noun.title()}s, in an order to run them in:": [
                f"{each.verdict:<10}  {each._name}  {each._note}".rstrip() for each in self._in_order
            ],
            f"Why {self._noun}s are refused:": [
                f"{each.job}: {each.messages[0]}" if each.job else each.messages[0]
                for each in self.scripts
                if each.verdict == "refused"
            ],
            "Replaced:": self._replaced,
            "Parameters that need a value, with -p:": [
                f"{each.job}: {', '.join(each.parameters)}"
                for each in self._in_order
                if each.job and each.parameters
            ],
            "Feeds:": [f"{feed.from_} -> {feed.to}  ({feed.path})" for feed in self.feeds],
            "These feed themselves by way of others, so no order suits them:": self._in_circles,
            **{f"{title}:": lines for title, lines in self._apart.items()},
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
                else [html.Box(name, "") for name in script._output_names]
            )
            jobs.append(html.Job(script._name, boxes, script.verdict, script._note))
        blockers = html.Table(
            ["Blocker", "Scripts"], [[each.name, str(each.scripts)] for each in self.blockers]
        )
        lists = {
            "Not audited": self._unaudited,
            _NEEDS_KEYS: self._key_flags,
            "Replaced": self._replaced,
            **self._apart,
        }
        sections = [html.Section(title, "", lines) for title, lines in lists.items() if lines]
        for script in self._in_order:
            if script.messages or script.unchecked:
                sections.append(
                    html.Section(script._name, script.verdict, [*script.messages, *script.unchecked])
                )
            if script._audit and any(output.tainted for output in script._audit.outputs):
                sections += script._audit._sections(f"{script._name}: ")
        is_good = self.ok and not self.embedded and all(script.verdict == "ready" for script in self.scripts)
        return html.page(
            "Survey",
            self._headline,
            is_good,
            jobs,
            [(each.from_, each.to, each.path) for each in self.feeds],
            sections,
            command,
            blockers=blockers,
        )


def survey(folder: str, options: Options, audits: bool, jobs: Jobs) -> SurveyReport:
    if not os.path.isdir(folder):
        raise UsageError(
            f"{folder}: no such folder"
            if not os.path.exists(folder)
            else f"{folder}: survey takes a folder of scripts"
        )
    files = files_under(folder)
    embedded = {name: found for name in files if (found := embedded_in(folder, name))}
    pig_files = [name for name in files if name not in embedded and is_script(folder, name)]
    if not (pig_files or embedded):
        raise UsageError(f"{folder}: there is no .pig file in it")
    Supplied(options.udfs)  # a mistake in these is the user's, not every script's
    options = attrs.evolve(options, is_survey=True, is_for_running=True)
    planned = _planned_in(folder, pig_files, options)
    check_keys(list(planned.values()), options)

    macro_files = [name for name, script in planned.items() if _is_macro_file(script)]
    idle = [
        name
        for name, script in planned.items()
        if not (script.has_outputs or script.file_commands or start_errors(script) or name in macro_files)
    ]
    names = sorted(planned.keys() - {*macro_files, *idle})
    report = _report({name: planned[name] for name in names}, audits, jobs)
    return attrs.evolve(
        report, macro_files=macro_files, without_output=idle, embedded=list(embedded.values())
    )


def survey_project(tasks: Sequence[Task], audits: bool, jobs: Jobs) -> SurveyReport:
    for udfs in {task.options.udfs for task in tasks}:
        Supplied(udfs)
    scripts = [plan_or_refuse(*task.with_options(is_survey=True, is_for_running=True)) for task in tasks]
    for script in scripts:
        check_keys(scripts, script.options)
    return _report({script.name: script for script in scripts}, audits, jobs)


def _report(by_name: Mapping[str, Script], audits: bool, jobs: Jobs) -> SurveyReport:
    names, scripts = list(by_name), list(by_name.values())
    feeds = find_feeds(scripts)
    order, early = running_order(scripts, feeds)
    scripts = with_feeders(scripts, feeds, order)

    reports = dict(enumerate(audit_together(scripts, feeds, order, jobs))) if audits else {}
    surveyed = [
        _surveyed(name, script, reports.get(number))
        for number, (name, script) in enumerate(zip(names, scripts, strict=True))
    ]
    counts = Counter(blocker for script in surveyed for blocker in script.blockers)
    return SurveyReport(
        surveyed,
        [],
        [],
        [],
        [
            Blocker(name, count)
            for name, count in sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))
        ],
        [Feed(names[source], names[target], path) for source, target, path in feeds],
        [names[number] for number in order],
        [names[number] for number in early],
        audits,
    )


def _is_macro_file(script: Script) -> bool:
    """Whether a file defines macros and does no work. Its errors show in the scripts that import it."""
    own = [each for each in script.statements if each.place.source == script.path]
    defines_a_macro = any(token.kind == "body" for each in own for token in each.tokens)
    return defines_a_macro and not script.has_outputs and not any(each.made_aliases for each in own)


def _planned_in(folder: str, names: Sequence[str], options: Options) -> dict[str, Script]:
    """Plan the scripts of a folder, of which nobody says where they were started.

    That is taken to be the folder or, if one around it has more of their data, the nearest such one.
    """

    def planned_from(start: str) -> dict[str, Script]:
        scripts = {}
        for name in names:
            path = os.path.join(folder, name)
            around = folders_around(os.path.dirname(path))
            scripts[name] = plan_or_refuse(path, attrs.evolve(options, folder=start, likely_folders=around))
        return scripts

    starts = folders_around(folder)
    planned = planned_from(starts[0])
    loaded = {script.text_of(read.path) for script in planned.values() for read in script.reads}
    best = max(starts, key=lambda start: sum(has_data(start, path) for path in loaded))
    return planned if best == starts[0] else planned_from(best)


def _verdict(errors: list[Message], missing: list[Message]) -> Readiness:
    if errors:
        return "refused"
    if any(each.cause != NEEDS_CATALOG for each in missing):
        return "needs_code"
    return "spark_only" if missing else "ready"


def _open_parameters(script: Script) -> list[str]:
    """List the parameters that need a value."""
    arguments = [argument for argument in script.parameters.arguments.values() if argument.error]
    for action in script.actions:
        if isinstance(action, Read | Store | BlockedOutput) and action.path:
            arguments += script.parameters.open_in_path(with_markers(action.path))
    for action in script.file_commands:
        arguments += [
            each for path in paths_of(action.command) for each in script.parameters.open_in_path(path)
        ]
    return sorted({argument.name for argument in arguments})


def _is_a_dump(action: Action) -> TypeGuard[Dump | BlockedOutput]:
    return isinstance(action, Dump) or (isinstance(action, BlockedOutput) and action.path is None)


def _surveyed(name: str, script: Script, audit: AuditReport | None) -> SurveyedScript:
    found = sorted({*start_errors(script, script.options.skip_shell), *path_errors(script)})
    errors = [error for error in found if error.cause not in _NOT_THE_SCRIPTS_FAULT]
    return SurveyedScript(
        script.path if script.options.job_name else name,
        _verdict(errors, script.missing),
        list(dict.fromkeys(each.cause or _OTHER_ERROR for each in (*errors, *script.missing))),
        [str(each) for each in (*errors, *script.missing)],
        [str(error) for error in found if error not in errors],
        _open_parameters(script),
        sorted({code.class_name for code in script.used_code() if code.is_java}),
        list(map(str, script.replaced)),
        audit.outputs if audit else None,
        audit._key_flags if audit else [],
        [
            *map(as_written, script.stored_patterns()),
            *(f"DUMP {each.alias}" for each in script.actions if _is_a_dump(each)),
        ],
        audit,
        not (script.has_outputs or script.file_commands) or script.may_hide_outputs,
        script.options.job_name,
    )

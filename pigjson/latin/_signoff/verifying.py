"""`verify`: does the new job give Pig's output?"""

from __future__ import annotations

import os
import tempfile
from collections import Counter
from collections.abc import Sequence

import attrs

from pigjson._errors import PigJsonError, UsageError, counted, printable, warn
from pigjson._sources.filesystems import locate
from pigjson.latin._planning.feeds import find_feeds, plan_in_order
from pigjson.latin._planning.options import Options
from pigjson.latin._planning.script import Remove, Script, Store, with_markers
from pigjson.latin._planning.warnings import warnings_about
from pigjson.latin._signoff import html
from pigjson.latin._signoff.diffing import BOTH_EMPTY, NO_EVIDENCE, Evidence, Verdict, check_tolerance
from pigjson.latin._signoff.freedom import Freedoms
from pigjson.latin._signoff.judging import Judge, Judgement
from pigjson.latin._signoff.reports import Entry, wrapped
from pigjson.latin._signoff.trial import Trial, is_file_path
from pigjson.latin._syntax.places import Message, script_error
from pigjson.relations._engine.running import Settings
from pigjson.relations._plan.interfaces import UserCode
from pigjson.relations._storages.paths import Paths

_GOOD = ("equal", "equivalent")


@attrs.frozen
class VerifiedOutput(Entry):
    """The verdict on one STORE. docs/signoff.md defines each attribute."""

    script: str
    alias: str
    path: str
    verdict: Verdict
    pig_records: int | None
    new_records: int | None
    columns: dict[str, int]
    reasons: list[str]
    pig_digest: str | None
    new_digest: str | None
    _evidence: Evidence = attrs.field(repr=False)

    @property
    def _title(self) -> str:
        return (
            f"{self.path} ({self.alias} in {self.script})"
            if self.alias
            else f"{self.path} (in {self.script})"
        )

    @property
    def _summary(self) -> str:
        sizes = (
            []
            if self.pig_records is None or self.new_records is None
            else [self.pig_records, self.new_records]
        )
        counts = (
            counted(sizes[0], "record")
            if len(set(sizes)) == 1
            else " and ".join(f"{size:,}" for size in sizes) + " records"
        )
        lead = "They differ only in " if self.verdict == "equivalent" else ""
        reasons = lead + (" and " if lead else "; ").join(self.reasons)
        sentences = [
            counts if sizes and BOTH_EMPTY not in self.reasons else "",
            reasons[:1].upper() + reasons[1:],
        ]
        return " ".join(f"{each}." for each in sentences if each)


@attrs.frozen
class VerifyReport(Entry):
    """The result of `verify`. It is `ok` if there is an output, and each is equal or equivalent."""

    ok: bool
    outputs: list[VerifiedOutput]
    _scripts: list[str] = attrs.field(repr=False)
    _feeds: list[tuple[str, str, str]] = attrs.field(repr=False)

    @property
    def _headline(self) -> str:
        if not self.outputs:
            return "Nothing was verified: there is no STORE whose output stays."
        verdicts = Counter(output.verdict for output in self.outputs)
        counts = ", ".join(
            f"{verdicts[verdict]} {'different' if verdict == 'differs' else verdict}"
            for verdict in ("equal", "equivalent", "differs", "unchecked")
            if verdicts[verdict]
        )
        if self.ok:
            return f"The new job gives Pig's output ({counts})."
        if verdicts["differs"]:
            return f"The new job does not give Pig's output ({counts})."
        return f"The new job is not shown to give Pig's output ({counts})."

    def __str__(self) -> str:
        blocks = [wrapped(self._headline)]
        for output in self.outputs:
            lines = [printable(f"{output.verdict:<10}  {output._title}"), wrapped(output._summary, "  ")]
            blocks.append(
                "\n".join(
                    [*lines, *(output._evidence.lines(output.columns) if output.verdict == "differs" else [])]
                )
            )
        return "\n\n".join(blocks)

    def as_html(self, command: str = "") -> str:
        """Give the report as one page. `command` is shown on it as what made it."""
        jobs = [
            html.Job(
                script, [html.Box(each.path, each.verdict) for each in self.outputs if each.script == script]
            )
            for script in self._scripts
        ]
        ranks = ["differs", "unchecked", "equivalent", "equal"]
        sections = [
            _section(output)
            for output in sorted(self.outputs, key=lambda output: ranks.index(output.verdict))
        ]
        return html.page("Verification", self._headline, self.ok, jobs, self._feeds, sections, command)


def _section(output: VerifiedOutput) -> html.Section:
    evidence = output._evidence
    tables = [
        html.Table(
            ["Records", ""],
            [[f"{count:,}", what] for count, what in evidence.counts if output.verdict != "equal"],
        ),
        html.Table(
            ["Column", "Records that differ in it"],
            [[name, f"{count:,}"] for name, count in output.columns.items() if count],
        ),
        html.Table(["Record", "Column", "Pig", "New"], [list(change) for change in evidence.changes]),
        html.Table(["Only in Pig's output"], [[each] for each in evidence.only_left]),
        html.Table(["Only in the new output"], [[each] for each in evidence.only_right]),
    ]
    digests = [
        f"{side} digest: {digest}"
        for side, digest in (("Pig's", output.pig_digest), ("New", output.new_digest))
        if digest
    ]
    return html.Section(output._title, output.verdict, [output._summary], tables, digests)


def verify(
    paths: Sequence[str],
    options: Options,
    new_output: str | None,
    tolerance: float | None,
    settings: Settings,
) -> VerifyReport:
    check_tolerance(tolerance)
    if new_output is not None and not locate(new_output).exists():
        raise UsageError(f"{new_output}: no such folder")
    with tempfile.TemporaryDirectory(prefix="pigjson-") as folder:
        scripts = plan_in_order(paths, attrs.evolve(options, output_dir=os.path.join(folder, "new")))
        if errors := [error for script in scripts for error in (*script.errors, *_lacking_in_paths(script))]:
            raise script_error(errors, "the outputs can't be verified")
        for warning in sorted(warning for script in scripts for warning in warnings_about(script)):
            warn(str(warning))
        trial, freedoms = Trial(scripts, folder, settings), Freedoms(scripts)
        if new_output is None:
            trial.run()
        new_paths = Paths(None, new_output or scripts[0].options.output_dir)
        outputs = []
        for script, path, store in _lasting_stores(scripts):
            result = _judged(
                store,
                path,
                options.paths().mapped(path),
                new_paths.of_output(path),
                trial,
                freedoms,
                tolerance,
            )
            # The temporary folder is gone before anyone reads the report.
            shown = [each.removeprefix(folder + os.sep) for each in result.evidence.only_right]
            result = result._replace(evidence=result.evidence._replace(only_right=shown))
            outputs.append(VerifiedOutput(script.path, store.alias, path, *result))
    feeds = [
        (scripts[source].path, scripts[target].path, path)
        for source, target, path in find_feeds(scripts, options)
    ]
    is_ok = bool(outputs) and all(output.verdict in _GOOD for output in outputs)
    return VerifyReport(is_ok, outputs, [script.path for script in scripts], feeds)


def _lacking_in_paths(script: Script) -> list[Message]:
    return [
        error for _, store in script.stores() for error in script.parameters.lacking(with_markers(store.path))
    ]


def _lasting_stores(scripts: Sequence[Script]) -> list[tuple[Script, str, Store]]:
    """List the STOREs whose output is still there when all the scripts have run."""
    lasting: list[tuple[Script, str, Store]] = []
    for script in scripts:
        for action in script.actions:
            if isinstance(action, Remove | Store):
                path, paths = script.text_of(action.path), script.options.paths()
                lasting = [each for each in lasting if not paths.covers(path, each[1])]
                lasting += [(script, path, action)] if isinstance(action, Store) else []
    return lasting


def _judged(
    store: Store, path: str, pigs: str, new: str, trial: Trial, freedoms: Freedoms, tolerance: float | None
) -> Judgement:
    def unjudged(verdict: Verdict, reason: str) -> Judgement:
        return Judgement(verdict, None, None, {}, [reason], None, None, NO_EVIDENCE)

    if isinstance(store.storer, UserCode) and not is_file_path(path):
        return unjudged("unchecked", "it goes to something other than files")
    try:
        is_there = locate(pigs).is_file() or bool(locate(pigs).entries())
    except PigJsonError as error:
        return unjudged(
            "unchecked", f"Pig's output is out of reach ({error}); --map-path can point to a copy"
        )
    if not is_there:
        return unjudged("unchecked", f"Pig's output is missing from {pigs}; --map-path can point to a copy")
    if not locate(new).exists():
        return unjudged("differs", f"the new output is missing from {new}")
    if locate(new).real_path == locate(pigs).real_path:
        return unjudged("unchecked", f"Pig's output and the new one are both {new}")
    return Judge(store, trial, freedoms, tolerance).judge(pigs, new)

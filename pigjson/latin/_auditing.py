"""Audits every LOAD of a script against its data, whether or not the rest can be translated."""

from __future__ import annotations

import shlex
import textwrap
from typing import Any

import attrs

from pigjson._auditing.findings import as_json, is_clean
from pigjson._auditing.prose import WIDTH
from pigjson._auditing.run import Report, audit
from pigjson._auditing.verdicts import Verdict
from pigjson._errors import PigJsonError, Problem, ProblemKind, printable
from pigjson._loading.loaders import ElephantBirdLoader
from pigjson._sources.files import find_files
from pigjson._sources.globs import split_list
from pigjson.latin._planning.context import Options
from pigjson.latin._planning.plan import LoadSite, Plan, Storage, Store
from pigjson.latin._planning.planner import make_plan
from pigjson.latin._syntax.text import Remark


@attrs.define
class LoadAudit:
    site: LoadSite
    path: str | None = None
    loader: str | None = None
    #: Why it wasn't audited, and whether that leaves JSON unchecked.
    skipped: str | None = None
    is_unchecked: bool = False
    report: Report | None = None
    #: Of Elephant Bird's loader.
    lines: int | None = None
    dropped: int | None = None
    first_dropped: str | None = None

    @property
    def has_findings(self) -> bool:
        return bool(self.dropped or (self.report and not is_clean(self.report)))

    @property
    def key_flags(self) -> list[str]:
        keys = self.report.keys if self.report else {}
        return [f"--key {shlex.quote(f'{self.site.alias}.{path}={key}')}" for path, key in keys.items()]

    @property
    def risky_reads(self) -> list[Remark]:
        """Reads by position of a field that Pig fills from another member."""
        fields = self.report.fields if self.report else []
        wrong = {field.path for field in fields if field.verdict in (Verdict.MISBOUND, Verdict.UNVERIFIED)}
        return [
            Remark(
                place,
                f"{path} is read by its position, {how}; if that undoes the swap, --mode named breaks it",
            )
            for path, (place, how) in dict.fromkeys(self.site.reads_by_position)
            if path in wrong
        ]


@attrs.frozen
class ScriptAudit:
    script: str
    loads: list[LoadAudit]
    obstacles: list[Remark]

    @property
    def is_clean(self) -> bool:
        audited = any(load.skipped is None for load in self.loads)
        return audited and not any(load.has_findings or load.is_unchecked for load in self.loads)

    def as_json(self) -> dict[str, Any]:
        loads = [
            {
                "alias": load.site.alias,
                "line": load.site.place.line,
                "path": load.path,
                "loader": load.loader,
                "status": "skipped" if load.skipped else "audited",
                "reason": load.skipped,
                "unused": not load.site.is_used,
                "report": load.report and as_json(load.report),
                "dropped": load.dropped,
                "key_flags": load.key_flags,
                "read_by_position": list(map(str, load.risky_reads)),
            }
            for load in self.loads
        ]
        return {
            "script": self.script,
            "clean": self.is_clean,
            "loads": loads,
            "untranslatable": list(map(str, self.obstacles)),
        }

    def __str__(self) -> str:
        blocks = [_wrapped(self._verdict()), *map(_section, self.loads)]
        if flags := [flag for load in self.loads for flag in load.key_flags]:
            blocks.append(
                "\n  ".join(
                    [
                        "To read by name, give translate or run these flags:",
                        "--mode named",
                        *map(printable, flags),
                    ]
                )
            )
        if self.obstacles:
            blocks.append(
                "\n".join(
                    ["In the way of a translation:", *(_wrapped(str(each), "  ") for each in self.obstacles)]
                )
            )
        return "\n\n".join(blocks)

    def _verdict(self) -> str:
        audited = [load for load in self.loads if load.skipped is None]
        if not audited:
            return f"Nothing in {self.script} was audited, so nothing is known about its JSON."
        found, unchecked = (
            sum(load.has_findings for load in audited),
            sum(load.is_unchecked for load in self.loads),
        )
        counts = f"{self.script}: {len(audited)} of {len(self.loads)} LOADs audited"
        if found:
            return f"{counts}, {found} with findings."
        return (
            f"{counts}; no verdict, since {unchecked} could not be checked."
            if unchecked
            else f"{counts}, and Pig reads the JSON correctly."
        )


def _wrapped(text: str, indent: str = "") -> str:
    return textwrap.fill(
        printable(text),
        WIDTH,
        initial_indent=indent,
        subsequent_indent=indent * 2,
        break_on_hyphens=False,
        break_long_words=False,
    )


def _section(load: LoadAudit) -> str:
    site = load.site
    what = (
        f"{site.alias or 'an inline LOAD'}, line {site.place.line}"
        + f": {load.loader} on {load.path}" * bool(load.loader)
    )
    parts = [
        _wrapped(f"== {what} ({'skipped' if load.skipped else 'audited'}{', unused' * (not site.is_used)})")
    ]
    if not site.is_used:
        parts.append("It reaches no STORE or DUMP, so Pig never reads it.")
    if load.skipped:
        parts.append(_wrapped(load.skipped))
    elif load.report:
        parts.append(str(load.report))
    else:
        parts.append(
            _wrapped(
                f"Elephant Bird reads by name. It drops {load.dropped:,} of {load.lines:,} lines."
                + f" The first: {load.first_dropped}" * bool(load.dropped)
            )
        )
    return "\n\n".join([*parts, *(_wrapped(f"Take care: {remark}") for remark in load.risky_reads)])


def audit_script(script: str, options: Options, jobs: int) -> ScriptAudit:
    plan = make_plan(script, options)
    loads = [_audit_load(site, plan, options, jobs) for site in plan.sites.values()]
    return ScriptAudit(script, loads, sorted({*plan.errors, *plan.missing_hooks}))


def _audit_load(site: LoadSite, plan: Plan, options: Options, jobs: int) -> LoadAudit:
    if site.load is None:
        return LoadAudit(site, skipped="Its statement can't be understood; see below.", is_unchecked=True)
    loader, path = site.load.loader, plan.text_of(site.load.path)
    result = LoadAudit(site, path, loader.name)
    if not isinstance(loader, Storage) or loader.name not in ("JsonLoader", "ElephantBirdLoader"):
        return attrs.evolve(result, skipped="It is neither Pig's JsonLoader nor Elephant Bird's.")
    if missing := [name for name in site.load.path.parts[1::2] if plan.parameters.values[name] is None]:
        return attrs.evolve(
            result, skipped=str(plan.parameters.missing[missing[0]]), is_unchecked=site.is_used
        )
    source = ",".join(map(options.paths().mapped, split_list(path)))
    try:
        find_files([source])
    except PigJsonError as error:
        stores = (action for action in plan.actions if isinstance(action, Store))
        if any(f"{path}/".startswith(plan.text_of(store.path).rstrip("/") + "/") for store in stores):
            return attrs.evolve(
                result, skipped="The script itself stores this input, and it isn't there yet."
            )
        return attrs.evolve(
            result,
            skipped=f"{error}. --map-path OLD=NEW points it at a local copy.",
            is_unchecked=site.is_used,
        )
    if loader.name == "JsonLoader":
        return attrs.evolve(
            result, report=audit(loader.arguments[0], source, loader.options.get("keys"), jobs=jobs)
        )
    dropped = 0

    def count(problem: Problem) -> None:
        nonlocal dropped
        if problem.kind is not ProblemKind.ENCODING:  # such a line is kept, with its bad bytes replaced
            dropped += 1
            result.first_dropped = result.first_dropped or str(problem)

    kept = sum(1 for _ in ElephantBirdLoader(on_problem=count).load(source))
    return attrs.evolve(result, lines=kept + dropped, dropped=dropped)

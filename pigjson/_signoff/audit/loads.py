"""Audits the data of one LOAD of a script."""

from __future__ import annotations

import shlex
import warnings
from collections.abc import Mapping

import attrs

from pigjson._auditing.modes import WHOLE_ROWS, Difference, differences
from pigjson._auditing.run import audit_input
from pigjson._auditing.verdicts import HARMFUL, Verdict
from pigjson._errors import PigJsonError, PigJsonWarning, Problem, ProblemKind, counted
from pigjson._loading.loaders import ElephantBirdLoader, JsonLoader
from pigjson._plan.nodes import Load
from pigjson._script.planning.actions import Read, Store, with_markers
from pigjson._script.planning.products import Products
from pigjson._script.planning.script import Script
from pigjson._script.syntax.places import Message
from pigjson._signoff.audit.fed_json import forecast
from pigjson._signoff.audit.report import AuditedLoad
from pigjson._sources import globs
from pigjson._sources.cores import Jobs
from pigjson._sources.filesystems import File
from pigjson._sources.inputs import Input
from pigjson._storages.json import JsonInput
from pigjson._usercode.storages import UserLoader


def audit_loads(script: Script, written: Mapping[Store, list[File]], jobs: Jobs) -> dict[Read, AuditedLoad]:
    """Audit the files that each LOAD will read, and foresee those that are still to be stored.

    Args:
        written: The files of each STORE that has been tried out.
    """
    loads = {read: _audit_load(read, script, written, jobs) for read in script.reads}
    return {read: _with_replacement(_with_key_clash(read, loads), read, script) for read in loads}


def _with_replacement(audited: AuditedLoad, read: Read, script: Script) -> AuditedLoad:
    """Say so if the LOAD reads something else than it did in Pig."""
    for statement, notes in script.replacements.items():
        if read in script.statements[statement]:
            return attrs.evolve(audited, notes=[*audited._notes, *notes])
    return audited


def _with_key_clash(read: Read, loads: Mapping[Read, AuditedLoad]) -> AuditedLoad:
    """A `--key` names an alias, and so applies to every JsonLoader that the script gives that alias."""
    audited = loads[read]
    others = [
        flag
        for other in loads.values()
        for flag in other.key_flags
        if other.alias == audited.alias and flag not in audited.key_flags
    ]
    if not others or audited.loader != JsonLoader.__name__:
        return audited
    note = f"Another LOAD needs {others[0]}, which would apply to this one too. Give each its own alias."
    return attrs.evolve(audited, has_key_clash=True, notes=[*audited._notes, note])


def _audit_load(read: Read, script: Script, written: Mapping[Store, list[File]], jobs: Jobs) -> AuditedLoad:
    load, path = read.step, script.text_of(read.path)
    is_used = load is None or load in script.used_steps()
    loaded = AuditedLoad(
        read.alias, read.place.line, path, _loader_name(load) if load else None, unused=not is_used
    )

    def skipped(reason: str, is_unchecked: bool = True) -> AuditedLoad:
        return attrs.evolve(loaded, status="skipped", reason=reason, is_unchecked=is_unchecked and is_used)

    if load is None:
        return skipped("Its statement can't be understood; see below.")
    if isinstance(load.loader, UserLoader):
        return skipped("It is a loader of your own, so how it reads its data is not known.")
    if not isinstance(load.loader, JsonInput):
        return skipped("It is neither Pig's JsonLoader nor Elephant Bird's.", is_unchecked=False)
    for error in script.parameters.lacking(with_markers(read.path)):
        return skipped(str(error))
    feeders = script.feeders[load]
    try:
        files = _lasting_files(path, script.products_before[read])
    except PigJsonError as error:
        return skipped(f"{error}. --map-path OLD=NEW points it at a local copy.")

    files += [file for store in feeders for file in written.get(store, [])]
    loader = load.loader.loader
    if isinstance(loader, ElephantBirdLoader):
        audited = _with_dropped_lines(loaded, files)
    else:
        audited = _with_report(loaded, load, loader, files, script, jobs)
    if audited is None:
        if not feeders:
            return skipped("There is no record in it.")
        audited = skipped("An earlier STORE writes this input.", is_unchecked=False)
    for store in feeders:
        if store not in written:
            audited = with_forecast(audited, load.loader, store)
    return audited


def _loader_name(load: Load) -> str:
    if isinstance(load.loader, UserLoader):
        return load.loader.code.name
    return type(load.loader.loader if isinstance(load.loader, JsonInput) else load.loader).__name__


def _lasting_files(path: str, products: Products) -> list[File]:
    """List the files from before the job that a LOAD will find, wherever they are now."""
    paths, files = products.paths, []
    if not (products.all or products.removed):
        return paths.load(path).files()
    gone = [*products.removed, *(product.path for product in products.read_by(path))]
    for pattern in globs.split_list(path):
        files += [
            file for original in products.originals_of(pattern) for file in paths.load(original).files()
        ]
        if not any(paths.covers(each, pattern) for each in gone):
            source = paths.load(pattern)
            found = source.existing if products.read_by(pattern) else source.files()
            files += [file for file in found if not any(paths.covers(each, file.name) for each in gone)]
    return files


def with_forecast(audited: AuditedLoad, input: JsonInput, store: Store) -> AuditedLoad:
    """Add how a LOAD will read what a STORE has still to write."""
    misread, doubt = forecast(input, store)
    start = f"The STORE of {store.alias or 'an inline relation'}"
    notes = []
    if misread:
        notes.append(f"{start} has other names, types or order, so Pig will misread {', '.join(misread)}.")
    if doubt:
        notes.append(f"{start} has not been run, and {doubt}. `pigjson audit --impact` can settle that.")
    return attrs.evolve(
        audited,
        misread=list(dict.fromkeys([*audited._misread, *misread])),
        is_unchecked=audited._is_unchecked or bool(doubt and not audited.unused),
        notes=[*audited._notes, *(notes or [f"{start} writes what this loader expects."])],
    )


def _with_report(
    loaded: AuditedLoad, load: Load, loader: JsonLoader, files: list[File], script: Script, jobs: Jobs
) -> AuditedLoad | None:
    """Audit what Pig's JsonLoader reads. Give None if there is not one line."""
    if not files:
        return None
    input = Input(files, like_pig=True, line_rules=script.configuration.line_rules)
    report = audit_input(loader.schema, input, loader.keys, jobs)
    misread = [field.path for field in report.fields if field.verdict in (*HARMFUL, Verdict.UNVERIFIED)]
    if report.unreadable:
        misread.append(WHOLE_ROWS)
    with warnings.catch_warnings():  # the first pass has given them
        warnings.simplefilter("ignore", PigJsonWarning)
        others = [] if report.unreadable else differences(report._schema, input, report.keys, misread, jobs)
    if not (report.records or others):
        return None

    swapped = {
        field.path for field in report.fields if field.verdict in (Verdict.MISBOUND, Verdict.UNVERIFIED)
    }
    risky = [
        Message(
            each.place,
            f"{each.path} is read by its position, {each.how}; "
            "if that undoes the swap, --mode named breaks it",
        )
        for each in dict.fromkeys(script.positional_reads)
        if each.load is load and each.path in swapped
    ]
    flags = [f"--key {shlex.quote(f'{loaded.alias}.{field}={key}')}" for field, key in report.keys.items()]
    return attrs.evolve(
        loaded,
        report=report,
        key_flags=flags,
        read_by_position=list(map(str, risky)),
        misread=[*misread, *(each.path for each in others)],
        notes=list(map(_note_on, others)),
    )


def _note_on(difference: Difference) -> str:
    place = f"{difference.source}:{difference.line}"
    if difference.is_blank_line:
        return f"Pig makes a row of nulls from a blank line, and reading by name doesn't. The first: {place}"
    what = "other rows" if difference.path == WHOLE_ROWS else f"{difference.path} another value or type"
    return f"Reading by name gives {what} than Pig does. The first: {place}"


def _with_dropped_lines(loaded: AuditedLoad, files: list[File]) -> AuditedLoad | None:
    """Audit what Elephant Bird reads. Give None if there is not one record."""
    first: list[str] = []
    dropped = 0

    def count(problem: Problem) -> None:
        nonlocal dropped
        if problem.kind is not ProblemKind.ENCODING:  # such a line is kept, with its bad bytes replaced
            dropped += 1
            first[:] = first or [str(problem)]

    kept = sum(1 for _ in ElephantBirdLoader(on_problem=count).load(files)) if files else 0
    if not (kept or dropped):
        return None
    note = f"Elephant Bird reads by name. It drops {dropped:,} of {counted(kept + dropped, 'line')}."
    return attrs.evolve(
        loaded,
        dropped=dropped,
        misread=[WHOLE_ROWS] if dropped else [],
        notes=[f"{note} The first: {first[0]}" if first else note],
    )

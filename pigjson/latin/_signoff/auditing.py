"""`audit` of a script: which outputs does a misread field reach?"""

from __future__ import annotations

import os
import shlex
import tempfile
from collections.abc import Mapping, Sequence

import attrs

from pigjson._auditing.findings import FieldReport
from pigjson._auditing.run import audit
from pigjson._auditing.verdicts import HARMFUL, Verdict
from pigjson._errors import PigJsonError, Problem, ProblemKind, counted
from pigjson._loading.loaders import ElephantBirdLoader
from pigjson._schema.types import Field, walk
from pigjson._sources.filesystems import File
from pigjson.latin._planning.options import Options
from pigjson.latin._planning.planner import check_keys, plan_script
from pigjson.latin._planning.script import BlockedOutput, Dump, Read, Script, Store, with_markers
from pigjson.latin._signoff.audit_report import AuditedLoad, AuditedOutput, AuditReport, ImpactedOutput
from pigjson.latin._signoff.freedom import Freedoms
from pigjson.latin._signoff.judging import Judge
from pigjson.latin._signoff.trial import Trial
from pigjson.latin._syntax.places import Message
from pigjson.relations._engine.running import Settings
from pigjson.relations._plan.interfaces import Storer
from pigjson.relations._plan.nodes import Load, Usage
from pigjson.relations._plan.types import fields_in
from pigjson.relations._plan.usage import influences
from pigjson.relations._storages.json import JsonInput
from pigjson.relations._storages.user import UserLoader

#: Stands for a LOAD's rows as a whole, where Pig can't read some of its lines at all.
WHOLE_ROWS = "*"


def audit_script(path: str, options: Options, impact: bool, jobs: int) -> AuditReport:
    script = plan_script(path, options)
    check_keys([script], options)
    report = audit_planned(script, {}, jobs)
    return _with_impact(report, script, jobs) if impact else report


def audit_planned(script: Script, known: dict[Store, AuditedOutput], jobs: int) -> AuditReport:
    """Audit a planned script.

    Args:
        known: The verdict on each STORE of earlier scripts. Those of this script are added.
    """
    used = set(script.used_steps())
    loads = {
        read: _audit_load(read, script, read.step is None or read.step in used, jobs) for read in script.reads
    }
    outputs = []
    for action in script.actions:
        if isinstance(action, Store | Dump | BlockedOutput):
            outputs.append(_trace(action, script, loads, known))
            if isinstance(action, Store):
                known[action] = outputs[-1]
    is_any_audited = any(load.status == "audited" for load in loads.values())
    has_doubt = any(load._has_findings or load._is_unchecked for load in loads.values())
    errors = [str(error) for error in sorted({*script.errors, *script.missing})]
    is_tainted = any(output.tainted for output in outputs)
    return AuditReport(
        script.path,
        is_any_audited and not (has_doubt or is_tainted),
        list(loads.values()),
        errors,
        outputs,
    )


def _trace(
    output: Store | Dump | BlockedOutput,
    script: Script,
    loads: Mapping[Read, AuditedLoad],
    known: Mapping[Store, AuditedOutput],
) -> AuditedOutput:
    reached = influences(list(output.inputs) if isinstance(output, BlockedOutput) else [output.step])
    through: list[str] = []
    is_sure = not isinstance(output, BlockedOutput) or all(read.step for read in loads)
    for read, load in loads.items():
        if read.step in reached:
            through += [
                f"{load.alias}.{path}"
                for path in load._misread
                if _reaches(path, read.step, reached[read.step])
            ]
            # Whatever is wrong with an earlier output may be in any field of what loads it.
            feeders = [known[store] for store in script.feeders[read.step] if store in known]
            through += [name for feeder in feeders for name in feeder.through]
            is_sure &= not load._is_unchecked and all(feeder.tainted is not None for feeder in feeders)
    path = None if isinstance(output, Dump) or output.path is None else script.text_of(output.path)
    is_tainted = bool(through) if through or is_sure else None
    return AuditedOutput(output.alias, path, is_tainted, list(dict.fromkeys(through)))


def _reaches(path: str, load: Load, used: Usage) -> bool:
    """Whether any part of a loaded field is among what is used."""
    if path == WHOLE_ROWS:
        return True
    positions = _positions(load.loader.loaded_fields(load.fields) or (), "")[path]
    for position in positions:
        if used is None:
            return True
        if position not in used:
            return False
        used = used[position]
    return True


def _positions(fields: Sequence[Field], prefix: str) -> dict[str, tuple[int, ...]]:
    found: dict[str, tuple[int, ...]] = {}
    for position, field in enumerate(fields):
        inner = _positions(fields_in(field.type), f"{prefix}{field.name}.")
        found |= {
            prefix + field.name: (position,),
            **{path: (position, *rest) for path, rest in inner.items()},
        }
    return found


def _loader_name(load: Load) -> str:
    if isinstance(load.loader, UserLoader):
        return load.loader.code.name
    return type(load.loader.loader if isinstance(load.loader, JsonInput) else load.loader).__name__


def _audit_load(read: Read, script: Script, is_used: bool, jobs: int) -> AuditedLoad:
    path = script.text_of(read.path)
    loaded = AuditedLoad(
        read.alias, read.place.line, path, _loader_name(read.step) if read.step else None, unused=not is_used
    )

    def skipped(reason: str, is_unchecked: bool) -> AuditedLoad:
        return attrs.evolve(loaded, status="skipped", reason=reason, is_unchecked=is_unchecked and is_used)

    if read.step is None:
        return skipped("Its statement can't be understood; see below.", True)
    if not isinstance(read.step.loader, JsonInput):
        return skipped("It is neither Pig's JsonLoader nor Elephant Bird's.", False)
    for error in script.parameters.lacking(with_markers(read.path)):
        return skipped(str(error), True)
    try:
        files = script.options.paths().load(path).files()
    except PigJsonError as error:
        if script.feeders[read.step]:
            return _fed_load(
                read.step,
                script,
                skipped("An earlier STORE writes this input, and it isn't there yet.", False),
            )
        return skipped(f"{error}. --map-path OLD=NEW points it at a local copy.", True)

    loader = read.step.loader.loader
    if not files:
        return skipped("There is no file in it.", True)
    if isinstance(loader, ElephantBirdLoader):
        return _with_dropped_lines(loaded, files)
    report = audit(loader.schema, files, loader.keys, jobs=jobs)
    wrong = [field.path for field in report.fields if field.verdict in (*HARMFUL, Verdict.UNVERIFIED)]
    swapped = {
        field.path for field in report.fields if field.verdict in (Verdict.MISBOUND, Verdict.UNVERIFIED)
    }
    risky = [
        str(
            Message(
                each.place,
                f"{each.path} is read by its position, {each.how}; "
                "if that undoes the swap, --mode named breaks it",
            )
        )
        for each in dict.fromkeys(script.positional_reads)
        if each.load is read.step and each.path in swapped
    ]
    flags = [f"--key {shlex.quote(f'{read.alias}.{field}={key}')}" for field, key in report.keys.items()]
    misread = [*wrong, WHOLE_ROWS] if report.unreadable else wrong
    return attrs.evolve(loaded, report=report, key_flags=flags, read_by_position=risky, misread=misread)


def _fed_load(load: Load, script: Script, skipped: AuditedLoad) -> AuditedLoad:
    """Judge a LOAD of JSON that is still to be stored.

    It is sure to be read rightly only if it is going to have the loader's names.
    """
    assert isinstance(load.loader, JsonInput)
    own = [path for path, _ in walk(load.loader.own_fields)]
    is_sure = isinstance(load.loader.loader, ElephantBirdLoader) or all(
        [path for path, _ in walk(store.step.fields or ())] == own for store in script.feeders[load]
    )
    return attrs.evolve(skipped, is_unchecked=not (is_sure or skipped.unused))


def _with_dropped_lines(loaded: AuditedLoad, files: list[File]) -> AuditedLoad:
    first: list[str] = []
    dropped = 0

    def count(problem: Problem) -> None:
        nonlocal dropped
        if problem.kind is not ProblemKind.ENCODING:  # such a line is kept, with its bad bytes replaced
            dropped += 1
            first[:] = first or [str(problem)]

    kept = sum(1 for _ in ElephantBirdLoader(on_problem=count).load(files))
    note = f"Elephant Bird reads by name. It drops {dropped:,} of {counted(kept + dropped, 'line')}."
    return attrs.evolve(loaded, dropped=dropped, note=f"{note} The first: {first[0]}" if first else note)


def _with_impact(report: AuditReport, script: Script, jobs: int) -> AuditReport:
    """Run the job in both modes, and count the records of Pig's that reading by name doesn't give."""
    renames = {
        f"{load.alias}.{field.path}": load.report.keys[field.path]
        for load in report.loads
        for field in load._fields
        if load.report and field.path in load.report.keys and not _is_a_guess(field)
    }
    with tempfile.TemporaryDirectory(prefix="pigjson-") as folder:
        trials, scripts = [], []
        for mode in ("positional", "named"):
            own = os.path.join(folder, mode)
            options = attrs.evolve(
                script.options,
                mode=mode,
                keys={**renames, **script.options.keys},
                output_dir=os.path.join(own, "new"),
            )
            scripts.append(plan_script(script.path, options))
            trials.append(Trial(scripts[-1:], own, Settings(jobs), stores_all=True))
        positional, named = (trial.run() for trial in trials)
        freedoms = Freedoms(scripts[:1])
        outputs: list[AuditedOutput] = []
        for audited, (output, pigs), new in zip(
            report.outputs, positional.items(), named.values(), strict=True
        ):
            assert isinstance(pigs.storer, Storer)
            judge = Judge(output, trials[0], freedoms, None, pigs.storer)
            changed = (
                None
                if freedoms.chance_in(output.step)
                else judge.lacking(pigs.output.location, new.output.location)
            )
            outputs.append(
                ImpactedOutput(audited.alias, audited.path, audited.tainted, audited.through, changed)
            )
    return attrs.evolve(report, outputs=outputs)


def _is_a_guess(field: FieldReport) -> bool:
    return field.verdict is Verdict.UNVERIFIED

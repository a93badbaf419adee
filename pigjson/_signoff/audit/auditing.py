"""`audit` of a script: which outputs does a misread field reach?"""

from __future__ import annotations

import os
import tempfile
from collections import defaultdict
from collections.abc import Mapping, Sequence

import attrs

from pigjson._auditing.verdicts import Verdict
from pigjson._engine import outputs as engine
from pigjson._jobs.state import Settings
from pigjson._plan.interfaces import Storer
from pigjson._running import check_runnable
from pigjson._script.planning.actions import BlockedOutput, Dump, Read, Store
from pigjson._script.planning.feeds import Feed, find_feeds, plan_in_order
from pigjson._script.planning.options import Mode, Options, Task
from pigjson._script.planning.patterns import may_read, reads
from pigjson._script.planning.planner import check_keys, plan_script
from pigjson._script.planning.products import Feeder
from pigjson._script.planning.script import Script
from pigjson._signoff.audit.loads import audit_loads, with_forecast
from pigjson._signoff.audit.project_report import ProjectAuditReport
from pigjson._signoff.audit.report import AuditedLoad, AuditedOutput, AuditReport, ImpactedOutput
from pigjson._signoff.audit.taint import trace
from pigjson._signoff.comparing.freedom import Freedoms
from pigjson._signoff.verify.judging import count_unmatched
from pigjson._signoff.verify.trial import Trial
from pigjson._sources.cores import Jobs
from pigjson._sources.files import files_under
from pigjson._sources.filesystems import locate
from pigjson._storages.json import JsonInput


def audit_script(path: str, options: Options, impact: bool, jobs: Jobs) -> AuditReport:
    script = plan_script(path, options)
    check_keys([script], options)
    if not impact:
        loads = audit_loads(script, {}, jobs)
        return _report(script, loads, _traced(script, loads, {}, {}))
    return _audit_with_impact(script, jobs)


def audit_project(tasks: Sequence[Task], impact: bool, jobs: Jobs) -> ProjectAuditReport:
    scripts = plan_in_order([task.with_options(output_dir=None) for task in tasks])
    feeds = find_feeds(scripts)
    if impact:
        check_runnable(scripts, skip_shell=True)
    reports = audit_together(scripts, feeds, range(len(scripts)), jobs)
    if impact:
        # A fed job would run on Pig's own misread output in both modes, and seem to lose nothing by it.
        fed = {feed.target for feed in feeds}
        for number, script in enumerate(scripts):
            if number not in fed:
                reports[number] = _audit_with_impact(script, jobs)
    named = [(scripts[source].name, scripts[target].name, path) for source, target, path in feeds]
    return ProjectAuditReport(_is_clean(reports), reports, named)


def audit_together(
    scripts: Sequence[Script], feeds: Sequence[Feed], order: Sequence[int], jobs: Jobs
) -> list[AuditReport]:
    """Audit some planned scripts, and follow what is wrong along their feeds."""
    sources: dict[int, dict[int, Script]] = defaultdict(dict)
    for source, target, _ in feeds:
        sources[target][source] = scripts[source]
    others = {
        read: _other_feeders(read, script, [*sources[number].values(), script])
        for number, script in enumerate(scripts)
        for read in script.reads
    }
    loads = [_with_forecasts(audit_loads(script, {}, jobs), others) for script in scripts]

    # Where scripts feed each other, each round carries the damage one step further around the circle.
    known: dict[Feeder, AuditedOutput] = {}
    while True:
        before = _verdicts(known)
        outputs = {number: _traced(scripts[number], loads[number], known, others) for number in order}
        if _verdicts(known) == before:
            return [_report(script, loads[number], outputs[number]) for number, script in enumerate(scripts)]


def _other_feeders(read: Read, script: Script, sources: Sequence[Script]) -> list[Feeder]:
    """List the STOREs that a LOAD may read, though it wasn't planned with them.

    Such a STORE has an error, or shares its path with another, or comes later and so feeds the next run.
    """
    if read.step is None:
        return []
    planned, paths = script.feeders[read.step], script.options.paths()
    replaced = {product.path for product in script.products_before[read].own if product.store in planned}
    return [
        product.store
        for source in sources
        for product in source.products.own
        if isinstance(product.store, Feeder) and product.store not in planned and product.path not in replaced
        if (reads if source is script else may_read)(script.pattern_of(read.path), product.path, paths)
    ]


def _with_forecasts(
    loads: Mapping[Read, AuditedLoad], feeders: Mapping[Read, Sequence[Feeder]]
) -> dict[Read, AuditedLoad]:
    foreseen = dict(loads)
    for read in loads:
        for store in feeders[read]:
            if read.step and isinstance(read.step.loader, JsonInput) and isinstance(store, Store):
                foreseen[read] = with_forecast(foreseen[read], read.step.loader, store)
    return foreseen


def _verdicts(known: Mapping[Feeder, AuditedOutput]) -> list[tuple[str, set[str]]]:
    return [(output._status, set(output.through)) for output in known.values()]


def _traced(
    script: Script,
    loads: Mapping[Read, AuditedLoad],
    known: dict[Feeder, AuditedOutput],
    other_feeders: Mapping[Read, Sequence[Feeder]],
) -> list[AuditedOutput]:
    """Give the verdict on each output of a script, and add those on its STOREs to `known`."""
    outputs = []
    for action in script.actions:
        if isinstance(action, Store | Dump | BlockedOutput):
            outputs.append(trace(action, script, loads, known, other_feeders))
            if not isinstance(action, Dump):
                known[action] = outputs[-1]
    return outputs


def _report(script: Script, loads: Mapping[Read, AuditedLoad], outputs: list[AuditedOutput]) -> AuditReport:
    errors = [str(error) for error in sorted({*script.errors, *script.missing})]
    # What keeps a script from being read at all leaves it without statements.
    may_hide_outputs = script.may_hide_outputs or bool(script.errors and not script.statements)
    report = AuditReport(
        script.path, False, list(loads.values()), errors, outputs, may_hide_outputs, script.options.job_name
    )
    return attrs.evolve(report, clean=_is_clean([report]))


def _is_clean(reports: Sequence[AuditReport]) -> bool:
    has_audited = any(load.status == "audited" for report in reports for load in report.loads)
    return has_audited and all(report._raises_no_doubt for report in reports)


def _audit_with_impact(script: Script, jobs: Jobs) -> AuditReport:
    with tempfile.TemporaryDirectory(prefix="pigjson-") as folder:
        return _audit_by_running(script, folder, jobs)


def _audit_by_running(script: Script, folder: str, jobs: Jobs) -> AuditReport:
    """Run the job in both modes, and count the records that change.

    The run also shows what the script stores for its own LOADs, so that is audited rather than foreseen.
    """

    def tried(mode: Mode, keys: Mapping[str, str]) -> tuple[Script, Trial]:
        own = os.path.join(folder, mode)
        options = attrs.evolve(script.options, mode=mode, keys=keys, output_dir=os.path.join(own, "new"))
        planned = plan_script(script.path, options)
        return planned, Trial([planned], own, Settings(jobs), stores_all=True)

    pigs_script, trial = tried("positional", script.options.keys)
    positional = trial.run()
    written = {
        output: list(files_under(locate(done.output.location)))
        for output, done in zip(script.outputs, positional.values(), strict=True)
        if isinstance(output, Store) and isinstance(output.storer, Storer)
    }
    loads = audit_loads(script, written, jobs)
    named = tried("named", {**_renames(loads), **script.options.keys})[1].run()

    freedoms = Freedoms([pigs_script])
    outputs: list[AuditedOutput] = []
    for audited, (output, pigs), new in zip(
        _traced(script, loads, {}, {}), positional.items(), named.values(), strict=True
    ):
        is_chance = freedoms.chance_in(output.step)
        counts = None if is_chance else _unmatched_records(output, pigs, new, freedoms)
        outputs.append(ImpactedOutput.of(audited, counts))
    return _report(script, loads, outputs)


def _renames(loads: Mapping[Read, AuditedLoad]) -> dict[str, str]:
    """Give the keys that named mode needs, but for those that are only a guess."""
    return {
        f"{load.alias}.{field.path}": load.report.keys[field.path]
        for load in loads.values()
        for field in load._fields
        if load.report and field.path in load.report.keys and field.verdict is not Verdict.UNVERIFIED
    }


def _unmatched_records(
    output: Store | Dump, pigs: engine.Store, named: engine.Store, freedoms: Freedoms
) -> tuple[int, int]:
    """Count the records that only Pig's reading gives, and those that only reading by name does."""
    assert isinstance(pigs.storer, Storer)
    return count_unmatched(output.step, pigs.storer, freedoms, [pigs.output.location, named.output.location])

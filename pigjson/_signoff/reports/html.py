"""The page for a job's owner: one file, with no scripts and nothing to fetch."""

from __future__ import annotations

import platform
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from importlib.metadata import version
from typing import NamedTuple

from pigjson._errors import printable
from pigjson._signoff.reports.graph import Box, Job, draw

__all__ = ["Box", "Job", "Section", "Table", "page", "worst"]

#: The colour of each verdict, worst first.
_TONES = {
    **dict.fromkeys(("differs", "tainted", "refused"), "bad"),
    **dict.fromkeys(("unchecked", "unknown", "needs_code", "spark_only"), "open"),
    **dict.fromkeys(("accepted", "equivalent"), "fair"),
    **dict.fromkeys(("equal", "clean", "ready"), "good"),
}
#: With more jobs than this, the drawings no longer fit a screen, so a table comes first.
_MOST_JOBS_AT_A_GLANCE = 8


class Table(NamedTuple):
    """One without rows isn't shown."""

    headings: Sequence[str]
    rows: Sequence[Sequence[str]]


class Section(NamedTuple):
    title: str
    verdict: str
    paragraphs: Sequence[str]
    tables: Sequence[Table] = ()
    small_print: Sequence[str] = ()


def worst(verdicts: Iterable[str]) -> str:
    return min(verdicts, key=list(_TONES).index, default="")


def _failing_outputs(jobs: Sequence[Job]) -> Table:
    rows = [
        [box.verdict, box.label, job.name]
        for job in jobs
        for box in job.outputs
        if _TONES.get(box.verdict) in ("bad", "open")
    ]
    return Table(["Verdict", "Output", "Job"], sorted(rows, key=lambda row: list(_TONES).index(row[0])))


def _summary_of(job: Job) -> str:
    """Count a job's outputs, by verdict if they have one."""
    counts = Counter(box.verdict for box in job.outputs)
    return ", ".join(f"{counts[each]} {each}".strip() for each in [*_TONES, ""] if counts[each])


def page(
    title: str,
    headline: str,
    is_good: bool,
    jobs: Sequence[Job],
    feeds: Sequence[tuple[str, str, str]],
    sections: Sequence[Section],
    command: str,
    notes: Sequence[str] = (),
    blockers: Table | None = None,
) -> str:
    """Write a report as a page.

    Args:
        feeds: Each is the job that stores, the job that loads, and the path.
        notes: What was ignored, tolerated, skipped or accepted. They stand under the headline.
        blockers: What is in the way. By default, a large estate lists the outputs that don't pass.
    """
    import jinja2  # only a page needs it

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("pigjson._signoff.reports", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        # What a macro gives is markup, whose text has been through here already.
        finalize=lambda value: value if hasattr(value, "__html__") else printable(str(value), keep="\t"),
    )
    judged = [
        job._replace(verdict=job.verdict or worst(box.verdict for box in job.outputs if box.verdict))
        for job in jobs
    ]
    is_large = len(jobs) > _MOST_JOBS_AT_A_GLANCE
    drawings = draw(judged, feeds)
    groups = [drawing for drawing in drawings if len(drawing.jobs) > 1]
    return environment.get_template("page.html").render(
        title=title,
        headline=headline,
        is_good=is_good,
        notes=notes,
        is_large=is_large,
        blockers=blockers or _failing_outputs(jobs if is_large else []),
        jobs=sorted(judged, key=lambda job: [*_TONES, ""].index(job.verdict)),
        summary_of=_summary_of,
        groups=groups,
        group_numbers={name: number for number, group in enumerate(groups, 1) for name in group.jobs},
        loners=[drawing for drawing in drawings if len(drawing.jobs) == 1],
        sections=sections,
        tones=_TONES,
        command=command,
        versions=f"pigjson {version('pigjson')} on Python {platform.python_version()}, "
        "following Apache Pig 0.17",
        made=datetime.now(UTC).strftime("%Y-%m-%d %H:%M UTC"),
    )

"""Lays out the graph of jobs and outputs. Each job has a row, so that fifty are as easy to read as one."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

WIDTH = 860

_ROW, _BOX_HEIGHT, _GAP = 34, 26, 10
_LANE, _MOST_LANES = 12, 10
_JOB_WIDTH, _OUTPUT_WIDTH = 310, 360
_CHARACTER = 7.3


class Box(NamedTuple):
    label: str
    verdict: str


class Job(NamedTuple):
    name: str
    outputs: list[Box]
    verdict: str = ""


class Shape(NamedTuple):
    """A box in its place. `short` is as much of the end of its label as fits."""

    x: int
    y: int
    width: int
    height: int
    label: str
    short: str
    verdict: str


class Line(NamedTuple):
    #: SVG's path data.
    path: str
    label: str = ""


class Drawing(NamedTuple):
    width: int
    height: int
    shapes: list[Shape]
    lines: list[Line]
    feeds: list[Line]


def draw(jobs: Sequence[Job], feeds: Sequence[tuple[str, str, str]]) -> list[Drawing]:
    """Give a drawing for each set of jobs that feed each other. A printed page can end between two."""
    families = {job.name: {job.name} for job in jobs}
    for source, target, _ in feeds:
        if families[source] is not families[target]:
            joined = families[source] | families[target]
            families.update(dict.fromkeys(joined, joined))
    members: dict[int, list[Job]] = defaultdict(list)
    for job in jobs:
        members[id(families[job.name])].append(job)
    return [
        _drawing(own, [feed for feed in feeds if feed[0] in families[own[0].name]])
        for own in members.values()
    ]


def _shape(x: int, y: int, width: int, label: str, verdict: str) -> Shape:
    room = int((width - 24) / _CHARACTER) - len(verdict)
    return Shape(
        x, y, width, _BOX_HEIGHT, label, label if len(label) <= room else f"…{label[-room + 1 :]}", verdict
    )


def _drawing(jobs: list[Job], feeds: list[tuple[str, str, str]]) -> Drawing:
    left, right = _LANE * (_MOST_LANES + 1), WIDTH - _OUTPUT_WIDTH - 2
    shapes, lines, middles, y = [], [], {}, 2
    for job in jobs:
        shapes.append(_shape(left, y, _JOB_WIDTH, job.name, job.verdict))
        middles[job.name] = y + _BOX_HEIGHT // 2
        for row, output in enumerate(job.outputs):
            shapes.append(_shape(right, y + row * _ROW, _OUTPUT_WIDTH, output.label, output.verdict))
            bend = (left + _JOB_WIDTH + right) // 2
            lines.append(Line(f"M{left + _JOB_WIDTH} {middles[job.name]}H{bend}v{row * _ROW}H{right}"))
        y += _ROW * max(len(job.outputs), 1) + _GAP

    # All the feeds from one job share a lane, which is free again below the last of them.
    reach: dict[str, int] = defaultdict(int)
    for source, target, _ in feeds:
        reach[source] = max(reach[source], middles[source], middles[target])
    lanes, busy_until = {}, [0] * _MOST_LANES
    for source in sorted(reach, key=middles.__getitem__):
        lane = next(
            (each for each, end in enumerate(busy_until) if end <= middles[source]),
            busy_until.index(min(busy_until)),
        )
        lanes[source], busy_until[lane] = lane, reach[source]
    arrows = []
    for source, target, path in feeds:
        turn = left - _LANE * (lanes[source] + 1) - 6
        route = f"M{left} {middles[source] + 6}H{turn}V{middles[target] - 5}H{left - 1}"
        arrows.append(Line(route, f"{source} feeds {target} through {path}"))
    return Drawing(WIDTH, y - _GAP, shapes, lines, arrows)

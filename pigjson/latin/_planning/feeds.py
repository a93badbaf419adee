"""Finds which scripts load what others store, and an order to run them in."""

from __future__ import annotations

import heapq
from collections import defaultdict
from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from pigjson._errors import UsageError, warn
from pigjson._sources import globs
from pigjson._sources.filesystems import RealPath
from pigjson.latin._planning.options import Options
from pigjson.latin._planning.planner import check_keys, plan_script
from pigjson.latin._planning.script import BlockedOutput, Script, Store
from pigjson.relations._storages.paths import path_parts


class Feed(NamedTuple):
    """One script stores what another loads.

    The scripts are given by their numbers, and the path as it is stored.
    """

    source: int
    target: int
    path: str


def find_feeds(scripts: Sequence[Script], options: Options) -> list[Feed]:
    paths = options.paths()
    # Trying each LOAD against each STORE would take minutes for a large estate.
    at: dict[RealPath, list[tuple[int, str]]] = defaultdict(list)
    below: dict[RealPath, list[tuple[int, str]]] = defaultdict(list)
    for number, script in enumerate(scripts):
        for action in script.actions:
            if isinstance(action, Store | BlockedOutput) and action.path:
                path = script.text_of(action.path)
                parts = path_parts(paths.mapped(path))
                at[parts].append((number, path))
                for length in range(1, len(parts)):
                    below[parts[:length]].append((number, path))

    feeds: set[Feed] = set()
    for target, script in enumerate(scripts):
        for path in {script.text_of(read.path) for read in script.reads}:
            for pattern in globs.split_list(path):
                parts = path_parts(paths.mapped(pattern))
                fixed = tuple(takewhile(lambda part: not globs.is_wild(part) and "{" not in part, parts))
                near = [
                    *below.get(fixed, []),
                    *(each for length in range(len(fixed)) for each in at.get(fixed[: length + 1], [])),
                ]
                feeds.update(
                    Feed(source, target, stored)
                    for source, stored in near
                    if source != target and paths.reaches(pattern, stored)
                )
    return sorted(feeds)


def running_order(count: int, feeds: Sequence[Feed]) -> tuple[list[int], list[int]]:
    """Order scripts so that each comes after those that feed it.

    Also list those that had to break a circle.
    """
    waits_for: list[set[int]] = [set() for _ in range(count)]
    targets: list[set[int]] = [set() for _ in range(count)]
    for source, target, _ in feeds:
        waits_for[target].add(source)
        targets[source].add(target)
    order: dict[int, None] = {}
    early = []
    ready = [number for number in range(count) if not waits_for[number]]
    while len(order) < count:
        if not ready:
            early.append(_in_a_circle(next(each for each in range(count) if each not in order), waits_for))
            ready = early[-1:]
        order[number := heapq.heappop(ready)] = None
        for target in targets[number] - order.keys():
            waits_for[target].remove(number)
            if not waits_for[target]:
                heapq.heappush(ready, target)
    return list(order), early


def _in_a_circle(start: int, waits_for: Sequence[set[int]]) -> int:
    """Give the first script of a circle that another is waiting for."""
    path = [start]
    while (earlier := min(waits_for[path[-1]])) not in path:
        path.append(earlier)
    return min(path[path.index(earlier) :])


def with_feeders(scripts: Sequence[Script], feeds: Sequence[Feed], order: Sequence[int]) -> list[Script]:
    """Plan again each script that is fed, now that it is known what its inputs will hold.

    The numbers stay.
    """
    sources: dict[int, list[int]] = defaultdict(list)
    for source, target, _ in feeds:
        sources[target].append(source)
    planned: dict[int, Script] = {}
    for number in order:
        script, earlier = (
            scripts[number],
            [planned[each] for each in dict.fromkeys(sources[number]) if each in planned],
        )
        planned[number] = plan_script(script.path, script.options, earlier) if earlier else script
    return [planned[number] for number in range(len(scripts))]


def plan_in_order(paths: Sequence[str], options: Options) -> list[Script]:
    """Plan some scripts, and list them in the order of their feeds."""
    if not paths:
        raise UsageError("there is no script to run")
    scripts = [plan_script(path, options) for path in dict.fromkeys(paths)]
    check_keys(scripts, options)
    feeds = find_feeds(scripts, options)
    order, early = running_order(len(scripts), feeds)
    for number in early:
        warn(
            f"{scripts[number].path} feeds itself by way of other scripts; "
            "it goes first, and reads their old output"
        )
    scripts = with_feeders(scripts, feeds, order)
    return [scripts[number] for number in order]

"""Java's PriorityQueue. Pig hands out its array as it is, so the order within it shows in results."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

Item = TypeVar("Item")


def greatest_in_heap_order(items: Iterable[Item], count: int, key: Callable[[Item], Any]) -> list[Item]:
    """Add each item to a heap, and drop the least whenever there are more than `count`."""
    heap: list[tuple[Any, Item]] = []
    for item in items:
        _add(heap, (key(item), item))
        if len(heap) > count:
            _drop_least(heap)
    return [item for _, item in heap]


def _add(heap: list[tuple[Any, Item]], entry: tuple[Any, Item]) -> None:
    position = len(heap)
    heap.append(entry)
    while position and entry[0] < heap[parent := (position - 1) // 2][0]:
        heap[position], position = heap[parent], parent
    heap[position] = entry


def _drop_least(heap: list[tuple[Any, Item]]) -> None:
    entry, position = heap.pop(), 0
    while (child := 2 * position + 1) < len(heap):
        if child + 1 < len(heap) and heap[child + 1][0] < heap[child][0]:
            child += 1
        if not heap[child][0] < entry[0]:
            break
        heap[position], position = heap[child], child
    if heap:
        heap[position] = entry

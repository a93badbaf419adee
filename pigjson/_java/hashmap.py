"""The order in which Java 8's HashMap gives its entries, which is how Pig prints a map."""

from collections import Counter
from collections.abc import Mapping
from functools import lru_cache
from typing import Any


class SizedMap(dict[str, Any]):
    """A map that Java made with room for `capacity` entries, which changes their order."""

    capacity = 16


def hashmap_items(mapping: Mapping[Any, Any]) -> list[tuple[Any, Any]]:
    """List the entries by bucket and, within a bucket, in the order they were put."""
    capacity = mapping.capacity if isinstance(mapping, SizedMap) else 16
    mask = _table_size([_spread_hash(key) for key in mapping], capacity) - 1
    return sorted(mapping.items(), key=lambda item: _spread_hash(item[0]) & mask)


def _table_size(hashes: list[int], capacity: int) -> int:
    size = 1 << max(capacity - 1, 0).bit_length()
    # A small table doubles when a bucket gets a ninth entry, rather than turn it into a tree.
    for count in range(9, min(len(hashes), 24) + 1):
        buckets = Counter(code & (size - 1) for code in hashes[:count])
        if size < 64 and (buckets[hashes[count - 1] & (size - 1)] > 8 or count > size * 0.75):
            size *= 2
    while len(hashes) > size * 0.75:
        size *= 2
    return size


@lru_cache(maxsize=4096)
def _spread_hash(key: str | None) -> int:
    code = 0
    for unit in memoryview((key or "").encode("utf-16", "surrogatepass")[2:]).cast("H"):
        code = (code * 31 + unit) & 0xFFFFFFFF
    return code ^ (code >> 16)

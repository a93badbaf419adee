"""DataFu's functions on single values."""

from __future__ import annotations

import base64
import re
import zlib
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import attrs

from pigjson._functions.registry import function
from pigjson._java.guava_hashes import murmur3_32, murmur3_128, sip_hash_24
from pigjson._java.numbers import wrap
from pigjson._plan.expressions import widened
from pigjson._plan.nodes import Call
from pigjson._plan.types import common_type
from pigjson._schema.types import BagType, Field, Scalar
from pigjson._values.rows import Bag

_UTIL, _HASH = "datafu.pig.util", "datafu.pig.hash"


def _with_common_type(call: Call) -> Call:
    type_ = reduce(common_type, (value.type for value in call.arguments))
    return attrs.evolve(call, type=type_, arguments=tuple(widened(value, type_) for value in call.arguments))


@function(
    "any any* -> item:bytearray",
    package=_UTIL,
    option_counts=(0, 1),
    refine=_with_common_type,
    takes_null=True,
)
def Coalesce(*values: Any) -> Any:
    return next((value for value in values if value is not None), None)


@function("any any* -> boolean", package=_UTIL, also=["In"], per_call=True, takes_null=True)
def InUDF(call: Call) -> Callable[..., bool]:
    """As Java's `equals`, it never takes an int for a long, or bytes for text."""
    types = [value.type for value in call.arguments]
    comparable = [types[0] == each or Scalar.BYTEARRAY in (types[0], each) for each in types[1:]]

    def is_among(value: Any, *choices: Any) -> bool:
        pairs = zip(choices, comparable, strict=False)
        return value is not None and any(is_comparable and value == choice for choice, is_comparable in pairs)

    return is_among


def _bag_of_entries(call: Call) -> Call:
    if len({value.type for value in call.arguments}) > 1:
        raise ValueError("its arguments must all have one type")
    entry = Field("key", Scalar.CHARARRAY), Field("value", call.arguments[0].type)
    return attrs.evolve(call, type=BagType(entry))


@function(
    "any any* -> bag", package=_UTIL, refine=_bag_of_entries, per_call=True, takes_null=True, reads_names=True
)
def TransposeTupleToBag(call: Call) -> Callable[..., Bag]:
    names = [value.name for value in call.arguments]
    return lambda *values: list(zip(names, values, strict=False))


def _with_option_from(*allowed: str) -> Callable[[Call], Call]:
    def check(call: Call) -> Call:
        if call.options and call.options[0] not in allowed:
            raise ValueError(f"its argument is one of {', '.join(allowed)}")
        return call

    return check


@function(
    "chararray -> chararray", package=_HASH, option_counts=(0, 1), refine=_with_option_from("hex", "base64")
)
def MD5(text: str, *, options: tuple[str, ...] = ("hex",)) -> str:
    digest = _digest("md5", text.encode(errors="replace"))
    return digest.hex() if options[0] == "hex" else base64.b64encode(digest).decode()


@function(
    "chararray -> chararray",
    package=_HASH,
    option_counts=(0, 1),
    refine=_with_option_from("1", "256", "384", "512"),
)
def SHA(text: str, *, options: tuple[str, ...] = ("256",)) -> str:
    return _digest(f"sha{options[0]}", text.encode(errors="replace")).hex()


def _digest(algorithm: str, data: bytes) -> bytes:
    import hashlib  # slow to import, since it loads OpenSSL

    return hashlib.new(algorithm, data, usedforsecurity=False).digest()


_HASHES: dict[str, Callable[..., bytes]] = {
    "murmur3-32": murmur3_32,
    "murmur3-128": murmur3_128,
    "sip24": sip_hash_24,
    "adler32": lambda data: zlib.adler32(data).to_bytes(4, "little"),
    "crc32": lambda data: zlib.crc32(data).to_bytes(4, "little"),
    **{name: partial(_digest, name) for name in ("md5", "sha1", "sha256", "sha512")},
}
_SEED_DIGITS = {"murmur3-32": 8, "murmur3-128": 8, "sip24": 32}


def _chosen_hash(algorithm: str = "murmur3-32", seed: str | None = None) -> Callable[[bytes], bytes]:
    if algorithm.startswith("good-"):
        raise ValueError(f"{algorithm} gives other hashes in each run of Pig; choose murmur3-128")
    if algorithm not in _HASHES:
        raise ValueError(f"its algorithm is one of {', '.join(_HASHES)}")
    if seed is None:
        return _HASHES[algorithm]
    if algorithm not in _SEED_DIGITS:
        raise ValueError(f"{algorithm} takes no seed")
    if not re.fullmatch(f"[0-9a-fA-F]{{{_SEED_DIGITS[algorithm]}}}", seed):
        raise ValueError(f"a seed for {algorithm} has {_SEED_DIGITS[algorithm]} hexadecimal digits")
    number = int(seed, 16) if algorithm == "sip24" else wrap(int(seed, 16), 32)
    return lambda data: _HASHES[algorithm](data, number)


def _with_known_hash(call: Call) -> Call:
    _chosen_hash(*call.options)
    return call


@function(
    "chararray -> chararray", package=_HASH, option_counts=(0, 2), refine=_with_known_hash, per_call=True
)
def Hasher(call: Call) -> Callable[[str], str]:
    """Its DEFINE gives the algorithm, and a seed."""
    hash_of = _chosen_hash(*call.options)
    return lambda text: hash_of(text.encode(errors="replace")).hex()

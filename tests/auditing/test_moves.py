"""An audit that counts known moves must give exactly what the exact decoder gives."""

import io
import json
import os
import random
from contextlib import contextmanager
from unittest import mock

import attrs
import pytest

from pigjson import audit, parse_schema
from pigjson._auditing import moves, survey
from pigjson._auditing.moves import Moves
from pigjson._decoding.layouts import Layouts
from pigjson._inference.shapes import Shape
from pigjson._schema.types import BagType, MapType, Scalar, TupleType
from pigjson._sources.blocks import Block

SEEDS = range(1 + int(os.environ.get("MORE_SEEDS", "0")))
SCHEMAS = [
    "a:chararray, b:chararray, c:chararray, d:chararray",
    "a:chararray, n:int, t:(x:chararray, y:long), b:{(u:chararray, r:int)}",
    "m:map[], a:bytearray, b:{(v:chararray)}, z:chararray",
    "d:datetime, e:bigdecimal, a:chararray",
    "i:int, l:long, f:float, g:biginteger, ok:boolean",
    "t:(x:chararray, u:(y:chararray)), firstName:chararray, First_Name:chararray",
    "a:chararray, chararray, t:(int, x:chararray)",
    "`t.x`:chararray, t:(x:chararray, y:chararray)",
]
USUAL_VALUES = {
    Scalar.CHARARRAY: ['"x"', '"y"'],
    Scalar.BYTEARRAY: ['"z"'],
    Scalar.DATETIME: ['"2018-04-11"', '"2018-13-11"', '"+99999-01-01"', "2018"],
    Scalar.BIGDECIMAL: ["1.5", '"1.5"'],
    Scalar.BOOLEAN: ["true", "false"],
    Scalar.INT: ["1", "2", "2.5", "3e9"],
}
ODD_VALUES = [
    *("-0", "1.5", "2147483647.5", "3000000000", "9007199254740993", "1e19", "1e400", "9" * 30, "NaN"),
    *("true", '"7"', '"\\"}"', '"\\ud800"', '"é"', "[]", "{}", '[1,"a"]', "[[]]", '{"a":1}', '[{"a":[]}]'),
]
ODD_LINES = ["", "[1]", '"object"', "7", '{"a":', '{"a":"x"} 1', '\ufeff{"a":"x"}', '{"a":"\t"}', "{}"]


def value_text(type_, rng, drift):
    if rng.random() < drift:
        return rng.choice(ODD_VALUES)
    if rng.random() < 0.1:
        return "null"
    match type_:
        case TupleType(fields):
            return object_text(fields, rng, drift, shuffling=drift)
        case BagType():
            elements = [value_text(TupleType(type_.fields), rng, drift) for _ in range(rng.randrange(3))]
            return f"[{','.join(elements)}]"
        case MapType():
            return rng.choice(["{}", '{"k":"v"}'])
    return rng.choice(USUAL_VALUES.get(type_, ["1", "2.5"]))


def object_text(fields, rng, drift, shuffling):
    """Write an object in which members may be missing, respelt, repeated, extra and out of order."""
    members = []
    for field in fields:
        name = field.name.upper() if rng.random() < drift else field.name
        times = rng.choice([0, 0, 2]) if rng.random() < drift else 1
        members += [(name, value_text(field.type, rng, drift)) for _ in range(times)]
    if rng.random() < 2 * drift:
        members.append((rng.choice(["extra", "@id", ""]), '"x"'))
    if rng.random() < shuffling:
        rng.shuffle(members)
    return "{" + ",".join(f"{json.dumps(name)}:{value}" for name, value in members) + "}"


def drifting_lines(schema, seed, count=500):
    rng = random.Random(f"{schema} {seed}")
    return [
        rng.choice(ODD_LINES).encode()
        if rng.random() < 0.02
        else object_text(schema.fields, rng, drift=0.04, shuffling=0.8).encode()
        for _ in range(count)
    ]


@contextmanager
def exactly():
    with mock.patch.object(Layouts, "learn"), mock.patch.object(Moves, "learn"):
        yield


def tally_of(schema, lines, keys=None):
    """Give all that the survey found, but for how often the shape saw each value, which no report uses."""
    (tally,) = survey.Survey(schema, keys or {})([Block("in", lines, range(1, len(lines) + 1))])
    unused = attrs.fields(Shape).count, attrs.fields(Shape).objects
    found = attrs.asdict(tally, filter=lambda attribute, _: attribute not in unused)
    for field in found["fields"].values():
        field["examples"] = {verdict: kept for verdict, kept in field["examples"].items() if kept}
    return found


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("schema", [parse_schema(text) for text in SCHEMAS], ids=str)
def test_moves_change_no_count_no_example_and_no_shape(schema, seed):
    lines = drifting_lines(schema, seed)
    keys = {schema.fields[0].name: "extra"} if (seed + len(schema.fields)) % 3 == 0 else {}
    with mock.patch.object(Layouts, "learn"):
        by_moves = tally_of(schema, lines, keys)
    with exactly():
        assert by_moves == tally_of(schema, lines, keys)


@pytest.mark.parametrize(
    ("schema", "usual", "odd"),
    [
        ("a:int", '{"a":2.5}', '{"a":2.5e10}'),
        ("a:datetime", '{"a":"2018-04-11"}', '{"a":"2018-13-11"}'),
        ("a:datetime", '{"a":2018}', '{"a":-2000000000}'),
        ("a:datetime, b:int", '{"a":"x","b":1}', '{"a":"+99999-01-01","b":1}'),
        ("a, b", '{"a":"x","a":"x"}', '{"a":"x","a":"y"}'),
        ("a, b, c", '{"c":"x","b":"x"}', '{"c":"x","b":"x","C":"x"}'),
        ("a, b", '{"B":"x","b":"x"}', '{"B":"x"}'),
        ("a:int", '{"a":1}', '{"a":1,"b":[]}'),
        ("a:int", '{"a":1,"b":[]}', '{"a":1,"b":' + "[" * 300 + "]" * 300 + "}"),
        ("a", '{"a":{"b":1}}', '{"a":{}}'),
        ("a, b", '{"a":"x","b":"x"}', '{"b":"x","a":"x"}'),
        ("a:int, chararray", '{"a":"x","@b":null,"@c":1}', '{"a":"x","@c":1,"@b":null}'),
    ],
    ids=range(12),
)
def test_a_record_that_only_looks_like_the_others(schema, usual, odd):
    schema, lines = parse_schema(schema), [usual.encode()] * 5 + [odd.encode()] * 5
    with mock.patch.object(Layouts, "learn"):
        by_moves = tally_of(schema, lines)
    with exactly():
        assert by_moves == tally_of(schema, lines)


def test_the_shape_learns_of_a_new_order_that_pig_never_reaches():
    lines = ['{"a":"x","b":1,"c":1}'] * 9 + ['{"a":"x","c":1,"b":1}']
    with mock.patch.object(Layouts, "learn"):
        assert audit("a", io.BytesIO("\n".join(lines).encode())).suggested_schema == "a:bytearray"


def test_the_report_is_the_same_with_little_room_and_with_several_processes(tmp_path):
    schema = parse_schema(SCHEMAS[1])
    for seed in range(3):
        (tmp_path / f"part-{seed}").write_bytes(b"\n".join(drifting_lines(schema, seed, count=300)))
    with exactly():
        exact = audit(schema, tmp_path)
    with mock.patch.object(moves, "_MAX_REMEMBERED", 5000):
        cramped = audit(schema, tmp_path)
    for report in (audit(schema, tmp_path), audit(schema, tmp_path, jobs=3), cramped):
        assert (report, str(report)) == (exact, str(exact))


def test_few_shuffled_records_reach_the_exact_decoder():
    rng, names = random.Random(1), "abcdefghi"
    lines = [json.dumps(dict.fromkeys(rng.sample(names, 9), "x")) for _ in range(1000)]
    with mock.patch.object(survey, "examine", wraps=survey.examine) as examine:
        report = audit(", ".join(names), io.BytesIO("\n".join(lines).encode()))
    assert report.affected == 1000
    assert examine.call_count < 100

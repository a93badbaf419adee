"""Seeded properties. `pytest tests/loading/test_properties.py --hypothesis-profile long` searches further."""

import io
import json
import random
import warnings
from unittest import mock

import attrs
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pigjson import JsonLoader, RecordError, SchemaError, audit, infer_schema, parse_schema
from pigjson._auditing.findings import is_clean
from pigjson._auditing.moves import Moves
from pigjson._decoding.base import Decoder
from pigjson._decoding.elephant_bird import ElephantBirdDecoder
from pigjson._decoding.fast_named import FastNamedDecoder
from pigjson._decoding.fast_positional import FastPositionalDecoder
from pigjson._decoding.layouts import Layouts
from pigjson._decoding.named import Readers
from pigjson._decoding.wanted import Wanted
from pigjson._loading.recipe import Recipe
from pigjson._loading.straight_to_arrow import ArrowReader
from pigjson._schema.types import Schema, with_text_maps
from pigjson._writers.arrow import ToArrow
from pigjson._writers.formats import Json
from pigjson._writers.pig_text import dump_text
from pigjson.strategies import assert_order_independent, drifted, records, schemas
from tests.support import loads

pytestmark = pytest.mark.filterwarnings("ignore:.*looks like a JSON document")

TEXT_MAP_SCHEMAS = schemas().map(lambda schema: Schema(with_text_maps(schema.fields)))
ODD_VALUES = [
    "null",
    "0",
    "-0",
    "1.5",
    "1e400",
    "3000000000",
    "9007199254740993",
    "true",
    '"7"',
    '"\\\\"',
    '"\\"}"',
    '"\\ud800"',
    '"2018-04-11"',
    "[]",
    "{}",
    '[1,"a"]',
    '{"a":1}',
]


def stream(*lines):
    return io.BytesIO("\n".join(lines).encode())


def pairs(text):
    """JSON with its members in order, duplicates included, and its numbers as written."""
    return json.loads(text, object_pairs_hook=tuple, parse_int=str.encode, parse_float=str.encode)


def written(value, members=list, leaf=lambda text: text, space=""):
    if isinstance(value, tuple):
        entries = (
            f"{json.dumps(name)}:{space}{written(item, members, leaf, space)}"
            for name, item in members(value)
        )
        return "{" + f",{space}".join(entries) + "}"
    if isinstance(value, list):
        return "[" + f",{space}".join(written(item, members, leaf, space) for item in value) + "]"
    return leaf(value.decode() if isinstance(value, bytes) else json.dumps(value))


@st.composite
def families(draw, schema):
    """Lines that share a few member orders, and so layouts, but differ in their values."""
    parents = draw(
        st.lists(records(schema) | drifted(schema).map(lambda each: each.text), min_size=1, max_size=3)
    )
    rng = random.Random(draw(st.integers()))

    def mutated(text):
        return rng.choice(ODD_VALUES) if rng.random() < 0.08 else text

    children = [
        written(pairs(rng.choice(parents)), leaf=mutated, space=rng.choice(["", " "])) for _ in range(25)
    ]
    return parents * 2 + children * 4


@given(TEXT_MAP_SCHEMAS, st.data())
def test_the_modes_agree_on_conforming_records(schema, data):
    text = data.draw(records(schema))
    rows, problems = loads(schema, text)
    assert (len(rows), problems) == (1, [])
    assert loads(schema, text, mode="positional") == (rows, [])


@given(schemas(), st.data(), st.randoms())
def test_named_rows_survive_any_reordering(schema, data, rng):
    text = data.draw(records(schema))
    shuffled = written(pairs(text), lambda members: rng.sample(members, len(members)))
    assert loads(schema, shuffled) == loads(schema, text)


def renamed(fields):
    return tuple(
        attrs.evolve(
            field,
            name=f"renamed_{place}",
            type=attrs.evolve(field.type, fields=renamed(field.type.fields))
            if hasattr(field.type, "fields")
            else field.type,
        )
        for place, field in enumerate(fields)
    )


@given(schemas(), st.data())
def test_positional_values_ignore_any_renaming(schema, data):
    text = data.draw(drifted(schema)).text
    assert (
        loads(Schema(renamed(schema.fields)), text, mode="positional")[0]
        == loads(schema, text, mode="positional")[0]
    )


@given(TEXT_MAP_SCHEMAS, st.data())
def test_strict_positional_raises_or_agrees_with_named(schema, data):
    for line in set(data.draw(families(schema))):
        try:
            row = JsonLoader(schema, mode="positional", strict=True).parse(line)
        except RecordError:
            continue
        assert loads(schema, line) == ([row], [])


@pytest.mark.slow
@given(schemas(), st.data(), st.booleans())
def test_the_fast_paths_change_no_row_and_no_problem(schema, data, unquote):
    lines = [line.encode() for line in data.draw(families(schema))]
    for fast in (FastNamedDecoder(schema, Readers({}, unquote)), FastPositionalDecoder(schema, {})):
        assert repr(fast.decode_all(lines)) == repr(fast.exact.decode_all(lines))


@pytest.mark.slow
@given(schemas(), st.data())
def test_a_large_record_is_read_as_a_small_one(schema, data):
    lines = [line.encode() for line in data.draw(families(schema))]
    fast = FastPositionalDecoder(schema, {})
    with mock.patch("pigjson._decoding.fast_positional._LARGE_RECORD_BYTES", 0):
        assert repr(fast.decode_all(lines)) == repr(fast.exact.decode_all(lines))


@given(schemas(), st.data(), st.sampled_from(["named", "positional"]))
def test_wanting_one_field_changes_neither_it_nor_any_problem(schema, data, mode):
    lines = [line.encode() for line in data.draw(families(schema))]
    position = data.draw(st.integers(0, len(schema.fields) - 1))
    rows, problems = Recipe(schema, mode).decoder.decode_all(lines)
    narrow = Recipe(schema, mode, wanted=Wanted.without_names({position: None}))
    narrow_rows, narrow_problems = narrow.decoder.decode_all(lines)
    assert [dump_text(row[position]) for row in narrow_rows] == [dump_text(row[position]) for row in rows]
    assert narrow_problems == problems


ARROW_SCHEMA = parse_schema(
    "a:int, b:double, c:chararray, d:(e:long, f:boolean), g:{(h:double, i:chararray)}"
)


@given(st.data())
def test_pyarrow_reads_a_line_as_the_decoder_does_or_not_at_all(data):
    lines = {
        *data.draw(families(ARROW_SCHEMA)),
        '{"g":[null]}',
        '{"b":NaN}',
        '{"c":"\\udc00"}',
        '{"a":1,"a":2}',
    }
    for line in lines:
        if (batch := ArrowReader(ARROW_SCHEMA).read([line.encode()])) is not None:
            rows, problems = loads(ARROW_SCHEMA, line)
            assert (repr(batch.to_pylist()), []) == (
                repr(ToArrow(ARROW_SCHEMA.fields)(rows).to_pylist()),
                problems,
            )


@pytest.mark.parametrize(
    ("lines", "is_read"),
    [
        ([b'{"a":1}\n', b'{"a":2}'], True),
        ([b'{"a":1}\n', b'{"skipped":"\xff"}\n'], False),
        ([b'{"a":1}{"d":\n', b'{"e":2}}\n'], False),
        ([b'{"a":1}{"d":{"e":2}\n', b"}\n"], False),
    ],
)
def test_pyarrow_reads_only_lines_that_are_each_one_object_in_utf8(lines, is_read):
    assert (ArrowReader(ARROW_SCHEMA).read(lines) is not None) == is_read


@given(st.data(), st.booleans())
def test_elephant_birds_fast_paths_change_no_row_and_no_problem(data, nested):
    for line in {line.encode() for line in data.draw(families(ARROW_SCHEMA))}:
        rows, problems = Decoder.decode_all(ElephantBirdDecoder(nested), [line])
        assert ElephantBirdDecoder(nested).decode_all([line]) == (rows, problems)
        narrow = ElephantBirdDecoder(nested, Wanted.without_names({0: {"b": None, "g": None}}))
        narrow_rows, narrow_problems = narrow.decode_all([line])
        assert [(row.get("b"), row.get("g")) for (row,) in narrow_rows] == [
            (row.get("b"), row.get("g")) for (row,) in rows
        ]
        assert narrow_problems == problems


@pytest.mark.slow
@given(schemas(), st.data())
def test_the_fast_path_changes_no_audit(schema, data):
    lines = data.draw(families(schema))
    fast = audit(schema, stream(*lines))
    with mock.patch.object(Layouts, "learn"), mock.patch.object(Moves, "learn"):
        assert fast == audit(schema, stream(*lines))


@given(schemas(), st.data())
def test_the_audit_reports_exactly_the_injected_drift(schema, data):
    drift = data.draw(drifted(schema, max_changes=1))
    (change,) = drift.changes
    assert all(field.verdict == "ok" for field in audit(schema, stream(drift.original)).fields)
    report = audit(schema, stream(drift.text))
    flagged = [field.path for field in report.fields if field.verdict != "ok"]
    text_schema = Schema(with_text_maps(schema.fields))
    if loads(schema, drift.text, mode="positional")[0] != loads(text_schema, drift.text)[0]:
        assert flagged
    # Pig reads from left to right, so nothing before the changed object can suffer.
    names = [field.name for field in schema.fields]
    first = names.index(change.path.partition(".")[0]) if change.path else 0
    assert all(names.index(path.partition(".")[0]) >= first for path in flagged)
    if report.suggested_schema:
        assert is_clean(audit(report.suggested_schema, stream(drift.text), report.keys))


@given(st.permutations("abcde"))
def test_the_audit_flags_exactly_the_members_that_moved(order):
    text = json.dumps({"items": [dict(zip(order, order, strict=True))]})
    report = audit("items:{(a, b, c, d, e)}", stream(text))
    moved = {
        f"items.{name}": {member: 1} for name, member in zip("abcde", order, strict=True) if name != member
    }
    assert {field.path: field.read_from for field in report.fields if field.verdict == "misbound"} == moved


def holds(value, original):
    """Whether a loaded value has everything that the JSON value had."""
    if isinstance(value, str) and not isinstance(original, str):
        return json.loads(value) == original
    if isinstance(original, dict):
        return all(holds(value[name], item) for name, item in original.items())
    if isinstance(original, list):
        is_whole = [
            not isinstance(item, dict) or row._fields[0] in ("val_0", "map_0")
            for row, item in zip(value, original, strict=True)
        ]
        return all(
            holds(row[0] if whole else row, item)
            for row, item, whole in zip(value, original, is_whole, strict=True)
        )
    return value == original or float(value) == original


JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["a", "b", "@c", ""]), inner),
    max_leaves=8,
)


@given(st.lists(st.dictionaries(st.sampled_from("abc"), JSON, min_size=1), min_size=1, max_size=4))
def test_an_inferred_schema_loads_its_data_without_loss(objects):
    lines = [json.dumps(each) for each in objects]
    with warnings.catch_warnings(record=True) as hazards:
        warnings.simplefilter("always")
        schema = infer_schema(stream(*lines))
    rows, problems = loads(parse_schema(str(schema)), "\n".join(lines))
    assert not problems
    assert all(holds(row, each) for row, each in zip(rows, objects, strict=True))
    assert hazards or is_clean(audit(schema, stream(*lines)))


@given(schemas(), st.data())
def test_schemas_and_stored_json_round_trip(schema, data):
    assert parse_schema(str(schema)).fields == schema.fields
    rows, _ = loads(schema, data.draw(records(schema)))
    assert loads(schema, Json(schema.fields)(rows).data) == (rows, [])


FRAGMENTS = st.lists(
    st.sampled_from(
        [*b'{ } [ ] , : " \\ "a": "b": \n \r \xff \0 \\u'.split(b" "), *map(str.encode, ODD_VALUES)]
    )
).map(b"".join)


@given(
    FRAGMENTS | st.binary().map(b"{".__add__),
    st.sampled_from([("positional", "lines"), ("named", None), ("named", "document")]),
)
def test_any_bytes_give_rows_or_problems(content, way):
    problems = []
    loader = JsonLoader("a:{(b:int, a:map[])}, b:chararray", mode=way[0], on_problem=problems.append)
    with warnings.catch_warnings(action="ignore"):
        rows = list(loader.load(io.BytesIO(b" " + content), layout=way[1]))
    assert all(len(row) == 2 for row in rows)
    assert rows or problems or not content.strip(b"[], \r\n")


@given(st.lists(st.sampled_from([*"a:,(){}[]<>` ", "int", "map", "null", "--"])).map("".join))
def test_any_text_parses_or_raises_a_schema_error(text):
    try:
        schema = parse_schema(text)
    except SchemaError as error:
        assert "^" in str(error)
    else:
        assert parse_schema(str(schema)).fields == schema.fields


def test_assert_order_independent():
    schema = "id:int, user:(first:chararray, last:chararray)"
    assert_order_independent(JsonLoader(schema).parse, schema, max_examples=50)
    with pytest.raises(AssertionError, match="depends on the order") as caught:
        assert_order_independent(
            lambda text: next(iter((json.loads(text)["user"] or {"": 0}).values())), schema
        )
    assert '"user":{"last":null,"first":""}}' in str(caught.value)
    with pytest.raises(AssertionError, match="never returned"):
        assert_order_independent(lambda text: 1 / 0, schema, max_examples=5)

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
from pigjson._decoding.conforming import ConformingReader
from pigjson._decoding.elephant_bird import ElephantBirdDecoder
from pigjson._decoding.fast_named import FastNamedDecoder
from pigjson._decoding.fast_positional import FastPositionalDecoder
from pigjson._decoding.layouts import Layouts
from pigjson._decoding.named import Readers
from pigjson._decoding.positional import PositionalDecoder
from pigjson._decoding.wanted import Wanted
from pigjson._loading.recipe import Recipe
from pigjson._loading.straight_to_arrow import ArrowReader
from pigjson._schema.types import Scalar, Schema, with_text_maps
from pigjson._writers.arrow import ToArrow
from pigjson._writers.formats import Json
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


@st.composite
def usages(draw, fields):
    """Some of the fields, and some of those inside them, as `Wanted.without_names` takes them."""
    usage = {}
    for position in sorted(draw(st.sets(st.integers(0, len(fields) - 1)))):
        inner = getattr(fields[position].type, "fields", ())
        usage[position] = draw(st.none() | usages(inner)) if inner else None
    return usage


def used(value, usage):
    """The parts of a value that a usage names, as text."""
    if isinstance(value, list):
        if usage and isinstance(next(iter(usage)), str):  # Elephant Bird has a bag where a map was expected
            usage = None
        return [used(element, usage) for element in value]
    if isinstance(value, tuple):
        return [
            used(value[place], usage and usage[place])
            for place in (range(len(value)) if usage is None else usage)
        ]
    if isinstance(value, dict):
        return {
            key: used(value.get(key), usage and usage[key]) for key in (value if usage is None else usage)
        }
    return repr(value)


@given(schemas(), st.data(), st.sampled_from(["named", "positional"]), st.sampled_from([1, 3, 64]))
def test_wanting_some_fields_changes_neither_them_nor_any_problem(schema, data, mode, at_once):
    lines = [line.encode() + b"\n" for line in data.draw(families(schema))]
    usage = data.draw(usages(schema.fields))
    narrow = Recipe(schema, mode, wanted=Wanted.without_names(usage)).decoder
    rows, problems = narrow.exact.decode_all(lines)
    with mock.patch.multiple(
        "pigjson._decoding.fast_positional", _RECORDS_AT_ONCE=at_once, _RETRY_INTERVAL=1
    ):
        narrow_rows, narrow_problems = narrow.decode_all(lines)
    assert (used(narrow_rows, usage), narrow_problems) == (used(rows, usage), problems)


#: Values on either side of the edge of each type, and text that is no value.
EDGES = [
    *(text.encode() for text in ODD_VALUES),
    *(
        b"%s%d%s" % (sign, number + step, ending)
        for number in (10**7, 2**24, 2 * 10**9, 2**31, 10**15, 2**53, 9 * 10**18, 2**63)
        for step in (-1, 0, 1)
        for sign in (b"", b"-")
        for ending in (b"", b".5")
    ),
    *b"-0.0 1.0 1e2 1.0E29 9999999.0e29 9.9e39 1.0e309 1.0e-29".split(),
    *b"01 -01 1. .5 - +1 1-1 1l nul nulll null.5".split(),
    *b"false tru NaN Infinity 1,1 [1,] [,] [null] [12345678901234] [1,2.5] {,} ".split(b" "),
    *(
        b'"%s"' % text
        for text in b'\xff \xc3 \xed\xa0\x80 \xc3\xa9 \t \n \0 \\ \\x \\u12 \\u00e9 " \\" \\\\"'.split(b" ")
    ),
    b'"2018-04-11T10:00:00.0001Z"',
    b"0." + b"1" * 4001,
]


@pytest.mark.parametrize("type_", [*Scalar, "map[]"], ids=str)
@pytest.mark.parametrize(
    ("schema", "line"),
    [
        ("a:%s, z:int", b'{"a":%s,"z":1}'),
        ("a:(b:%s), z:int", b'{"a": {"b": %s}, "z": 1}'),
        ("a:{(b:%s, c:int)}, z:int", b'{"a":[{"b":%s,"c":1}],"z":1}'),
        ("a:{(b:%s)}, z:int", b'{"a": [%s], "z": 1}'),
        ("a:{(%s)}, z:int", b'{"a":[{"val_0":%s}],"z":1}'),
        ("a:map[%s], z:int", b'{"a":{"b":%s},"z":1}'),
    ],
)
def test_a_record_that_is_taken_to_conform_has_no_problem_even_where_it_is_not_wanted(type_, schema, line):
    schema = parse_schema(schema % type_)
    exact, taken = PositionalDecoder(schema, {}), 0
    for usage in (None, {1: None}):
        reader = ConformingReader(schema.fields, {}, Wanted.without_names(usage))
        for record in (line % value for value in EDGES):
            if rows := reader.read([record]):
                exact_rows, problems = exact.decode(record)
                assert (used(rows, usage), ()) == (used(list(exact_rows), usage), problems), record
                taken += 1
    assert taken or not isinstance(type_, Scalar) or "val_0" in line.decode()


@pytest.mark.parametrize(
    "records",
    [
        [b'{"a":"', b'","z":1}'],
        [b'{"a":"","z":1}{"a":"","z":1}'],
        [b'{"a":"","z":1}', b"\n"],
        [b'{"z":1,"a":""}'],
    ],
)
def test_records_conform_only_if_each_does_by_itself(records):
    reader = ConformingReader(parse_schema("a:chararray, z:int").fields, {}, Wanted.without_names({1: None}))
    good = b'{"a":"x","z":2}\n'
    assert reader.read([good, good]) == [(None, 2), (None, 2)]
    assert reader.read([good, *records, good]) is None


@pytest.mark.parametrize("type_", Scalar, ids=str)
@pytest.mark.parametrize(
    "number", [b"1" * 4001, b"1" * 5000, b"0." + b"1" * 4001, b"1" + b"0" * 4001 + b"e-4001"], ids=len
)
def test_named_mode_refuses_a_long_number_in_any_type(type_, number):
    fast = FastNamedDecoder(parse_schema(f"a:{type_}"), Readers({}))
    lines = [b'{"a":%s}' % number, b'{"skipped":%s}' % number]
    assert fast.decode_all(lines) == fast.exact.decode_all(lines)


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


def check_elephant_bird(line, nested, keys):
    rows, problems = Decoder.decode_all(ElephantBirdDecoder(nested), [line])
    assert ElephantBirdDecoder(nested).decode_all([line]) == (rows, problems)
    usage = {0: keys}
    narrow_rows, narrow_problems = ElephantBirdDecoder(nested, Wanted.without_names(usage)).decode_all([line])
    assert (used(narrow_rows, usage), narrow_problems) == (used(rows, usage), problems), line


@given(st.data(), st.booleans())
def test_elephant_birds_fast_paths_change_no_row_and_no_problem(data, nested):
    for line in {line.encode() for line in data.draw(families(ARROW_SCHEMA))}:
        check_elephant_bird(line, nested, {"b": None, "g": None, "d": {"e": None}})


@pytest.mark.parametrize("nested", [False, True])
@pytest.mark.parametrize(
    "line",
    [b'{"a":%s}', b'{"a":{"b":%s}}', b'{"a":{"z":%s}}', b'{"z":%s}', b'{"a":{"b":1,"c":2},"a":{"c":%s}}'],
)
def test_elephant_bird_reads_wanted_keys_of_inner_maps_as_it_reads_all(nested, line):
    for value in EDGES:
        check_elephant_bird(line % value, nested, {"a": {"b": None, "c": None}})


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

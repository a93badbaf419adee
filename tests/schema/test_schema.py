import pickle

import pytest

import pigjson
from pigjson import JsonLoader, Row, SchemaError, parse_schema
from pigjson._schema.stored import read_stored_schema, write_stored_schema
from tests.support import loads


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        ("a:string", "did you mean chararray?"),
        ("a:charray", "did you mean chararray?"),
        ("b:{a:int}", "write {(a:int)}"),
        ("user-id:int", "backticks"),
        ("t:(a:int", 'close the "(" with ")"'),
        ("t(a:int)", "a colon goes between"),
        ("group", "group:chararray"),
    ],
)
def test_hints(text, hint):
    with pytest.raises(SchemaError) as caught:
        parse_schema(text)
    assert hint in caught.value.hint


def test_the_caret_is_under_the_mistake():
    with pytest.raises(SchemaError) as caught:
        parse_schema("a:int,\n\tb:strng")
    assert (caught.value.line, caught.value.column) == (2, 4)
    assert str(caught.value).splitlines()[1:3] == ["   b:strng", "     ^"]


def test_extensions():
    assert parse_schema("b:<(x:int)>") == parse_schema("b:{(x:int)}")
    schema = parse_schema("`@time``stamp`:long, _id:int, `a.b c`")
    assert [field.name for field in schema.fields] == ["@time`stamp", "_id", "a.b c"]
    assert parse_schema(str(schema)).fields == schema.fields


@pytest.mark.parametrize(
    ("opening", "closing", "json_opening", "json_closing"),
    [("a:(", ")", '"a":{', "}"), ("a:{(", ")}", '"a":[{', "}]")],
)
def test_depth_limit(opening, closing, json_opening, json_closing):
    schema = parse_schema(opening * 100 + "x:int" + closing * 100)
    assert pickle.loads(pickle.dumps(schema)) == parse_schema(str(schema))
    text = "{" + json_opening * 99 + '"a":null' + json_closing * 99 + "}"
    assert loads(schema, text) == loads(schema, text, mode="positional")
    for depth in (101, 100_000):
        with pytest.raises(SchemaError, match="at most 100 deep"):
            parse_schema(opening * depth + "x:int" + closing * depth)


def test_stored_schema_round_trips():
    schema = parse_schema("a:int, b:{t:(c:map[], d:map[(e:float)])}, f:(chararray), g:{}")
    assert read_stored_schema(write_stored_schema(schema), "here") == schema
    with pytest.raises(SchemaError, match=r"here: .*unknown type code 7"):
        read_stored_schema(b'{"fields":[{"name":"a","type":7}]}', "here")


def test_row_is_a_tuple_that_knows_its_fields():
    row = JsonLoader("count:int, index:int, class:int, _id:int, _asdict:int").parse(
        '{"count":1,"index":2,"class":3,"_id":4,"_asdict":5}'
    )
    assert isinstance(row, Row)
    assert row == (1, 2, 3, 4, 5)
    assert (row.count, row.index, row["class"], row._id, row["_asdict"], row[-1], row[:2]) == (
        1,
        2,
        3,
        4,
        5,
        5,
        (1, 2),
    )
    assert row._asdict() == {"count": 1, "index": 2, "class": 3, "_id": 4, "_asdict": 5}
    assert repr(row).startswith("Row(count=1, index=2")
    with pytest.raises(KeyError):
        row["nothing"]


def test_a_stored_pickle_opens():
    stored = (
        b"(cpigjson\nparse_schema\n(Va:int\ntR"
        b"c__builtin__\ngetattr\n(cpigjson\nRow\nV_restore\ntR((Va\nt(I1\nttRt."
    )
    schema, row = pickle.loads(stored)
    assert (schema, row, row.a) == (parse_schema("a:int"), (1,), 1)
    assert b"pigjson._" not in pickle.dumps((schema, row))


def test_every_error_derives_from_one():
    errors = [getattr(pigjson, name) for name in pigjson.__all__ if name.endswith("Error")]
    assert len(errors) == 4
    assert all(issubclass(error, pigjson.PigJsonError) for error in errors)

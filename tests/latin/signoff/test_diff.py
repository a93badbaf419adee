import gzip

import pytest


@pytest.fixture
def diff(files, cli):
    def compare(left, right, *options):
        files(
            {"a/part-0": left, "a/_SUCCESS": "", "a/.pig_schema": "{}", "b.gz": gzip.compress(right.encode())}
        )
        return cli("diff", "a", "b.gz", *options)

    return compare


def test_records_are_a_multiset(diff):
    assert diff("x\ny\nx\n", "y\r\nx\r\nx").exit_code == 0
    result = diff("x\ny\nx\n", "y\nx\ny\n")
    assert result.exit_code == 1 and "2 the same\n  1 only in a\n  1 only in b.gz" in result.stdout


def test_ordered(diff):
    assert diff("x\ny\n", "x\ny\n", "--ordered").exit_code == 0
    assert "< a/part-0:1: x" in diff("x\ny\n", "y\nx\n", "--ordered").stdout
    assert diff("x\n", "x\nx\n", "--ordered").exit_code == 1


@pytest.mark.parametrize("options", [[], ["--ordered"]])
@pytest.mark.parametrize(
    ("left", "right"),
    [
        ("k\t{(1,{(a),(b)}),(2,{})}", "k\t{(2,{}),(1,{(b),(a)})}"),
        ("([a#1,b#{x=1, y=2}])", "([b#{y=2, x=1},a#1])"),
        ('{"b":[{"n":1},{"n":2}],"m":{"x":"1","y":"2"}}', '{"b":[{"n":2},{"n":1}],"m":{"y":"2","x":"1"}}'),
    ],
)
def test_order_inside_a_bag_or_map_is_counted_apart(diff, left, right, options):
    result = diff(left, right, *options)
    assert result.exit_code == 0 and "1 the same but for the order" in result.stdout


@pytest.mark.parametrize(
    ("left", "right"),
    [
        ("(1,2)", "(2,1)"),
        ("[a,b]", "[b,a]"),
        ("{(1),(1),(2)}", "{(1),(2),(2)}"),
        ('{"n":1.0}', '{"n":1}'),
        ('{"n":1}', '{"n":"1"}'),
        ('{"s":"{(a),(b)}"}', '{"s":"{(b),(a)}"}'),
    ],
)
def test_any_other_difference_fails(diff, left, right):
    assert diff(left, right).exit_code == 1


@pytest.mark.slow
def test_a_record_nested_a_million_deep(diff):
    assert diff("{(" * 500_000 + ")}" * 500_000, "x").exit_code == 1


def test_a_missing_output_is_a_wrong_call(cli):
    assert cli("diff", "a", "b").exit_code == 2

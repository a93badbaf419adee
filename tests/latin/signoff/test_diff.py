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
    assert diff("x\ny\nx\n", "y\nx\nx\n").exit_code == 0
    result = diff("x\ny\nx\n", "y\nx\ny\n")
    assert result.exit_code == 1 and "2 the same\n  1 only in a\n  1 only in b.gz" in result.stdout


def test_a_record_of_csv_may_have_several_lines(diff):
    first, second = '1,"a\nb ""x""",100\n', '2,"c\n\nd",200\n'
    assert diff(first + second, second + first).exit_code == 0
    result = diff(first + second, '1,"a\n\nd",200\n2,"c\nb ""x""",100\n', "--by", "$0")
    assert result.exit_code == 1 and "2 only in a" in result.stdout


def test_quotes_that_are_no_csv_join_no_lines(diff):
    lines = ['1\t"cut short\n', '2\t5"\n', '3\tsay "hi" twice\n']
    assert diff("".join(lines), "".join(reversed(lines))).exit_code == 0


@pytest.mark.parametrize(("piped", "exit_code"), [('2,c\n1,"a\nb"\n', 0), ('1,"a\n2,c\nb"\n', 1)])
def test_one_side_may_be_standard_input(piped, exit_code, files, cli):
    files({"a": '1,"a\nb"\n2,c\n'})
    result = cli("diff", "a", "-", input=piped)
    assert result.exit_code == exit_code and ("2 only in a" in result.stdout) == bool(exit_code)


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
        ('{"b":[{"n":1},{"n":2}]}', '{"b":[{"n":2},{"n":1}]}'),
    ],
)
def test_order_inside_a_bag_or_map_is_counted_apart(diff, left, right, options):
    result = diff(left, right, *options)
    assert result.exit_code == 0 and "1 the same but for the order" in result.stdout
    assert diff(left, right, "--exact", *options).exit_code == 1


def test_the_schema_says_whether_the_order_of_members_counts(diff):
    left, right = '{"v":{"x":"1","y":"2"}}\n', '{"v":{"y":"2","x":"1"}}\n'
    assert diff(left, right, "-s", "v:map[]").exit_code == 0
    assert diff(left, right, "-s", "v:(x:chararray, y:chararray)").exit_code == 1
    assert diff(left, right).exit_code == 1


@pytest.mark.parametrize("type_", ["chararray", "bytearray"])
@pytest.mark.parametrize(("left", "right"), [("[a#1,b#2]", "[b#2,a#1]"), ('{"a":1}', '{"a": 1}')])
def test_text_is_compared_as_text(diff, type_, left, right):
    assert diff(left, right, "-s", f"text:{type_}").exit_code == 1


@pytest.mark.parametrize(
    ("right", "words"),
    [
        ("k,v\r\na,1\r\n", "The line end is LF in Pig's output, but CRLF"),
        ("k,v\na,1", "none after a file's last line"),
        ("\ufeffk,v\na,1\n", "The byte order mark"),
        ("a,1\nk,v\n", "The header is 'k,v' in Pig's output, but none"),
    ],
)
def test_a_difference_in_the_container_is_named(diff, right, words):
    result = diff("k,v\na,1\n", right, "-s", "k:chararray, v:int")
    assert result.exit_code == 1 and words in " ".join(result.stdout.split())


def test_the_folder_of_a_failed_job_is_unchecked(files, cli):
    files({"a/_temporary/0/part-0": "x\n", "b/part-0": "", "b/_SUCCESS": ""})
    result = cli("diff", "a", "b")
    assert result.exit_code == 1 and "a job that failed" in result.stdout.lower()


def test_subfolders_count_from_where_a_pattern_starts(files, cli, tmp_path):
    files({f"{side}/{day}/part-0": f"{day}\n" for side in ("a", "deep/b") for day in ("x", "y")})
    assert cli("diff", "a/*/part-*", f"file://{tmp_path}/deep/b").exit_code == 0
    assert cli("diff", "a/{x,y}", "deep/b/x,deep/b/y").exit_code == 0
    assert cli("diff", "a/x*", "deep/b/x").exit_code == 1


@pytest.mark.parametrize(
    ("left", "right"),
    [
        ("(1,2)", "(2,1)"),
        ("[a,b]", "[b,a]"),
        ("{(1),(1),(2)}", "{(1),(2),(2)}"),
        ('{"a":1,"b":2}', '{"b":2,"a":1}'),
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


@pytest.mark.parametrize("other", ["a", "./a/", "a/part-*", "a/part-0", "file://{here}/a", "link"])
def test_comparing_an_output_with_itself_is_said(files, cli, tmp_path, other):
    files({"a/part-0": "x\n"})
    (tmp_path / "link").symlink_to("a")
    result = cli("diff", "a", other.format(here=tmp_path))
    assert result.exit_code == 0 and "the very same file" in result.stdout


@pytest.mark.parametrize(("start", "words"), [("k,v\n", "The header"), ("\ufeff", "The byte order mark")])
def test_what_starts_each_file_has_to_start_all_of_them(files, cli, start, words):
    files({"a/0": f"{start}a,1\n", "a/1": f"{start}b,2\n", "b/0": f"{start}a,1\n", "b/1": "b,2\n"})
    result = cli("diff", "a", "b", "-s", "k, v")
    assert result.exit_code == 1 and words in result.stdout


def test_two_underscores_are_no_prefix_outside_avro(diff):
    options = "-s", "user__id, id", "--ignore-column", "id"
    assert diff("a\t1\n", "a\t2\n", *options).exit_code == 0
    assert diff("a\t1\n", "b\t1\n", *options).exit_code == 1

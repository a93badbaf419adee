"""Pig Latin that no recording uses. What is expected comes from the manuals and source of Pig and Java."""

from pathlib import Path

import pytest

from tests.support import LOAD


@pytest.fixture
def run(script):
    return lambda statements: script("run", LOAD + statements)


@pytest.mark.parametrize(
    ("expression", "printed"),
    [
        ("CBRT(27.0)", "3.0"),
        ("CBRT(-0.0)", "-0.0"),
        ("COSH(-1000.0)", "Infinity"),
        ("SINH(-1000.0)", "-Infinity"),
        ("(bigdecimal)(-2) / (bigdecimal)3", "-0.666667"),
        ("(bigdecimal)1 / (bigdecimal)2000000", "5.0E-7"),
        ("INVERSEMAP(TOMAP(pet, kg))", "[4#{(cat)}]"),
        ("TOMAP(TOBAG(TOTUPLE(pet, kg)))", "[cat#4]"),
        ("REGEX_SEARCH('a=1&b=2', '=([0-9])')", "{(1),(2)}"),
        ("REGEX_SEARCH(pet, '([0-9])')", ""),
    ],
)
def test_functions(expression, printed, run):
    assert run(f"r = FOREACH (LIMIT pets 1) GENERATE {expression}; DUMP r;").stdout == f"({printed})\n"


def test_an_assertion_that_holds_changes_nothing(run):
    assert run("ASSERT pets BY kg > 0; DUMP pets;").stdout == "(cat,4)\n(dog,22)\n"


def test_a_failed_assertion_names_the_row_and_stores_nothing(run):
    result = run("ASSERT pets BY kg < 10, 'too heavy'; STORE pets INTO 'out';")
    assert result.exit_code == 1 and "(dog,22): too heavy" in result.stderr
    assert not Path("out").exists()


def test_a_sample_keeps_about_its_share(run, files):
    files({"many": "x\n" * 10_000})
    kept = run("many = LOAD 'many'; some = SAMPLE many 0.2; DUMP some;").stdout.count("(x)")
    assert 1_600 < kept < 2_400  # ten standard deviations


def test_a_scalar_must_have_one_row(run):
    result = run("other = FILTER pets BY kg > 0; r = FOREACH pets GENERATE other.kg; DUMP r;")
    assert result.exit_code == 1 and "several rows: (cat,4), (dog,22)" in result.stderr


def test_two_flattened_bags_give_every_pair(run):
    result = run("r = FOREACH (GROUP pets ALL) GENERATE FLATTEN(pets.pet), FLATTEN(pets.kg); DUMP r;")
    assert sorted(result.stdout.split()) == ["(cat,22)", "(cat,4)", "(dog,22)", "(dog,4)"]


def test_a_storage_with_too_many_arguments_is_refused_with_its_place(run):
    result = run("STORE pets INTO 'out' USING JsonStorage('a', 'b', 'c');")
    assert result.exit_code == 2 and "job.pig:2:29" in result.stderr


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        ('{"Records": [{"firstName": "a"}]}\n', "inside Records: load that member, and flatten it"),
        ('{"first_name": "a"}\n', "`pigjson audit` gives the flags"),
        ('{"firstName": "a"}\n'.encode("utf-16"), "the file is UTF-16, not UTF-8; convert it"),
    ],
    ids=["envelope", "renamed", "utf-16"],
)
def test_a_job_is_not_offered_the_flags_of_load(script, files, content, advice):
    files({"in": content})
    result = script(
        "run", "a = LOAD 'in' USING JsonLoader('firstName:chararray'); DUMP a;", "--mode", "named"
    )
    assert advice in result.stderr
    assert "--" not in result.stderr

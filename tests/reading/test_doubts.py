"""A difference that may lie in the writing is named. One that cannot is not."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from rocarc import compare, read_samples
from tests.command import figures, remarks, same_values

pytestmark = [
    pytest.mark.filterwarnings("ignore::rocarc.AssumptionWarning"),
    pytest.mark.usefixtures("rocarc"),
]
DAYS = pd.date_range("2023-11-01", periods=120)


def drawn(*choices, n=400):
    rng = np.random.default_rng(0)
    return [
        pd.DataFrame({"v": rng.choice(np.array(spellings), n), "x": rng.normal(size=n)})
        for spellings in choices
    ]


def codes(first, second, **hints):
    return [one.code for one in read_samples(first, second, **hints)[0].attrs["rocarc"]["warnings"]]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (["low", "high"], ["low.", "high."]),
        (["Zürich", "Bern", "Chur"], ["Zurich", "Bern", "Chur"]),
        (["yes", "no"], ["Y", "N"]),
        (["['a', 'b']", "['a']"], ["['a' 'b']", "['a']"]),
        (DAYS.strftime("%Y%m%d"), DAYS.strftime("%Y-%m-%d")),
    ],
)
def test_values_of_one_sample_alone_get_one_warning_with_examples_from_both(first, second):
    frames = drawn(first, second)
    (warning,) = read_samples(*frames, text="v")[0].attrs["rocarc"]["warnings"]
    assert "spelled otherwise" in warning
    for spellings, other in ((first, second), (second, first)):
        assert any(f'"{value}"' in warning for value in set(spellings) - set(other))
    assert codes(*frames, text="v", as_written="v") == []


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (["a", "b"], ["a", "b", "new"]),
        ([f"shop {k}" for k in range(10, 30)], [f"shop {k}" for k in range(30, 50)]),
        ([f"w{k}" for k in range(300)], [f"w{k}" for k in range(300)]),
    ],
    ids=["a new category", "other serial numbers", "many rare values"],
)
def test_what_is_no_spelling_gets_none(first, second):
    assert codes(*drawn(first, second)) == []


@pytest.mark.parametrize(("delimiter", "value"), [(",", 1.125), (";", 1125)])
def test_one_columns_look_never_changes_anothers_values_silently(delimiter, value):
    table = pd.DataFrame(
        {"answers": ["1,2", "2,3", "1"] * 9, "dose": ["1.125", "2.375", "1.500"] * 9}
    )
    table.to_csv("t.csv", index=False, sep=delimiter)
    first, _ = read_samples("t.csv", "t.csv")
    assert first["dose"].iloc[0] == value
    assert f'"1.125" in t.csv could have decimals or thousands, and is read as {value}' in remarks(
        first
    )
    assert not remarks(read_samples("t.csv", "t.csv", decimal="point", text="answers")[0])


@pytest.mark.parametrize(
    "values",
    [["0", "1", "2", "3+"], [*map(str, range(100, 160)), "136A"], ["1", "2", "many"]],
    ids=["a scale", "a code", "a word in a scale"],
)
def test_codes_among_numbers_are_categories_in_the_command_and_the_library(values, rocarc):
    frames = drawn(values, values)
    for name, frame in zip("ab", frames, strict=True):
        frame.to_csv(name, index=False)
    outcome, result = (
        rocarc("a", "b", "--strict", "--json", "--model", "linear"),
        compare(*frames, model="linear"),
    )
    assert (outcome.status, result.warnings) == (0, ())
    assert figures(outcome) == pytest.approx(figures(result))
    assert set(read_samples("a", "b")[0]["v"]) == set(frames[0]["v"])


def test_a_word_among_measurements_counts_as_empty_with_a_warning_in_both(table, rocarc):
    text = table.to_csv(index=False)
    Path("t.csv").write_text(text.replace(",,", ",?!,", 1), "utf-8")
    outcome = rocarc("t.csv", "--label", "kind", "--strict")
    assert (outcome.status, '"?!" in row' in outcome.err, "--missing" in outcome.err) == (
        4,
        True,
        True,
    )
    assert rocarc("t.csv", "--label", "kind", "--strict", "--missing", "?!").status == 0
    assert same_values(*read_samples(table, pd.read_csv("t.csv")))
    assert codes(table, pd.read_csv("t.csv")) == ["stray-cells"]


def test_a_remark_among_whole_numbers_is_no_code():
    first, _ = read_samples([*map(str, range(40)), "about 20"], range(40))
    assert (first["0"].dtype, "counts as empty" in remarks(first)) == (float, True)


@pytest.mark.parametrize(
    ("convert", "said"),
    [
        (lambda kg: (1000 * kg).round(), "1,000 times"),
        (lambda kg: kg * 1000.5, "1,000 times"),
        (lambda kg: kg / 100, "0.01 times"),
        (lambda kg: 1.8 * kg + 320, "1.8 times"),
    ],
)
def test_a_changed_unit_is_named_first_with_its_ratio(convert, said):
    first, second = np.random.default_rng(0).normal(70, 10, (2, 2000)).round(1)
    warnings = compare(first, convert(second), model="linear").warnings
    assert (warnings[0].code, said in warnings[0]) == ("unit", True)
    assert not any("ignore=" in warning or "round=" in warning for warning in warnings)


def test_one_long_number_is_no_sign_of_32_bits():
    first, second = np.random.default_rng(0).normal(50, 10, (2, 400)).round(2)
    first[7], second[7] = 123456.78, 1234567.8912
    frames = read_samples(first, second)
    assert (remarks(frames[0]), frames[0].iloc[7, 0]) == ("", 123456.78)


@pytest.mark.parametrize("words", [("f", "t"), ("N", "Y"), ("no", "yes"), ("FALSCH", "WAHR")])
def test_truth_values_as_databases_and_forms_write_them(words):
    truth = np.arange(40) % 3 == 0
    first, second = read_samples(truth, np.array(words)[truth.astype(int)])
    assert first["0"].tolist() == second["0"].tolist() == truth.tolist()
    assert "is read as true" in remarks(first)


def test_a_column_of_two_types_is_refused_with_a_value_from_each_table(rocarc):
    for name, frame in zip("ab", drawn([12.5], ["Bern"]), strict=True):
        frame.to_csv(name, index=False)
    assert rocarc("a", "b").refused("numbers in a and categories in b", '"12.5" and "Bern"')


def test_a_note_on_precision_says_nothing_untrue_of_a_text_file():
    values = np.random.default_rng(0).normal(size=(2, 200))
    pd.DataFrame({"v": values[0].astype("float32")}).to_csv("a.csv", index=False)
    pd.DataFrame({"v": values[1]}).to_csv("b.csv", index=False)
    (note,) = read_samples("a.csv", "b.csv")[0].attrs["rocarc"]["notes"]
    assert note.endswith("is read in 32-bit precision, since its numbers look no finer in a.csv.")


def test_the_largest_double_as_a_code_overflows_nothing():
    depth = np.append(np.full(20, -np.finfo(float).max), np.arange(180))
    first, second = drawn(depth, depth, n=200)
    assert not compare(first, second).differs
    assert compare(first, second.assign(v=second["v"].abs() / 2 + 500)).differs

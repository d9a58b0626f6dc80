"""One table of options gives the keywords, the flags and the docs, and every option acts."""

import inspect
from dataclasses import fields
from typing import get_args, get_type_hints

import numpy as np
import pandas as pd
import pytest

import rocarc as library
from rocarc import InputError
from rocarc.cli.arguments import build_parser
from rocarc.reading.options import OPTIONS, OPTIONS_BY_FUNCTION, ReadOptions, flag_of
from tests.reading.dirty import after_another_sheet, csv, save, with_row
from tests.reading.spying import audited, compared, everything_in, monitored

pytestmark = [
    pytest.mark.filterwarnings("ignore::rocarc.AssumptionWarning"),
    pytest.mark.usefixtures("rocarc"),
]


def test_the_reader_has_a_field_for_each_option():
    assert {field.name for field in fields(ReadOptions)} == set(OPTIONS)


@pytest.mark.parametrize("name", OPTIONS_BY_FUNCTION)
def test_a_signature_shows_just_the_options_that_its_function_takes(name):
    function = getattr(library, name)
    (keywords,) = get_args(get_type_hints(function)["options"])
    named = set(inspect.signature(function).parameters) & set(OPTIONS)
    assert set(get_type_hints(keywords)) | named == set(OPTIONS_BY_FUNCTION[name])


@pytest.mark.parametrize("command", ["compare", "audit", "monitor"])
def test_a_command_has_a_flag_for_just_those_options(command, capsys):
    with pytest.raises(SystemExit):
        build_parser().parse_args([command, "--help"])
    shown = set(capsys.readouterr().out.split())
    assert {name for name in OPTIONS if flag_of(name) in shown} == set(OPTIONS_BY_FUNCTION[command])


def with_column(*values):
    return lambda table: save(csv(table.assign(extra=np.resize(values, len(table)))))


def plain(table):
    return save(csv(table))


# For each option, a value, and a second table on which it must make a difference.
EFFECTS = {
    "columns": ("weight", plain),
    "ignore": ("weight", plain),
    "subsample": (50, plain),
    "device": ("cuda", plain),
    "weights": (__file__, plain),
    "encoding": ("cp850", plain),
    "delimiter": (";", plain),
    "sheet": ("a", lambda table: after_another_sheet(table, table[:30], "ab")),
    "header_row": (2, plain),
    "no_header": (True, plain),
    "ragged": ("skip", lambda table: save(with_row(table, "1,2\n"))),
    "empty_rows": ("skip", lambda table: save(with_row(table, ",,,,\n"))),
    "text": ("weight", plain),
    "missing": ("Bern", plain),
    "decimal": ("comma", with_column("1.234", "2.500")),
    "percent": ("fraction", with_column("5%", "7%")),
    "date_order": ("dmy", with_column("01/02/2024")),
    "first_year": (1900, with_column("13/02/24")),
    "zone": ("Asia/Tokyo", with_column("2024-01-01 10:00Z", "2024-01-01 10:00")),
    "round": ("height", lambda table: plain(table.assign(height=table.height.round(1)))),
    "as_written": ("extra", with_column("€5", "€7")),
    "group": ("city", plain),
}
QUESTIONS = {
    "compare": compared,
    "compare_many": lambda first, second, **keywords: compared(
        first, {"second": second}, question=library.compare_many, **keywords
    ),
    "audit": audited,
    "monitor": lambda first, second, **keywords: monitored({0: first, 1: second}, **keywords),
}


@pytest.mark.parametrize("question", QUESTIONS)
@pytest.mark.parametrize("keyword", sorted(OPTIONS.keys() - {"label", "positive"}))
def test_no_keyword_is_accepted_and_then_ignored(keyword, question, table):
    value, write = EFFECTS[keyword]
    first = save(csv(table.assign(extra="$5" if keyword == "as_written" else None)), "first.csv")
    sources = (first, write(table))
    if keyword not in OPTIONS_BY_FUNCTION[question]:
        with pytest.raises(InputError, match="no label and no group"):
            library.monitor(sources, **{keyword: value})
        return
    without, given = (
        everything_in(QUESTIONS[question](*sources, **more)) for more in ({}, {keyword: value})
    )
    with pytest.raises(AssertionError):
        np.testing.assert_equal(given, without)


@pytest.mark.parametrize("keyword", ["label", "positive"])
def test_a_label_is_refused_where_it_has_no_meaning(keyword, table):
    for question in ("compare_many", "audit", "monitor"):
        assert "label" in QUESTIONS[question](table, table, **{keyword: "kind"})


def test_an_option_for_another_format_gets_a_note(table):
    (note,) = library.read_samples(table, table, sheet="data")[0].attrs["rocarc"]["notes"]
    assert note == "No table here is a workbook, so this has no effect: sheet=."


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"ignored": "x"}, 'no keyword "ignored". The reader has "ignore"'),
        ({"ragged": "drop"}, 'ragged=VALUE takes "skip", "pad"'),
        ({"subsample": 0.5}, "subsample=VALUE takes a number from 1"),
        ({"zone": "Paris"}, "zone=VALUE takes UTC, or a zone like"),
        ({"device": "gpu"}, "device=VALUE takes auto, cpu"),
        ({"header_row": 2, "no_header": True}, "contradict"),
        ({"group": "a", "groups": "b"}, "Two columns of subjects"),
    ],
)
def test_a_bad_keyword_is_named(keywords, message):
    with pytest.raises(InputError, match=message):
        library.compare(pd.DataFrame(), pd.DataFrame(), **keywords)

"""The reader reports each guess that could make a difference, and settles those that cannot."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from rocarc import InputError, read_samples
from rocarc.diagnostics import guesses
from tests.reading.spying import audited, compared, frame_of, monitored

pytestmark = pytest.mark.usefixtures("rocarc")
TOWNS = {
    "cp1250": "Łódź Kraków Gdańsk Poznań Warszawa",
    "iso8859_2": "Győr Pécs Eger",
    "cp1251": "Москва Казань Омск",
    "cp1254": "İzmir Muğla Ankara",
    "cp1257": "Rīga Liepāja Ogre",
    "mac_roman": "Zürich Neuchâtel Bern",
    "cp850": "Köln Bonn Lörrach",
    "gbk": "北京 上海 广州",
    "shift_jis": "東京 京都 横浜",
}


def table_of(values, seed, n=200):
    rng = np.random.default_rng(seed)
    return pd.DataFrame({"town": rng.choice(values, n), "x": rng.normal(size=n).round(2)})


def saved(first, second, encodings=("utf-8", "utf-8")):
    for name, table, encoding in zip(("a.csv", "b.csv"), (first, second), encodings, strict=True):
        table.to_csv(name, index=False, encoding=encoding)
    return "a.csv", "b.csv"


def guessed(*sources, **keywords):
    return [(one.code, one.column) for one in guesses(compared(*sources, **keywords).warnings)]


@pytest.mark.parametrize("unicode", ["utf-8", "utf-16"])
@pytest.mark.parametrize("encoding", TOWNS)
def test_a_wrong_code_page_is_a_guess_which_its_name_settles(encoding, unicode):
    tables = [table_of(TOWNS[encoding].split(), seed) for seed in (0, 1)]
    paths = saved(*tables, (unicode, encoding))
    assert guessed(*paths) == guessed(*paths[::-1]) == [("guessed-letters", "town")]
    assert "encoding=" in audited(*paths)
    settled = compared(*paths, encoding=encoding)
    assert not settled.warnings
    for side, table in enumerate(tables):
        assert frame_of(settled, side)["town"].tolist() == table["town"].tolist()


def test_two_other_code_pages_are_a_guess_too():
    tables = [table_of(TOWNS["cp1250"].split(), seed) for seed in (0, 1)]
    assert guessed(*saved(*tables, ("iso8859_2", "cp1250"))) == [("guessed-letters", "town")]
    assert guessed(*saved(*tables, ("cp1250", "cp1250"))) == []


@pytest.mark.parametrize(
    "others", ["Zürich Genève Bern", "Zürich Bern", "Köln Málaga Bern", "Zurich Geneve Bern"]
)
def test_a_western_file_is_no_guess_whatever_the_other_holds(others):
    tables = table_of(others.split(), 0), table_of(["Zürich", "Genève", "Bern"], 1)
    assert guessed(*saved(*tables, ("utf-8", "cp1252"))) == []


def test_rare_accents_that_chance_puts_in_one_table_are_no_guess():
    """The letters' frequencies fall by Zipf's law, and all follow the same stem."""
    letters = np.array([chr(code) for code in range(0xE0, 0xFF) if chr(code).isalpha()])
    shares = 1 / np.arange(1, len(letters) + 1)
    rng, n_guessed = np.random.default_rng(0), 0
    for _ in range(40):
        drawn = rng.choice(letters, (2, 200), p=shares / shares.sum())
        tables = (pd.DataFrame({"name": np.char.add("M", side)}) for side in drawn)
        n_guessed += bool(guessed(*saved(*tables, ("utf-8", "cp1252"))))
    assert n_guessed <= 2


HOURS = pd.date_range("2024-03-05", periods=12, freq="h")


@pytest.mark.parametrize(
    ("code", "first", "second", "keyword"),
    [
        ("zone", HOURS.tz_localize("Asia/Tokyo"), HOURS, {"zone": "Asia/Tokyo"}),
        ("date-order", ["2024-02-01"] * 12, ["01/02/2024"] * 12, {"date_order": "dmy"}),
        ("per-cent", ["0.05", "0.5"] * 6, ["5%", "50%"] * 6, {"percent": "fraction"}),
        ("decimal-mark", ["1234", "2500"] * 6, ["1.234", "2.500"] * 6, {"decimal": "comma"}),
        ("century", ["1950-03-14"] * 12, ["14/03/50"] * 12, {"first_year": 1900}),
    ],
)
def test_every_question_meets_a_guess_and_one_keyword_settles_it(code, first, second, keyword):
    frames = pd.DataFrame({"v": first}), pd.DataFrame({"v": second})
    assert guessed(*frames) == [(code, "v")]
    for refusal in (audited(*frames), monitored(dict(enumerate(frames)))):
        assert refusal.code == code
    settled = compared(*frames, **keyword)
    assert not settled.warnings
    np.testing.assert_allclose(*(sample.values for sample in settled.samples), rtol=1e-15)


def test_a_day_that_equals_its_month_has_one_reading():
    first, second = read_samples(["01/01/2020", "05/05/2021"], ["2020-01-01", "2021-05-05"])
    assert first.equals(second)


def padded(table, every):
    lines = table.to_csv(index=False).splitlines()
    padding = "," * (table.shape[1] - 1)
    return "".join(
        f"{line}\n{padding}\n" if k % every == 1 else f"{line}\n" for k, line in enumerate(lines)
    )


@pytest.mark.parametrize("keywords", [{}, {"columns": "x"}, {"subsample": 150}])
def test_padding_in_one_file_is_a_guess(keywords):
    paths = saved(table_of(["Bern"], 0), table_of(["Bern"], 1))
    Path("b.csv").write_text(padded(table_of(["Bern"], 1), 4))
    assert guessed(*paths, **keywords) == [("empty-rows", None)]
    assert guessed(*map(pd.read_csv, paths), **keywords) == [("empty-rows", None)]
    assert guessed(*paths, **keywords, empty_rows="skip") == []


def test_padding_in_both_files_is_skipped():
    tables = table_of(["Bern"], 0), table_of(["Bern"], 1)
    Path("a.csv").write_text(padded(tables[0], 10))
    Path("b.csv").write_text(padded(tables[1], 14))
    read = compared("a.csv", "b.csv")
    assert ([note.code for note in read.notes], read.warnings) == (["skipped"], ())
    for side, table in enumerate(tables):
        assert frame_of(read, side)["x"].tolist() == table["x"].tolist()


def test_missing_values_are_no_padding():
    rng = np.random.default_rng(0)
    whole, holed = (pd.DataFrame(rng.normal(size=(400, 2)), columns=["x", "y"]) for _ in "ab")
    by_chance = holed.mask(rng.random((400, 2)) < 0.4)
    beside_an_id = holed.mask(rng.random((400, 1)).repeat(2, 1) < 0.4).assign(id=range(400))
    for tables, keywords in (
        ((whole, by_chance), {}),
        ((whole.assign(id=range(400)), beside_an_id), {"ignore": "id"}),
    ):
        for sources in (tables, saved(*tables)):
            read = compared(*sources, **keywords)
            assert (len(read.samples[1].rows), read.warnings) == (400, ())


def test_an_undecodable_file_is_refused_under_the_name_that_was_given():
    paths = saved(table_of(["Bern"], 0), table_of(["Zürich"], 1), ("utf-8", "cp1252"))
    with pytest.raises(InputError, match=r"b\.csv cannot be read as utf-8"):
        read_samples(*paths, encoding="utf-8")

"""A check passes only on what was checked, no page holds a row unasked, and no data is replaced."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from rocarc import Diagnostic, compare, compare_many
from rocarc.cli.terminal import with_flags
from rocarc.reporting.result import Limits

pytestmark = pytest.mark.filterwarnings("ignore::rocarc.AssumptionWarning")
GATE = ("--fail-above", 0.7, "--fail-share", 30)
PAIR = ("a.csv", "b.csv", "--model", "linear")


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def people(rng, n=300):
    return pd.DataFrame(
        {
            "email": [f"u{k}@private.example" for k in rng.integers(10**9, size=n)],
            "phone": rng.integers(10**9, 10**10, n),
            "weight": rng.normal(70, 10, n).round(1),
        }
    )


def save(first, second):
    first.to_csv("a.csv", index=False)
    second.to_csv("b.csv", index=False)


@pytest.mark.parametrize(
    ("spoil", "remedy"),
    [
        (lambda table: table.assign(grams=1000 * table["weight"]), ("--ignore", "grams")),
        (
            lambda table: table.assign(
                weight=table["weight"].astype(object).mask(table.index < 3, "ERR")
            ),
            ("--missing", "ERR"),
        ),
    ],
)
def test_a_gate_passes_what_we_left_out_only_if_the_user_chose_that(spoil, remedy, rocarc, rng):
    save(people(rng), spoil(people(rng)))
    outcome = rocarc(*PAIR, *GATE)
    assert outcome.status == 2
    assert remedy[0] in outcome.err.splitlines()[-1]
    assert rocarc(*PAIR, *GATE, *remedy).status == 0
    assert rocarc(*PAIR).status == 0


def test_a_gate_passes_identifiers_and_counters(rocarc, rng):
    table = people(rng, 600).assign(id=range(600), at=pd.date_range("2024", periods=600))
    save(table[:300], table[300:])
    assert rocarc(*PAIR, *GATE).status == 0


def test_a_limit_on_findings_does_not_pass_vectors_that_differ(rocarc, rng):
    for name, mean in (("a.parquet", 0), ("b.parquet", 0.3)):
        pd.DataFrame({"v": list(rng.normal(mean, 1, (500, 4))), "x": rng.random(500)}).to_parquet(
            name
        )
    assert rocarc("a.parquet", "b.parquet", "--model", "linear", "--fail-share", 50).status == 2


@pytest.mark.parametrize("place", [0.5, 1])
def test_a_long_text_is_read_to_its_end(place, rng):
    words = ["".join(rng.choice([*"abcdefgh"], 7)) for _ in range(30)]

    def texts(word):
        drawn = rng.choice(words, (30, 1500))
        drawn[:, int(place * 1499)] = word
        return list(map(" ".join, drawn))

    result = compare(texts("granted"), texts("refused"))
    assert '"granted"' in "".join(finding.text for finding in result.findings)
    assert any(result.gates(Limits(auc=0.6)))


def test_no_page_holds_a_persons_cell_unless_rows_are_asked_for(rng):
    first, second = people(rng), people(rng)
    # A finding's plot, and a warning, then have cells to quote.
    second["email"] = second["email"].mask(rng.random(300) < 0.5)
    second["weight"] = (
        second["weight"].astype(object).mask(second.index == 7, "ann@private.example")
    )
    phones = [str(number) for table in (first, second) for number in table["phone"]]
    result = compare(first, second, model="linear")
    many = compare_many(
        first, {"b": second, "c": second.assign(phone="bob@private.example")}, model="linear"
    )
    for one in (result, many):
        for page in (one.to_html(), one._repr_html_()):
            assert "@private" not in page
            assert not any(phone in page for phone in phones)
            assert "count as missing" in page
        assert "ann@private" in one.to_html(rows=True)
    with_rows = result.to_html(rows=True)
    assert any(phone in with_rows for phone in phones)


def test_scores_replace_only_scores(rocarc, rng):
    save(people(rng, 60), people(rng, 60))
    Path("mine.csv").write_text("sample,size\n1,2\n")
    assert rocarc(*PAIR, "--scores", "mine.csv").refused("something other than scores")
    Path("r.html").symlink_to("mine.csv")
    assert rocarc(*PAIR, "--report", "r.html").refused("not an .html file")
    assert Path("mine.csv").read_text() == "sample,size\n1,2\n"
    Path("s.csv").touch()
    assert [rocarc(*PAIR, "--scores", "s.csv").status for _ in range(2)] == [0, 0]
    assert len(pd.read_csv("s.csv")) == 120


def test_the_json_has_each_messages_code_beside_its_text(rocarc, rng):
    table = people(rng, 120).assign(id=np.arange(120))
    save(table[:60], table[60:])
    shown = json.loads(rocarc(*PAIR, "--json").out)
    assert (shown["note_codes"], shown["warning_codes"]) == (["counter"], ["not-compared"])
    assert shown["notes"][0].endswith("--as-written COLUMN.")


def test_a_list_in_a_remedy_becomes_a_flags_values():
    remedy = 'Use accept=["a b", "2024-03-05"], ignore=[COLUMN] or no_header=True.'
    worded = with_flags(Diagnostic("advice", "", remedy)).remedy
    assert worded == "Use --accept 'a b' 2024-03-05, --ignore COLUMN or --no-header."

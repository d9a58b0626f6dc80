"""Copies that do not look like their originals, and columns in which they could hide."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom

from benchmarks.copy_levels import leaks_alone
from rocarc import audit
from rocarc.auditing.digits import to_shared_digits
from rocarc.reading.api import Column


def measurements(rng):
    """Synthetic, training and held-out rows. The first three synthetic ones are copies."""
    made, train, holdout = (pd.DataFrame(rng.normal(50, 20, (200, 6))) for _ in range(3))
    made[:3] = train[:3]
    return made, train, holdout


def people(rng, n=150):
    emails = [f"u{k}@example.org" for k in rng.choice(10**9, n, replace=False)]
    return pd.DataFrame(rng.normal(size=(n, 8)).round(2)).add_prefix("m").assign(email=emails)


@pytest.fixture
def check(rocarc):
    def run(made, train, holdout, *flags):
        for name, rows in (("s", made), ("t", train), ("h", holdout)):
            rows.to_csv(f"{name}.csv", index=False)
        return rocarc("s.csv", "--train", "t.csv", "--holdout", "h.csv", *flags, command="audit")

    return run


IDENTIFIERS = {
    "codes": lambda numbers: [f"C{k}" for k in numbers],
    "names": lambda numbers: [
        f"Ann {''.join('abcdefghij'[int(d)] for d in str(k))}" for k in numbers
    ],
    "long numbers": lambda numbers: numbers,
    "running numbers": lambda numbers: np.argsort(numbers),
    "row numbers": lambda numbers: np.r_[199:-1:-1, :200, :200],
    "timestamps": lambda numbers: pd.to_datetime(numbers, unit="s"),
}


@pytest.mark.parametrize("kind", IDENTIFIERS)
def test_a_copy_with_a_new_identifier_is_a_copy(kind):
    rng = np.random.default_rng(0)
    ids = np.split(np.asarray(IDENTIFIERS[kind](rng.choice(10**9, 600, replace=False))), 3)
    tables = [rows.assign(who=own) for rows, own in zip(measurements(rng), ids, strict=True)]
    exact = leaks_alone(*tables, rng).exact
    assert (exact.lower, exact.holdout, exact.identifiers) == (3, 0, ("who",))


SHORTENINGS = {
    "decimals": lambda rows: rows.round(2),
    "significant digits": lambda rows: rows.map(lambda value: float(f"{value:.4g}")),
    "truncated": lambda rows: np.trunc(rows * 100) / 100,
    "float32": lambda rows: rows.round(3).astype("float32"),
    "only the copies": lambda rows: pd.concat([rows[:3].round(4), rows[3:]]),
}


@pytest.mark.parametrize("kind", SHORTENINGS)
def test_a_copy_with_fewer_digits_is_a_copy(kind):
    rng = np.random.default_rng(0)
    made, train, holdout = measurements(rng)
    assert leaks_alone(SHORTENINGS[kind](made), train, holdout, rng).exact.lower == 3
    assert leaks_alone(made, train.round(3), holdout.round(3), rng).exact.lower == 3


@given(st.lists(st.integers(-(10**7), 10**7), min_size=1, max_size=30))
def test_halves_are_matched_however_they_were_rounded(thousandths):
    whole = np.array([*thousandths, 1_234_565, 7_654_321])
    real = whole / 1000
    as_in_sql = np.sign(whole) * ((np.abs(whole) + 5) // 10) / 100
    for saved in (real.round(2), np.array([float(f"{value:.2f}") for value in real]), as_in_sql):
        shorten = to_shared_digits(Column("x"), real, saved)
        assert any(map(np.array_equal, shorten(real), shorten(saved)))


def test_timestamps_without_their_seconds_hide_no_copy():
    rng = np.random.default_rng(0)
    made, train, holdout = measurements(rng)
    at = np.split(pd.to_datetime(rng.integers(3000, size=600), unit="s").to_numpy(copy=True), 3)
    at[0][:3] = at[1][:3]
    made = made.assign(at=pd.Series(at[0]).dt.floor("min"))
    tables = (made, train.assign(at=at[1]), holdout.assign(at=at[2]))
    assert leaks_alone(*tables, rng).exact.lower == 3


def test_the_command_names_the_disguise_and_writes_json(check):
    rng = np.random.default_rng(0)
    made, train, holdout = (
        rows.add_prefix("m").assign(email=people(rng, 200)["email"]) for rows in measurements(rng)
    )
    done = check(made.round(3), train, holdout, "--fail-copied", 0, "--json")
    shown = json.loads(done.out)
    assert (done.status, shown["exact_matches"]) == (3, 3)
    assert 'apart from "email" and the digits' in shown["statements"]["exact"]["text"]


@pytest.mark.parametrize(("n_reused", "status"), [(0, 0), (16, 2), (150, 3)])
def test_reused_addresses_count_against_the_limit(n_reused, status, check):
    rng = np.random.default_rng(0)
    made, train, holdout = (people(rng) for _ in range(3))
    made.loc[: n_reused - 1, "email"] = train["email"][::-1].to_numpy()[:n_reused]
    assert check(made, train, holdout, "--fail-copied", 0.08).status == status


@pytest.mark.slow
def test_the_bound_on_reused_values_keeps_its_level_among_chance_matches():
    rng, bounds = np.random.default_rng(0), []
    for _ in range(100):
        made, train, holdout = rng.integers(1500, size=(3, 150, 1))
        made[:60] = train[:60]
        bounds.append(150 * leaks_alone(made, train, holdout, rng).rare_columns[0].share_lower)
    assert np.greater(bounds, 60).sum() <= binom.ppf(0.99, 100, 0.005)
    assert np.median(bounds) >= 20


def test_addresses_that_stand_in_two_rows_each_are_rare_too():
    rng = np.random.default_rng(0)
    made, real = people(rng), people(rng, 300)
    real["email"] = rng.permutation(real["email"][:150].repeat(2))
    made["email"] = rng.permutation(real["email"][:150])
    assert leaks_alone(made, real[:150], real[150:], rng).share > 0.1


@pytest.mark.parametrize("label", [int, "P{:04}".format])
def test_rows_that_were_numbered_after_the_split_are_no_copies(label):
    rng = np.random.default_rng(0)
    tables = [people(rng).assign(id=[*map(label, range(k, k + 150))]) for k in (0, 0, 150)]
    result = audit(tables[0], train=tables[1], holdout=tables[2], ignore="email")
    assert (result.split_is_sound, result.copies, result.notes[0].column) == (True, False, "id")


def test_the_labels_of_subjects_are_checked_too():
    rng = np.random.default_rng(0)
    made, train, holdout = (people(rng) for _ in range(3))
    result = audit(made.assign(email=train["email"]), train=train, holdout=holdout, groups="email")
    assert result.to_dict()["statements"]["rare_values"]["reused"] == ["email"]
    assert result.copied_share_lower > 0.85


def test_a_column_that_was_not_checked_does_not_pass(check):
    rng = np.random.default_rng(0)
    made, train, holdout = (people(rng) for _ in range(3))
    leaky, limit = made.assign(email=train["email"]), ("--fail-copied", 0.05)
    assert check(leaky, train, holdout.drop(columns="email"), *limit).refused('"email"')
    assert check(leaky.rename(columns={"email": "mail"}), train, holdout, *limit).status == 2
    hidden = made.assign(m0=made["m0"].astype(object).mask(made.index < 9, train["email"]))
    assert check(hidden, train, holdout, *limit).status == 2
    assert check(made.drop(columns="email"), train, holdout, *limit).status == 0
    assert check(leaky, train, holdout, *limit, "--ignore", "email").status == 0


def test_copies_are_found_at_the_end_of_long_texts_that_begin_alike():
    rng = np.random.default_rng(0)
    words = ["".join(letters) for letters in rng.choice([*"abcdefghij"], (300, 6))]
    preamble = " ".join(rng.choice(words, 900))
    made, train, holdout = (
        pd.DataFrame(
            {"text": [f"{preamble} {' '.join(own)}" for own in rng.choice(words, (60, 20))]}
        )
        for _ in range(3)
    )
    made[:30] = train[:30] + " Thanks."
    assert 0.1 < leaks_alone(made, train, holdout, rng).share <= 0.5

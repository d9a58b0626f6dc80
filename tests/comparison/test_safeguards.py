"""No certificate rests on a counter, a guess, or dependence that shows in the rows."""

import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.signal import lfilter
from scipy.special import ndtr
from scipy.stats import binom
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_iris
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from rocarc import InputError, certify, compare, compare_many
from rocarc.inference.counters import is_running_number
from rocarc.inference.memory import autocorrelation_time
from rocarc.inference.shared_rows import row_ids
from rocarc.inference.subjects import rows_are_alike
from tests.command import pooled

pytestmark = pytest.mark.filterwarnings("ignore::rocarc.AssumptionWarning")


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def plain(rng, n=400, shift=0.0):
    return pd.DataFrame(
        {
            "x": rng.normal(shift, 1, n),
            "y": rng.normal(50, 10, n).round(1),
            "kind": rng.choice([*"abc"], n),
        }
    )


def series(rng, n, phi, width=3):
    noise = rng.normal(size=(n + 2000, width))
    return pd.DataFrame(lfilter([(1 - phi**2) ** 0.5], [1, -phi], noise, axis=0)[2000:])


def panel(rng, first_id=0, subjects=40, each=10):
    ids = np.repeat(np.arange(subjects), each)
    values = rng.normal(size=(subjects, 6))[ids] + rng.normal(0, 0.3, (len(ids), 6))
    return pd.DataFrame(values).assign(who=first_id + ids)


def shuffled(table, rng):
    return table.sample(frac=1, random_state=rng, ignore_index=True)


def dependent(kind, rng):
    """Two samples of one population."""
    if kind in ("series", "shuffled series"):
        table = series(rng, 1200, 0.9, 6)
        if kind == "series":
            return table[:600], table[600:]
        table["at"] = pd.date_range("2024-01-01", periods=1200, freq="h")
        return shuffled(table[:600], rng), shuffled(table[600:], rng)
    if kind == "joined":
        tables = (
            pd.concat(
                [pd.DataFrame(rng.normal(size=(30, 6))).assign(id=range(first, first + 30))] * 12
            )
            for first in (0, 30)
        )
        return [
            shuffled(one.assign(key=[f"K{k}" for k in rng.integers(10**9, size=360)]), rng)
            for one in tables
        ]
    tables = panel(rng), panel(rng, 40)
    return {
        "subjects in order": [one.drop(columns="who") for one in tables],
        "period by period": [
            one.drop(columns="who").iloc[np.argsort(np.arange(400) % 10, kind="stable")]
            for one in tables
        ],
        "numbered subjects": [shuffled(one, rng) for one in tables],
        "named subjects": [
            shuffled(one.assign(who="P" + one["who"].astype(str)), rng) for one in tables
        ],
    }[kind]


KINDS = [
    "series",
    "shuffled series",
    "joined",
    "subjects in order",
    "period by period",
    "numbered subjects",
    "named subjects",
]


def is_certified(function, *samples, **options):
    try:
        return function(*samples, **options).differs
    except InputError:
        return False


def codes(result):
    return [note.code for note in result.notes]


@pytest.mark.parametrize("kind", KINDS)
def test_dependent_rows_are_not_certified(kind):
    draws = (dependent(kind, np.random.default_rng(seed)) for seed in range(4))
    assert sum(is_certified(compare, *pair, model="linear") for pair in draws) <= 1


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
def test_dependent_rows_keep_the_level(kind):
    draws = (dependent(kind, np.random.default_rng(seed)) for seed in range(100, 140))
    assert sum(is_certified(compare, *pair) for pair in draws) <= binom.isf(0.005, 40, 0.05)


@pytest.mark.parametrize("kind", KINDS)
def test_a_true_difference_between_dependent_rows_gets_a_weaker_bound(kind, rng):
    first, second = dependent(kind, rng)
    first = first.copy()
    first[0] += 3
    result = compare(first, second, model="linear")
    assert 0.55 < result.max_auc_lower < ndtr(3 / 2**0.5)
    assert result.units_pos <= 40
    assert {"blocks", "subjects", "repeated-rows"} & {*codes(result)}


def test_a_drifting_column_is_left_out_or_refused_and_one_flag_settles_it(rng):
    drift = np.linspace(0, 1, 800) + series(rng, 800, 0.99, 1)[0].to_numpy() / 10
    first, same, moved = (
        plain(rng).assign(level=drift[:400]),
        *(plain(rng, shift=shift).assign(level=drift[400:]) for shift in (0, 1)),
    )
    with pytest.raises(InputError, match=r'"level".*groups=.*block=1'):
        compare(first, same, model="linear")
    assert compare(first, same, model="linear", block=1).max_auc_lower > 0.8
    result = compare(first, moved, model="linear")
    assert (codes(result), result.findings[0].columns) == (["left-out"], ("x",))
    assert 0.6 < result.max_auc_lower < ndtr(2**-0.5)
    results = compare_many(first, {"same": same, "moved": moved}, model="linear")
    assert ([*results], [*results.unjudged]) == (["moved"], ["same"])


def test_named_blocks_that_are_too_short_are_lengthened(rng):
    first, second = series(rng, 1500, 0.9) + 1, series(rng, 1500, 0.9)
    short, long = (compare(first, second, block=block, model="linear") for block in (3, 60))
    assert (codes(short), codes(long)) == (["blocks"], [])
    assert short.units_pos < 40


@pytest.mark.parametrize("keys", [[], ["x"], ["y"], ["kind"], ["kind", "x"]])
def test_independent_rows_keep_their_bound_however_they_are_sorted(keys, rng):
    tables = [plain(rng, shift=shift).sort_values(keys) for shift in (1, 0)]
    result = compare(*tables, model="linear")
    assert (result, result.notes) == (compare(*tables, model="linear", block=1), ())


def test_sorting_by_a_category_hides_no_faint_subjects(rng):
    def table(shift):
        level = np.repeat(rng.normal(shift, 1, 60), 20) + rng.normal(0, 2, 1200)
        return pd.DataFrame({"arm": np.repeat([*"abc"], 400), "level": level})

    assert "blocks" in codes(compare(table(2), table(0), model="linear"))


def test_a_table_that_is_sorted_by_its_label_is_answered():
    iris = load_iris(as_frame=True).frame
    for species in range(3):
        result = compare(iris, label="target", positive=species, model="linear")
        assert (result.notes, result.max_auc_lower > 0.7) == ((), True)


def test_months_and_days_are_no_sorted_measurements(rng):
    table = plain(rng, 180).assign(month=np.arange(180) // 30, day=np.arange(180) % 30)
    assert not is_certified(compare, table[:90], table[90:], model="linear")


def test_a_dozen_labels_are_subjects_only_if_their_rows_are_alike(rng):
    first, second = (panel(rng, start, 6, 30).astype({"who": str}) for start in (0, 6))
    first, second = (shuffled(one.assign(who="P" + one["who"]), rng) for one in (first, second))
    assert not is_certified(compare, first, second, model="linear")
    towns = (plain(rng, 180).assign(town=rng.choice(one["who"], 180)) for one in (first, second))
    assert compare(*towns, model="linear").max_auc_lower > 0.9


def test_a_trait_of_named_subjects_is_compared(rng):
    first, second = (
        panel(rng, 100 * k, 100, 4).assign(
            height=np.repeat(rng.normal(1700 + 150 * k, 70, 100).round(), 4)
        )
        for k in (0, 1)
    )
    result = compare(first, second, groups="who", model="linear")
    assert (result.notes, result.findings[0].columns) == ((), ("height",))


def test_new_labels_are_refused_until_the_user_says_what_they_are(rng):
    first, second = (
        plain(rng).assign(code=[f"{letter}{k}" for k in rng.integers(30, size=400)])
        for letter in "AB"
    )
    with pytest.raises(InputError, match=r"groups=.*as_written="):
        compare(first, second, model="linear")
    assert compare(first, second, model="linear", as_written=["code"]).max_auc_lower > 0.9
    assert not compare(first, second, model="linear", groups="code").differs


def test_a_whole_measurement_that_lies_apart_is_no_subject_and_no_counter(rng):
    def table(youngest):
        age = rng.integers(youngest, youngest + 30, 400)
        return pd.DataFrame({"age": age, "months": 12 * age, "pulse": rng.normal(age / 5)})

    result = compare(table(20), table(60), model="linear")
    assert (result.notes, result.max_auc_lower > 0.95) == ((), True)


@pytest.mark.parametrize("kind", ["id", "shuffled", "sparse", "text", "times", "export", "gaps"])
def test_counters_are_left_out_unless_they_are_to_be_taken_as_written(kind, rng):
    times = pd.Timestamp("2024-01-01") + pd.to_timedelta(
        np.sort(rng.integers(10**7, size=800)), "s"
    )
    counter = {
        "id": np.arange(800),
        "shuffled": np.append(rng.permutation(600)[:400], 600 + rng.permutation(600)[:400]),
        "sparse": np.sort(rng.choice(10**9, 800, replace=False)),
        "text": [f"Order no. {k}" for k in range(800)],
        "times": times,
        "export": np.repeat(times[[0, -1]], 400),
        "gaps": times.where(rng.random(800) < 0.9),
    }[kind]
    table = plain(rng, 800).assign(counter=counter)
    result = compare(table[:400], table[400:], model="linear", keep_scores=True)
    assert (result.differs, codes(result)) == (False, ["counter"])
    assert len(pickle.loads(pickle.dumps(result)).angle(table[:3])) == 3
    assert compare(table[:400], table[400:], model="linear", as_written=["counter"]).differs


def test_the_missing_values_of_a_counter_are_still_compared(rng):
    table = plain(rng, 800).assign(
        id=np.where(rng.random(800) < np.repeat([0, 0.5], 400), np.nan, range(800))
    )
    assert compare(table[:400], table[400:], model="linear").findings[0].text.startswith("id is")


def test_a_users_pipeline_gets_a_counter_as_a_constant(rng):
    table = plain(rng, 800).assign(id=range(800))
    model = make_pipeline(
        make_column_transformer(("passthrough", ["id", "x"])), LogisticRegression()
    )
    result = compare(table[:400], table[400:], model=model, keep_scores=True)
    assert not result.differs
    assert result.angle(table[:2]) == pytest.approx(result.angle(table[:2].assign(id=10**6)))


def test_a_guess_never_makes_the_difference(rng):
    def table(zone, shift=0):
        at = pd.Timestamp("2024-03-05 13:00") + pd.to_timedelta(rng.normal(0, 2, 400).round(3), "h")
        return plain(rng, shift=shift).assign(at=at.tz_localize(zone))

    with pytest.raises(InputError, match=r"had to guess.*zone="):
        compare(table("Europe/Athens"), table(None), model="linear")
    assert not compare(
        table("Europe/Athens"), table(None), model="linear", zone="Europe/Athens"
    ).differs
    result = compare(table("Europe/Athens"), table(None, 0.5), model="linear")
    assert 0.5 < result.max_auc_lower < ndtr(0.5 / 2**0.5)
    assert {finding.columns for finding in result.findings} == {("x",)}


def test_certify_allows_for_memory_and_repeats_but_not_for_sorting(rng):
    slow = (series(rng, 2000, 0.99, 2).to_numpy().T for _ in range(30))
    assert sum(is_certified(certify, label > np.median(label), score) for label, score in slow) <= 4
    labels = np.repeat(np.arange(60) % 2, 20)
    copies = (
        (labels, np.repeat(rng.normal(size=60), 20), rng.permutation(1200)) for _ in range(30)
    )
    assert sum(is_certified(certify, y[order], score[order]) for y, score, order in copies) <= 4
    score = rng.normal(labels)
    for order in (np.argsort(score), np.lexsort((-score, labels))):
        assert certify(labels[order], score[order]).units_pos == 600


def test_reversed_scores_are_not_said_to_show_no_difference(rng):
    y = np.arange(200) % 2
    assert "not shown to rank" in str(certify(y, -rng.normal(y, 0.3)))


@pytest.mark.parametrize("phi", [0.5, 0.8, 0.95])
def test_the_autocorrelation_time_is_near_the_formula(phi, rng):
    estimates = [
        autocorrelation_time(column) for column in series(rng, 20_000, phi, 9).to_numpy().T
    ]
    assert np.median(estimates) == pytest.approx((1 + phi) / (1 - phi), rel=0.3)


@pytest.mark.parametrize("n", [20, 60, 400])
def test_independent_values_hardly_ever_show_a_memory_or_a_counter(n, rng):
    assert sum(autocorrelation_time(rng.random(n)) > 1 for _ in range(500)) <= 5
    draws = (rng.integers(spread * n, size=n).astype(float) for spread in (1, 3, 10, 30, 100) * 100)
    assert sum(map(is_running_number, draws)) <= 1


def test_subjects_show_in_one_table_and_measurements_do_not(rng):
    table = shuffled(panel(rng, subjects=80, each=3), rng)
    table["age"] = (10 * table[0]).round()
    pool = pooled(table[:120], table[120:])[1]
    assert [one.name for j, one in enumerate(pool.columns) if rows_are_alike(pool, j)] == ["who"]


@settings(max_examples=50, deadline=None, derandomize=True)
@given(
    st.lists(
        st.tuples(*[st.sampled_from([0.0, -0.0, 1.0, np.nan, -np.nan, np.inf])] * 3), min_size=1
    )
)
def test_rows_get_one_number_just_if_they_are_equal(rows):
    words = [str([value + 0.0 for value in row]) for row in rows]
    assert row_ids(np.array(rows)).tolist() == pd.factorize(np.array(words))[0].tolist()


def test_a_negative_zero_is_shared_like_any_number(rng):
    rows = rng.normal(size=(300, 6)).round(1)
    assert compare(rows, rows + 0.0, model="linear").n_shared == 300


def test_a_series_whose_spread_alone_remembers_is_not_certified():
    def halves(rng):
        returns = rng.normal(size=(1600, 1)) * np.exp(series(rng, 1600, 0.99, 1))
        return returns[:800], returns[800:]

    draws = [halves(np.random.default_rng(seed)) for seed in range(8)]
    assert sum(compare(*pair, block=1).differs for pair in draws) >= 5
    assert sum(is_certified(compare, *pair) for pair in draws) <= 1


def test_a_column_that_stands_still_among_drifting_ones_is_not_certified(rng):
    table = series(rng, 200, 0.999).assign(after_reform=np.arange(200) >= 100)
    with pytest.raises(InputError, match="Neighbouring rows are alike"):
        compare(table[:100], table[100:], model="linear")


def test_a_few_labels_with_equally_many_rows_are_subjects(rng):
    first, second = (
        shuffled(panel(rng, first_id, subjects=3, each=25), rng) for first_id in (0, 3)
    )
    with pytest.raises(InputError, match='"who" recur'):
        compare(first, second, model="linear")

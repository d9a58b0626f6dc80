from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from rocarc.paper.benchmark import intervals
from rocarc.paper.claims.catalogue import CLAIMS
from rocarc.paper.claims.step import doubt_of_unpenalised, judge, judge_all
from rocarc.paper.report import scope, tex
from rocarc.paper.simulations import propositions
from rocarc.paper.simulations.distributions import Runs
from rocarc.paper.simulations.statements import arctan_ratio, log_ratio

BY_ID = {claim.id: claim for claim in CLAIMS}


@pytest.fixture(scope="module")
def tables():
    """Real simulations where they are quick, and made-up tables on which the claims hold."""
    real = ["divergence", "tv_bounds", "stationarity", "roc_area", "roc_hull"]
    made = {name: getattr(propositions, name)(Runs(0)) for name in real}
    made["log_ratio"] = log_ratio(Runs(0, default=20))
    noise = np.random.default_rng(0).normal

    pairs = pd.DataFrame(product("abc", [100, 1600], range(50)), columns=["positives", "n", "run"])
    pairs = pairs.assign(differs=pairs["positives"] != "a", arc_length=1.5, max_auc=0.7)
    # Small samples and equal distributions are far off, and must not count.
    small, errors = pairs["n"] == 100, np.random.default_rng(1).normal(0, 0.005, len(pairs))
    made["estimates"] = pairs.assign(
        arc_length_estimate=1.5 + errors + small,
        max_auc_estimate=0.7 + errors + (small | ~pairs["differs"]),
    )
    runs = pd.DataFrame(product([100, 400, 1600, 6400], range(100)), columns=["n", "run"])
    made["convergence"] = runs.assign(
        l2_error=runs["n"] ** -0.45 * np.exp(noise(0, 0.3, 400)), slack=0.1
    )
    grid = pd.DataFrame(product(range(72), [-2, 0, 2]), columns=["run", "x"])
    made["arctan_ratio"] = grid.assign(truth=1.0, angle=noise(1, 0.1, len(grid)))
    powers = {"two_step": 1, "pairwise_naive": 2}
    times = [
        (method, n, repeat, n**power * np.exp(noise(0, 0.05)))
        for (method, power), n, repeat in product(powers.items(), (100, 1000, 10_000), range(3))
    ]
    made["timing"] = pd.DataFrame(times, columns=["method", "n", "repeat", "seconds"])
    methods = [
        "two_step",
        "pairwise_squared",
        "logistic",
        "two_step_tuned",
        "pairwise_squared_tuned",
        "logistic_tuned",
    ]
    auc = pd.DataFrame(
        product("ab", [24, 48], range(20), methods), columns=["class", "n_pos", "trial", "method"]
    )
    made["auc"] = auc.assign(auc=noise(0.9, 0.001, len(auc)) - 0.01 * (auc["method"] == "logistic"))
    return made


def changed(column, change, where="index == index"):
    def apply(table):
        table = table.reset_index(drop=True).astype({column: float})
        rows = table.eval(where)
        table.loc[rows, column] = change(table[rows])
        return table

    return apply


def better(method, gain):
    return changed("auc", lambda t: t.auc + gain, f"method == '{method}'")


def off(column, error, pair):
    return changed(column, lambda t: t[column] + error, f"positives == '{pair}'")


BREAKS = [
    ("f_divergence", changed("curve_length", lambda t: t.divergence + 2e-9, "index == 5")),
    ("f_divergence", changed("objective", lambda t: np.nan, "index == 5")),
    ("arc_length", off("arc_length_estimate", 0.015, "a")),
    ("arc_length", off("arc_length_estimate", -0.015, "c")),
    ("auc_bound", off("max_auc_estimate", 0.015, "b")),
    ("prop1", changed("arc_length", lambda t: 2 + 1e-6, "index == 5")),
    ("prop1", changed("arc_length", lambda t: 1.414, "index == 5")),
    ("prop1", changed("arc_length", lambda t: np.nan, "index == 5")),
    ("prop2", changed("tv", lambda t: t.paper_upper + 1e-6, "index == 5")),
    ("prop2", changed("tv", lambda t: t.paper_lower - 1e-6, "index == 5")),
    ("sharp_tv", changed("tv", lambda t: t.sharp_lower - 1e-6, "index == 5")),
    ("sharp_tv", changed("sharp_upper", lambda t: t.paper_upper + 1e-6, "index == 5")),
    ("sharp_tv", changed("sharp_upper", lambda t: t.paper_upper)),
    ("sharp_tv", changed("sharp_lower", lambda t: t.paper_lower)),
    ("prop3", changed("gradient", lambda t: -2e-6, "index == 5")),
    ("prop4", changed("slack", lambda t: 0.0, "n == 6400 and run < 12")),
    ("prop5", changed("formula", lambda t: t.max_auc - 2e-6, "index == 5")),
    ("prop6", changed("hull_length", lambda t: t.arc_length + 1e-6, "index == 5")),
    ("thm1", changed("l2_error", lambda t: t.l2_error * t.n**0.3)),
    ("eq28", changed("slope", lambda t: t.slope + 0.1)),
    ("eq28", changed("intercept", lambda t: t.intercept - 0.1)),
    ("fig8", changed("angle", lambda t: t.angle + 0.2, "x == 2")),
    ("fig8", changed("angle", lambda t: t.truth + 0.2 * (-1) ** t.run, "x == 0")),
    ("fig7", changed("seconds", lambda t: t.n**1.6, "method == 'two_step'")),
    ("fig6_pairwise", better("pairwise_squared", 0.007)),
    ("fig6_logistic", better("logistic", 0.012)),
    ("fig6_tuned", better("logistic_tuned", 0.007)),
    ("fig6_tuned", better("pairwise_squared_tuned", 0.007)),
]
TOO_LITTLE = [
    # In these five, the point value is on one side of the threshold, and the interval on both.
    ("prop4", changed("slack", lambda t: 0.0, "n == 6400 and run < 2")),
    ("eq28", changed("slope", lambda t: 2.04 + 0.1 * (-1) ** t.run)),
    ("fig8", changed("angle", lambda t: t.truth + 1.55 * (t.angle - t.truth))),
    ("fig8", changed("angle", lambda t: t.angle - t.angle.mean() + 1.09, "x == 2")),
    ("fig7", changed("seconds", lambda t: t.n * 4.0**t.repeat, "method == 'two_step'")),
    *((name, lambda t: t[t.run < 5]) for name in ("prop4", "thm1", "eq28", "fig8")),
    *((name, lambda t: t[t.run < 49]) for name in ("arc_length", "auc_bound")),
    ("auc_bound", off("max_auc_estimate", 0.01, "b")),
    ("fig7", lambda t: t[(t.n < 1000) | (t.method == "two_step")]),
    ("fig6_tuned", lambda t: t[t.trial == 0]),
    ("thm1", changed("l2_error", lambda t: t.l2_error * t.n**0.2)),
    (
        "fig6_logistic",
        changed("auc", lambda t: t.auc + 0.01 + 0.01 * (-1) ** t.trial, "method == 'logistic'"),
    ),
]


def test_all_hold_on_sound_tables_and_each_has_a_break(tables):
    verdicts = judge_all(tables).set_index("id")["verdict"].to_dict()
    assert verdicts == dict.fromkeys((name for name, _ in BREAKS), "holds")


@pytest.mark.parametrize(
    ("name", "change", "verdict"),
    [*((*case, "fails") for case in BREAKS), *((*case, "inconclusive") for case in TOO_LITTLE)],
)
def test_a_changed_table_changes_the_verdict(name, change, verdict, tables):
    claim = BY_ID[name]
    assert judge(claim, change(tables[claim.table]))[1] == verdict


def test_with_about_as_many_columns_as_rows_unpenalised_fits_get_no_verdict(tables):
    assert doubt_of_unpenalised(1024, 50) == ""
    judged = judge_all(tables, doubt_of_unpenalised(408, 512)).query("verdict != 'holds'")
    assert judged["id"].tolist() == ["fig6_pairwise", "fig6_logistic"]
    assert set(judged["verdict"]) == {"inconclusive"}
    assert judged["measured"].str.contains("only 408 rows for 512 columns").all()


def test_each_claim_belongs_to_one_section_and_each_section_has_a_claim_or_a_reason():
    assert sorted(name for *_, names, _ in scope.SECTIONS for name in names) == sorted(BY_ID)
    assert [section for section, *_ in scope.SECTIONS] == ["Abstract", *"ABCDEFGHIJKLM"]
    assert all(bool(names) != bool(reason) for *_, names, reason in scope.SECTIONS)


@pytest.mark.parametrize(
    ("interval", "text"),
    [
        ((0.0103, 0.0101, 0.0105), "+0.0103 [+0.0101, +0.0105]"),
        ((-7e-5, -1.2e-4, -2e-5), "-0.00007 [-0.00012, -0.00002]"),
        ((0.01, 0.00999, 0.01001), "+0.01000 [+0.00999, +0.01001]"),
        ((-1e-17, -np.inf, np.inf), "+0.0000 [-inf, +inf]"),
    ],
)
def test_only_round_off_is_shown_as_zero(interval, text):
    assert intervals.Interval(*interval).shown(4, "+") == text
    assert tex.signed(-2e-5) == r"\ensuremath{-0.00002}"


def test_as_good_as_always_names_its_margin():
    compared = [claim for claim in CLAIMS if "as good as" in claim.claim]
    assert [("within 0.005" in c.claim, "-0.005" in c.criterion) for c in compared] == [(1, 1)] * 2


@pytest.mark.parametrize("count", [0, 3, 100])
def test_a_shares_interval_is_scipys_exact_one(count):
    expected = stats.binomtest(count, 100).proportion_ci()
    assert intervals.share_interval(count, 100)[1:] == pytest.approx(tuple(expected))


def error_curves(rng, tails):
    """72 smooth curves on 41 points, with the largest bias 0.05 and the largest deviation 0.15."""
    x = np.linspace(-2, 2, 41)
    bumps = np.exp(-((x - np.linspace(-2, 2, 7)[:, None]) ** 2))
    bumps /= np.linalg.norm(bumps, axis=0)
    weights = tails.rvs((72, 7), random_state=rng) / tails.std()
    return 0.05 * np.sin(np.pi * x / 2) + weights @ bumps * 0.15 * np.exp(-(x**2) / 8)


@pytest.mark.slow
@pytest.mark.parametrize("tails", [stats.norm(), stats.laplace()], ids=["normal", "heavy"])
def test_figure_8s_intervals_cover_the_largest_bias_and_deviation(tails):
    rng = np.random.default_rng(0)
    covered, widths = [], []
    for _ in range(400):
        errors = error_curves(rng, tails)
        bias, deviation = intervals.largest_bias(errors), intervals.largest_deviation(errors)
        covered.append([bias.low <= 0.05 <= bias.high, deviation.low <= 0.15 <= deviation.high])
        widths.append(deviation.high - deviation.low)
    # Three standard errors below 95%.
    assert np.mean(covered, axis=0).min() > 0.917
    assert np.median(widths) < 0.1


def test_the_interval_of_two_slopes_covers_their_difference():
    rng, sizes = np.random.default_rng(0), np.repeat([1000, 3162, 10_000], 3)
    covered = 0
    for _ in range(1000):
        steep = intervals.log_log_slope(sizes[:7], sizes[:7] ** 2.0 * rng.lognormal(0, 0.3, 7))
        flat = intervals.log_log_slope(sizes, sizes * rng.lognormal(0, 0.1, 9))
        lead = intervals.difference(steep, flat)
        covered += lead.low <= 1 <= lead.high
    assert 930 < covered < 990


@pytest.mark.slow
def test_figure_8s_error():
    inner = arctan_ratio(Runs(seed=0, default=72)).query("abs(x) <= 2")
    assert np.sqrt(((inner["angle"] - np.arctan(np.exp(2 * inner["x"]))) ** 2).mean()) <= 0.10

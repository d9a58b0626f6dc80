"""Further metrics, contrasts and lines, and what tuning chose."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import get_scorer, get_scorer_names

from rocarc.errors import InputError
from rocarc.paper.benchmark import figure6
from rocarc.paper.benchmark.draws import TEST_AUC, Choice
from rocarc.paper.benchmark.methods import BUILT_IN, lines_of
from rocarc.paper.benchmark.outcomes import edge_warnings
from rocarc.paper.benchmark.user_code import load
from rocarc.paper.data.labelled import FeatureSet
from rocarc.paper.launch.comparisons import SCORERS, metric_functions
from rocarc.paper.records import read_table
from rocarc.paper.report.figures import auc as figures
from tests.paper import benchmarking


@pytest.fixture
def measure(elsewhere):
    """After fits of ours, which are linear, and of a user's method called None, which is not."""
    labels = np.arange(120) % 2
    train, test = np.random.default_rng(0).normal(np.eye(3)[labels], 1, (2, 120, 3))
    FeatureSet(["007", "NA"], train, labels, test, labels).save(benchmarking.DATA)
    methods = benchmarking.built_in("arctan", "two_step") | {"None": {"class": "sklearn.svm:SVC"}}
    stored = benchmarking.fit(methods)
    return lambda function: benchmarking.measure(stored, m=function).query("metric == 'm'")


def test_what_the_fits_kept_gives_their_auc_again_by_scikit_learn(measure):
    measured = measure("sklearn.metrics:roc_auc_score")["value"]
    values = read_table(benchmarking.VALUES)
    np.testing.assert_allclose(measured, values["value"][values["metric"] == TEST_AUC])


def test_a_contrast_is_taken_once_and_in_the_order_given(measure):
    means = measure("sklearn.metrics:average_precision_score").groupby("method")["value"].mean()
    contrasts = [["two_step", "None"]] * 2
    figure6.write_metrics(benchmarking.VALUES, Path("all.csv"), Path("d.csv"), contrasts=contrasts)
    rows = read_table(Path("d.csv"))
    assert rows[["baseline", "n_pos"]].to_numpy().tolist() == [["None", n] for n in ("all", *"69")]
    assert rows["mean"][0] == pytest.approx(means["two_step"] - means["None"])


CEILING = pd.DataFrame({"class": ["007", "NA"], "auc": 0.9})


def legend_of(holder):
    return [text.get_text() for text in holder.texts]


def test_figure_6_has_the_lines_that_show_names_and_no_other(measure):
    table = measure("sklearn.metrics:roc_auc_score").rename(columns={"value": "auc"})
    lines = lines_of(BUILT_IN, ["None"], {"None": "_Mine"}, {})
    figure = figures.fig6_auc(table, CEILING, show=["None", "two_step"], lines=lines)
    assert legend_of(figure.legends[0]) == ["_Mine", "Two-step"]
    assert [len(axes.lines) for axes in figure.axes] == [2, 2, 2]
    means = table[table["method"] == "None"].groupby("n_pos")["auc"].mean()
    np.testing.assert_allclose(figure.axes[0].lines[0].get_ydata(), means)


def test_figure_6_keeps_the_unpenalised_fits_apart_from_the_others():
    levels = {"class": ["007", "NA"], "n_pos": [6, 9], "trial": [0, 1], "method": BUILT_IN}
    table = pd.MultiIndex.from_product(levels.values(), names=levels).to_frame(index=False)
    lines = lines_of(BUILT_IN, [], {}, {})
    figure = figures.fig6_auc(table.assign(auc=0.8), CEILING, show=None, lines=lines)
    left, right = ([line.get_label() for line in axes.lines] for axes in figure.axes[:2])
    assert left == ["Two-step", "Step 1 alone", "Pairwise squared", "Logistic, unpenalised"]
    assert (len(right), right[-2:]) == (6, ["Difference of means", "Whole training split"])


def test_with_two_classes_a_metric_is_drawn_for_each_and_never_as_their_mean(measure):
    table = measure("sklearn.metrics:average_precision_score")
    lines = lines_of(BUILT_IN, ["None"], {}, {})
    figure = figures.metric(table, metric="m", show=["None", "two_step"], lines=lines)
    assert legend_of(figure.legends[0]) == ["None", "Two-step"]
    for axes, (name, rows) in zip(figure.axes, table.groupby("class"), strict=True):
        means = rows[rows["method"] == "None"].groupby("n_pos")["value"].mean()
        assert axes.get_title("left") + axes.get_title() == f"With {name} as positives"
        np.testing.assert_allclose(axes.lines[0].get_ydata(), means)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("1 / 0", "ZeroDivisionError at .*mine.py:1"),
        ("float('nan')", "one finite number, not nan"),
        ("scores", "one finite number, not array"),
    ],
)
def test_a_broken_metric_gets_one_line(body, cause, measure):
    Path("mine.py").write_text(f"def f(labels, scores): return {body}")
    with pytest.raises(InputError, match=f"^Metric 'm'.*{cause}.*\\Z"):
        measure("mine.py:f")


def test_the_named_metrics_are_scikit_learns_scorers_that_take_scores():
    scorers = {name: get_scorer(name) for name in get_scorer_names()}
    taking_scores = {n for n, s in scorers.items() if "decision_function" in s._response_method}
    # With two classes, the true one is always among the top two.
    assert taking_scores - {"top_k_accuracy"} == set(SCORERS)
    for name, function in metric_functions(SCORERS).items():
        assert load(function, "function") is scorers[name]._score_func


@pytest.mark.parametrize(
    ("value", "grid", "edge"),
    [
        (10, [1, 10, 0.1], "high"),
        (0.1, [1, 10, 0.1], "low"),
        (1, [1, 10, 0.1], ""),
        (1, [1], ""),
        (True, [False, True], ""),
        ("rbf", ["linear", "rbf"], ""),
        ([8], [[8], [8, 8]], ""),
    ],
)
def test_only_a_range_of_numbers_has_edges(value, grid, edge):
    assert Choice.among("p", value, grid).edge == edge


def test_the_report_warns_where_most_fits_chose_one_edge():
    chosen = {"stuck": [10, 10, 10, 1], "spread": [10, 10, 0.1, 1]}
    tuning = pd.DataFrame(
        {"method": method, **Choice.among("C", value, [0.1, 1, 10])._asdict()}
        for method, values in chosen.items()
        for value in values
    )
    assert edge_warnings(tuning) == [
        "stuck chose the highest C of its grid, 10, in 75% of its fits."
    ]

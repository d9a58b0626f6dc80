import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

from rocarc import AssumptionWarning, InputError, certify
from rocarc.paper.simulations.distributions import Scenario

Y = np.arange(3000) % 3 == 0
SCORES = np.random.default_rng(0).normal(Y)


def test_all_rows_count_and_the_bounds_lie_below_the_truth():
    result, truth = certify(Y, SCORES), Scenario(stats.norm(), stats.norm(1)).truth()
    assert result.max_auc == pytest.approx(roc_auc_score(Y, SCORES))
    assert (result.units_pos, result.units_neg) == (1000, 2000)
    lower = np.array([result.arc_length_lower, result.max_auc_lower, result.tv_lower])
    assert np.all((truth > lower) & (truth < lower + np.array([0.07, 0.05, 0.11])))
    assert "The samples differ" in result.to_html()


def test_only_the_order_of_scores_and_of_labels_matters():
    scores = np.exp(SCORES)
    scores[scores.argmax()] = np.inf
    labels = pd.Series(np.where(Y, "yes", "no"), index=np.arange(3000)[::-1])
    assert certify(labels, scores[:, None]) == certify(Y.tolist(), pd.Series(SCORES))


def test_copies_of_a_subject_count_once():
    alone = certify(Y[:300], SCORES[:300], groups=range(300))
    copied = certify(
        *(np.repeat(values[:300], 20) for values in (Y, SCORES)), groups=np.arange(6000) // 20
    )
    assert copied.max_auc_lower == pytest.approx(alone.max_auc_lower, abs=0.05)
    assert 0.6 < copied.max_auc_lower < 0.76
    assert copied.units_pos == 100


def test_reversed_scores_certify_nothing_and_get_a_warning():
    with pytest.warns(AssumptionWarning, match="higher where y_true = True"):
        assert certify(Y, -SCORES).max_auc_lower == 0.5


@pytest.mark.parametrize(
    ("y_true", "y_score", "groups", "cause"),
    [
        (Y, SCORES[1:], None, "y_score has 2999"),
        (Y, np.column_stack([SCORES, SCORES]), None, "predict_proba"),
        (Y, np.where(Y, np.nan, 1), None, "missing in 1,000 rows"),
        (Y, ["high"] * 3000, None, "'high', which is no number"),
        (np.arange(3000) % 3, SCORES, None, "two classes, and has 3"),
        ([], [], None, "two classes, and has 0"),
        (Y[:20], SCORES[:20], None, "class True has 7"),
        (Y, SCORES, Y, "Too few groups"),
    ],
)
def test_bad_input_names_its_cause(y_true, y_score, groups, cause):
    with pytest.raises(InputError, match=cause):
        certify(y_true, y_score, groups=groups)


def test_a_model_worse_than_chance_is_shown_its_own_auc():
    with pytest.warns(AssumptionWarning):
        result = certify(Y, SCORES - 1.3 * Y)
    assert result.model_auc == pytest.approx(roc_auc_score(Y, SCORES - 1.3 * Y))
    for shown in (str(result), result.to_html()):
        assert f"{result.model_auc:.3f}" in shown


def test_the_seed_moves_the_bound_by_as_much_as_the_docs_say():
    y = np.arange(1000) % 2
    scores = np.random.default_rng(0).normal(y)
    bounds = [certify(y, scores, random_state=seed).max_auc_lower for seed in range(30)]
    assert np.std(bounds) == pytest.approx(0.006, abs=0.003)

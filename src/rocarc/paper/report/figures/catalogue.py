"""The figures, in the report's order. Each is a target under its name.

A declaration is plain data, which the Snakefile reads without importing Matplotlib.
"""

from typing import NamedTuple

# What a figure rests on, which is named under it.
SIMULATED, IMAGES, FEATURES, TABLES = "simulated", "images", "features", "tables"


class Figure(NamedTuple):
    """A figure.

    ``function`` is ``MODULE:FUNCTION`` in this folder. It gets ``tables/NAME.csv`` for each of
    ``tables``, and then each of ``settings`` as a keyword: ``show``, ``labels``, or the ``lines``
    of Figure 6 and the ``timed_lines`` of Figure 7. For a manuscript it also gets ``width``. The
    caption is plain text.
    """

    function: str
    tables: tuple[str, ...]
    caption: str
    settings: tuple[str, ...] = ()
    subject: str = SIMULATED
    is_in_report: bool = True
    is_in_manuscript: bool = False


FIGURES = {
    "fig6_auc": Figure(
        "auc:fig6_auc",
        ("auc", "auc_ceiling"),
        "Figure 6: AUC on the test split, for one class against the rest, as the training draw "
        "gains positives. All methods see the same draws. The appendix names no baseline, so we "
        "chose them. On the left, no fit has a penalty. The right panel has a scale of its own. "
        "Its dashed lines choose a penalty by cross-validation on the draw, the difference of the "
        "class means is the simplest score there is, and the dotted ceiling is a linear fit to the "
        "whole training split. Lines are moved sideways a little, so that none hides another. "
        "The small panels show the fits with no penalty for each class. Dash-dotted lines are your "
        "own methods, and the key show puts the lines that it names in one panel.",
        settings=("show", "lines"),
        subject=FEATURES,
        is_in_manuscript=True,
    ),
    "fig6_auc_classes": Figure(
        "auc:fig6_auc_classes",
        ("auc", "auc_ceiling"),
        "Figure 6's small panels: the test AUC of each class against the rest.",
        settings=("show", "lines"),
        subject=FEATURES,
        is_in_report=False,
        is_in_manuscript=True,
    ),
    "estimates": Figure(
        "simulations:estimates",
        ("estimates",),
        "The two estimates of the paper's title, for six pairs of normal distributions with n rows "
        "each. The negatives are N(0, 1). The estimates are made on the training rows, and close "
        "in on the dashed truth as n grows. A lower bound would stay below it, which the paper's "
        "value, in the middle, does not. The right column is beyond the paper: the library's bound "
        "from n held-out rows, which may exceed the truth in 5% of runs. The legends count the "
        "five pairs that differ.",
    ),
    "fig7_timing": Figure(
        "simulations:fig7_timing",
        ("timing",),
        "Figure 7: wall-clock time of one fit, on logarithmic axes. A slope of 1 means that time "
        "grows in proportion to the rows, and 2 with the number of pairs. The paper compares "
        "two-step with the naive pairwise form, and the verdict takes both slopes over the last "
        "decade that both finish. The other lines are ours: the squared loss in closed form, the "
        "squared hinge by sorting, scikit-learn's penalised logistic regression, and the soft fit. "
        "A cross marks a method that the time budget stopped.",
        settings=("timed_lines", "lines"),
        is_in_manuscript=True,
    ),
    "fig8_arctan_ratio": Figure(
        "simulations:fig8_arctan_ratio",
        ("arctan_ratio", "averaged_ratio"),
        "Figure 8: the angle from the paper's estimator, a Gaussian-kernel fit whose bandwidth "
        "and penalty are chosen by cross-validation. The mean should follow the dashed truth, "
        "atan exp 2x, inside a narrow band. The claim is judged between −2 and 2, since few draws "
        "fall beyond. Averaging the same candidates is our addition, and the verdict does not use "
        "it.",
        is_in_manuscript=True,
    ),
    "tv_bounds": Figure(
        "simulations:tv_bounds",
        ("tv_bounds",),
        "Total variation against arc length, both exact, for pairs of discrete distributions. "
        "Every point should lie between the solid sharp bounds, which lie between the paper's "
        "dashed ones. The two marked families sit on the sharp bounds, so no better bound exists.",
    ),
    "convergence": Figure(
        "simulations:convergence",
        ("convergence",),
        "The kernel fit as the sample grows, on two mixtures whose angle stays well inside its "
        "range. Left, the error should fall at least as steeply as the dashed line; this "
        "illustrates Theorem 1, which is stated in the Hilbert norm. Right, the constraints "
        "should stop binding, as Proposition 4 says.",
    ),
    "log_ratio": Figure(
        "simulations:log_ratio",
        ("log_ratio",),
        "The line fitted by equation (28), without a penalty, where the true log ratio is 2x. The "
        "runs should close in on slope 2 and intercept 0.",
    ),
    "roc_area": Figure(
        "simulations:roc_area",
        ("roc_area",),
        "Proposition 5's formula for the maximal AUC, evaluated at the true angle, beside the "
        "closed form. The points should lie on the curve, and their error below the criterion. "
        "With an estimated angle the same formula is neither exact nor a bound.",
    ),
    "coverage": Figure(
        "simulations:coverage",
        ("coverage",),
        "How often a certified 95% lower bound exceeded the truth, and how often the test "
        "rejected equal distributions, with 95% intervals. No interval should lie wholly to the "
        "right of the dashed line. Beyond the paper: this checks the certificate that rocarc "
        "gives on your own samples.",
        is_in_report=False,
    ),
    "study_differences": Figure(
        "auc:study_differences",
        ("study_differences",),
        "Figure 6's paired differences in test AUC, averaged over classes and sizes. Each dot is "
        "one seed, which retrains the head and draws other rows. A line spans one backbone's "
        "seeds.",
        settings=("labels",),
        subject=IMAGES,
        is_in_report=False,
    ),
}
# These two are drawn for each metric, which the function gets as a further keyword.
METRIC = Figure(
    "auc:metric",
    ("metrics",),
    "Figure 6's plot for a further metric, on the test split. The fits are those of Figure 6, "
    "so a tuned method was tuned by its AUC. With two classes, each is shown as the positive "
    "one, and no mean is taken. No verdict rests on this figure.",
    settings=("show", "lines"),
    subject=FEATURES,
    is_in_manuscript=True,
)
LEADERBOARD = Figure(
    "leaderboard:contrasts",
    ("leaderboard_differences",),
    "Each contrast on each data set, with its 95% interval. The method is ahead to the right of "
    "zero. A filled point's interval excludes zero.",
    settings=("labels",),
    subject=TABLES,
    is_in_report=False,
    is_in_manuscript=True,
)

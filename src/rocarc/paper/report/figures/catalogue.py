"""The figures, in the report's order. Each is a target under its name.

A declaration is plain data, which the Snakefile reads without importing Matplotlib.
"""

from typing import NamedTuple

# What a figure rests on, which is named under it.
SIMULATED, IMAGES, FEATURES, TABLES = "simulated", "images", "features", "tables"


class Figure(NamedTuple):
    """A figure.

    ``function`` is ``MODULE:FUNCTION`` in this folder. It gets ``tables/NAME.csv`` for each of
    ``tables``, and then each of the configuration's ``settings`` as a keyword. The caption is plain
    text.
    """

    function: str
    tables: tuple[str, ...]
    caption: str
    settings: tuple[str, ...] = ()
    subject: str = SIMULATED
    is_in_report: bool = True


FIGURES = {
    "fig6_auc": Figure(
        "auc:fig6_auc",
        ("auc", "auc_ceiling"),
        "Figure 6: AUC on the test split, for one class against the rest, as the training draw "
        "gains positives. All methods see the same draws. On the left are the paper's methods, "
        "which have no penalty. On the right are our additions: dashed lines choose a penalty by "
        "cross-validation on the draw, the difference of the class means is the simplest score "
        "there is, and the dotted ceiling is a linear fit to the whole training split. The "
        "distance between those last two is the room that the features leave. The small panels "
        "show the paper's methods for each class. Dash-dotted lines are your own methods, and the "
        "key show puts the lines that it names in one panel.",
        settings=("show", "labels"),
        subject=FEATURES,
    ),
    "fig7_timing": Figure(
        "simulations:fig7_timing",
        ("timing",),
        "Figure 7: wall-clock time of one fit, on logarithmic axes. A slope of 1 means that time "
        "grows in proportion to the rows, and 2 with the number of pairs. The paper compares "
        "two-step with the naive pairwise form, and the verdict takes both slopes over the last "
        "decade that both finish. The other lines show what a careful user would pick instead. A "
        "cross marks a method that the time budget stopped. The soft fit is beyond the paper.",
        settings=("labels",),
    ),
    "fig8_arctan_ratio": Figure(
        "simulations:fig8_arctan_ratio",
        ("arctan_ratio", "averaged_ratio"),
        "Figure 8: the angle from the paper's estimator, a Gaussian-kernel fit whose bandwidth "
        "and penalty are chosen by cross-validation. The mean should follow the dashed truth "
        "inside a narrow band. The claim is judged between −2 and 2, since few draws fall beyond. "
        "Our addition averages the same candidates, and the verdict does not use it.",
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
    ),
    "study_differences": Figure(
        "auc:study_differences",
        ("study_differences",),
        "Figure 6's paired differences in test AUC, averaged over classes and sizes. Each dot is "
        "one seed, which retrains the head and draws other rows. A line spans one backbone's "
        "seeds.",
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
    settings=("show", "labels"),
    subject=FEATURES,
)
LEADERBOARD = Figure(
    "leaderboard:contrasts",
    ("leaderboard_differences",),
    "Each contrast on each data set, with its 95% interval. The method is ahead to the right of "
    "zero. A filled point's interval excludes zero.",
    settings=("labels",),
    subject=TABLES,
    is_in_report=False,
)

"""What ``compare`` and ``compare_many`` return: a record that can show itself."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Self

import pandas as pd

from rocarc.comparison import gates, text
from rocarc.compatibility import moved_names
from rocarc.core.arrays import Floats
from rocarc.errors import AssumptionWarning, InputError
from rocarc.reporting.records import Record, Records, codes_of, to_jsonable, with_version
from rocarc.reporting.result import Gates, Limits, Result

if TYPE_CHECKING:
    from matplotlib.figure import Figure
else:
    __getattr__ = moved_names(__name__)


class _NotKeptError(InputError, AttributeError):
    """The scores were not kept. It is an absent attribute too, for tools that list them all."""


@dataclass(frozen=True)
class Comparison(Record, Result):
    """How well two samples can be told apart.

    No upper bound exists, so small values never show that the two distributions are equal.

    Attributes
    ----------
    arc_length, max_auc, tv : float
        Held-out estimates of the optimal ROC curve's length, in [√2, 2], of the area under it,
        in [½, 1], and of the total variation, in [0, 1]. They err low where the model does.
    arc_length_lower, max_auc_lower, tv_lower : float
        Lower confidence bounds, each valid on its own in finite samples.
    p_value : float
        For the hypothesis that the two distributions are equal.
    differs : bool
        Whether the test rejects that at the result's level.
    n_pos, n_neg, n_shared : int
        The rows given, and how many of them stand in both samples.
    model : str
        The built-in model that weighs most in the score, or the class name of the one given.
    model_auc : float
        That score's own held-out AUC. Unlike ``max_auc``, it can be below ½.
    confidence : float
        The level of the bounds.
    fpr, tpr : ndarray
        The held-out ROC curve.
    units_pos, units_neg : int
        The independent held-out rows, groups or blocks. They set the width of the bounds.
    comparisons : int
        How many comparisons the p-value and the bounds hold for jointly.
    findings : tuple of Finding
        Up to five certified differences, the most useful first.
    names : pair of str
        What the samples are called.
    seed : int or None
        The ``random_state``.
    notes, warnings : tuple of Diagnostic
        The doubts that were settled, and what may explain the result.
    columns : tuple
        A guide to the columns that carry the difference. Each has a ``name``, its AUC ``alone``,
        and the model's ``loss`` of AUC when it is shuffled.
    angles_pos, angles_neg : ndarray
        Under ``keep_scores``, each row's angle, out of fold. Its tangent estimates the first
        sample's density over the second's: π/2 is typical of the first alone, and 0 of the second.
    effective_size, auc_left : float or None
        Under ``keep_scores``, how many rows the weighted second sample is worth, and how well a
        new model still tells it from the first. These are estimates, with no guarantee.

    Examples
    --------
    >>> import numpy as np
    >>> from rocarc import compare
    >>> result = compare(*np.random.default_rng(0).normal([[0], [1]], 1, (2, 500)))
    >>> result.to_dict()["n_pos"], len(result.findings), result.to_html()[:15]
    (500, 1, '<!doctype html>')
    """

    @property
    def angles_pos(self) -> Floats:
        """The angle of each row of the first sample."""
        return self._kept().angles[0]

    @property
    def angles_neg(self) -> Floats:
        """The angle of each row of the second sample."""
        return self._kept().angles[1]

    def angle(self, rows: Any) -> Floats:
        """Return the angles of new rows, given as the samples were. Needs ``keep_scores``."""
        return self._kept().angle(rows)

    def importance_weights(self) -> Floats:
        """Return weights of mean 1 that make the second sample like the first, if kept."""
        for doubt in self.warnings:
            if getattr(doubt, "code", "") == "little-overlap":
                warnings.warn(doubt, AssumptionWarning, stacklevel=2)
        return self._kept().weights()

    def scores(self) -> pd.DataFrame:
        """Return each row's ``sample``, its ``position`` in its table, ``angle`` and ``weight``."""
        kept, frames = self._kept(), []
        for side, (name, weights) in enumerate((("first", 1.0), ("second", kept.weights()))):
            columns = {"position": kept.positions[side], "angle": kept.angles[side]}
            frames.append(pd.DataFrame({"sample": name, **columns, "weight": weights}))
        return pd.concat(frames, ignore_index=True)

    def _kept(self) -> Any:
        if self._scores is None:
            raise _NotKeptError("Angles and weights need compare(..., keep_scores=True).")
        return self._scores

    def to_dict(self) -> dict[str, Any]:
        """Return everything but the curve and the rows' scores, ready for JSON."""
        values = to_jsonable(self) | {"differs": self.differs} | codes_of(self.notes, self.warnings)
        return with_version(values, text.sentence(self))

    def plot(self) -> "Figure":
        """Draw the report's plots in one figure: each finding, the ROC curve and the angles."""
        from rocarc.comparison.plots import overview

        return overview(self)

    def gates(self, limits: Limits) -> Gates:
        """Check the AUC and the findings."""
        return gates.of_comparisons([self], limits)

    def reworded(self, reword: Callable[[Any], Any]) -> Self:
        """Return a copy with each note and warning reworded."""
        notes, doubts = tuple(map(reword, self.notes)), tuple(map(reword, self.warnings))
        return replace(self, notes=notes, warnings=doubts)

    def _page(self, *, notebook: bool, rows: bool) -> str:
        return page_with_plots("comparison/page.html", notebook=notebook, rows=rows, result=self)

    def __str__(self) -> str:
        return text.summary(self)


class Comparisons(Records, Result):
    """Each sample's comparison with one reference."""

    def to_dict(self) -> dict[str, Any]:
        """Return each result, ready for JSON. A sample that was not judged has only the reason."""
        reasons = {str(name): {"unjudged": str(why)} for name, why in self.unjudged.items()}
        return {str(name): result.to_dict() for name, result in self.items()} | reasons

    def plot(self) -> "Figure":
        """Draw each sample's AUC against the reference, in order."""
        from rocarc.comparison.plots import timeline

        return timeline(self)

    def gates(self, limits: Limits) -> Gates:
        """Check every sample. One that could not be judged passes no check."""
        return gates.of_comparisons([*self.values()], limits, len(self.unjudged))

    def reworded(self, reword: Callable[[Any], Any]) -> Self:
        """Return a copy with each note, warning and reason reworded."""
        copy = type(self)({name: result.reworded(reword) for name, result in self.items()})
        copy.unjudged = {name: reword(reason) for name, reason in self.unjudged.items()}
        return copy

    def _page(self, *, notebook: bool, rows: bool) -> str:
        return page_with_plots(
            "comparison/page_of_many.html", notebook=notebook, rows=rows, results=self
        )

    def __str__(self) -> str:
        return text.summary_of_many(self)


def page_with_plots(template: str, **values: Any) -> str:
    """Fill a template that shows a comparison's words and plots."""
    from rocarc.comparison import plots
    from rocarc.reporting.pages import page

    return page(template, text=text, plots=plots, **values)

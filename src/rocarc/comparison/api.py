"""The public ``compare``."""

import warnings
from collections.abc import Sequence
from numbers import Real
from typing import Any

from numpy.typing import ArrayLike

from rocarc.comparison.analysis import Plan, analyse
from rocarc.comparison.models import BUILT_IN
from rocarc.comparison.result import Comparison
from rocarc.comparison.samples import stack_samples
from rocarc.comparison.splitting import group_codes
from rocarc.errors import AssumptionWarning, InputError


def compare(
    x_pos: Any,
    x_neg: Any,
    *,
    confidence: float = 0.95,
    model: Any = "auto",
    random_state: int | None = 0,
    groups: str | Sequence[ArrayLike] | None = None,
    block: int | None = None,
) -> Comparison:
    """Estimate how well any classifier could tell two samples apart, with certified lower bounds.

    Half of each sample trains a score, and the other half measures it. The bounds and the
    p-value hold in finite samples for any model and any laws, provided that rows (or groups)
    are independent and identically distributed within each sample.

    Parameters
    ----------
    x_pos, x_neg : array-like of shape (rows,) or (rows, columns), or data frames
        At least 10 rows each, in any units. Data frames are matched by column name, and may
        hold text and dates. Missing values count as information.
    confidence : float, default=0.95
        The level of each lower bound.
    model : {"auto", "linear", "kernel", "boosting"} or classifier, default="auto"
        ``"auto"`` takes the simplest of the three unless another is clearly better on the
        training half. A scikit-learn classifier or pipeline is cloned, and sees the rows as given.
    random_state : int or None, default=0
        Draws the split. Trying several and keeping the best voids the bounds.
    groups : column name, or pair of array-likes, optional
        Each row's subject, in ``x_pos`` and in ``x_neg``. Equal labels mean the same subject.
        The quantities then describe a random row of a random subject.
    block : int, optional
        For rows in time order: group this many consecutive rows, more than the series remembers.

    Returns
    -------
    Comparison

    Warns
    -----
    AssumptionWarning
        On serially correlated rows, repeated rows, a held-out AUC significantly below ½, or a
        column that separates the samples alone.
    """
    if not isinstance(confidence, Real) or not 0 < confidence < 1:
        raise InputError(f"confidence must lie between 0 and 1, such as 0.95, not {confidence!r}.")
    if not (model in ("auto", *BUILT_IN) if isinstance(model, str) else hasattr(model, "fit")):
        raise InputError(
            f"model must be auto, {', '.join(BUILT_IN)} or a scikit-learn classifier, "
            f"not {model!r}."
        )
    if isinstance(groups, str):
        if not all(groups in getattr(sample, "columns", ()) for sample in (x_pos, x_neg)):
            raise InputError(f"groups names the column {groups!r}, which both samples must have.")
        labels = (x_pos[groups], x_neg[groups])
        x_pos, x_neg = (x[[name for name in x.columns if name != groups]] for x in (x_pos, x_neg))
        groups = labels
    samples = stack_samples(x_pos, x_neg)
    plan = Plan.make(samples, group_codes(samples.positive, groups, block), random_state)
    analysis = analyse(plan, model, confidence)
    for message in analysis.warnings:
        warnings.warn(message, AssumptionWarning, stacklevel=2)
    return analysis.result

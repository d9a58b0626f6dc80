"""What ``compare`` returns."""

from dataclasses import dataclass, field, fields
from typing import Any

from rocarc.core.arrays import Floats


@dataclass(frozen=True)
class Comparison:
    """How well two samples can be told apart.

    No upper bound exists, so small values never show that the two laws are equal.

    Attributes
    ----------
    arc_length, max_auc, tv : float
        Held-out estimates of the optimal ROC curve's length, in [√2, 2], of the area under it,
        in [½, 1], and of the total variation, in [0, 1]. They err low where the model does.
    arc_length_lower, max_auc_lower, tv_lower : float
        Lower confidence bounds, each valid on its own in finite samples.
    p_value : float
        For the hypothesis that the two laws are equal.
    n_pos, n_neg : int
        The rows given.
    model : str
        ``"linear"``, ``"kernel"``, ``"boosting"``, or the class name of the classifier given.
    confidence : float
        The level of the bounds.
    fpr, tpr : ndarray
        The held-out ROC curve.
    """

    arc_length: float
    max_auc: float
    tv: float
    arc_length_lower: float
    max_auc_lower: float
    tv_lower: float
    p_value: float
    n_pos: int
    n_neg: int
    model: str
    confidence: float
    fpr: Floats = field(repr=False, compare=False)
    tpr: Floats = field(repr=False, compare=False)

    def to_dict(self) -> dict[str, Any]:
        """Everything but the curve, ready for JSON."""
        return {item.name: getattr(self, item.name) for item in fields(self) if item.repr}

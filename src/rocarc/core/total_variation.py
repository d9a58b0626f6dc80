"""What the arc length says about total variation."""

from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from rocarc.errors import InputError

_ROUND_OFF = 1e-6


def tv_bounds(
    arc_length: ArrayLike, method: Literal["sharp", "paper"] = "sharp"
) -> tuple[Any, Any]:
    """Bound the total variation of two distributions, given their optimal ROC curve's length L.

    Parameters
    ----------
    arc_length : float or array-like
        In [√2, 2]. Values outside by round-off are clipped.
    method : {"sharp", "paper"}
        ``"sharp"``: (L - √2)/(2 - √2) ≤ TV ≤ √(L²/2 - 1), which cannot be improved.
        ``"paper"``: (4/π)·arcsin(L/2) - 1 ≤ TV ≤ L - 1, the paper's Proposition 2.

    Returns
    -------
    lower, upper : floats, or arrays shaped like ``arc_length``

    Examples
    --------
    >>> from rocarc import tv_bounds
    >>> print("%.3f to %.3f" % tv_bounds(1.75))
    0.573 to 0.729
    """
    length, shortest = np.asarray(arc_length, dtype=float), np.sqrt(2)
    outside = ~((length >= shortest - _ROUND_OFF) & (length <= 2 + _ROUND_OFF))
    if outside.any():
        raise InputError(f"An arc length lies in [√2, 2], but got {length[outside][0]}.")
    length = np.clip(length, shortest, 2)
    if method == "sharp":
        lower = (length - shortest) / (2 - shortest)
        upper = np.sqrt((length - shortest) * (length + shortest) / 2)
    elif method == "paper":
        lower, upper = 4 / np.pi * np.arcsin(length / 2) - 1, length - 1
    else:
        raise InputError(f"method must be 'sharp' or 'paper', not {method!r}.")
    lower, upper = np.clip(lower, 0, 1), np.clip(upper, 0, 1)
    return (float(lower), float(upper)) if length.ndim == 0 else (lower, upper)

"""Whether every synthetic column that the training table has was checked.

``left_out`` lists, for the synthetic, the training and the held-out table, the columns that another
of them lacks.
"""

from collections.abc import Iterable, Sequence

from rocarc.diagnostics import Diagnostic, gaps, refusal
from rocarc.phrases import listed, with_article


def check_holdout(left_out: Sequence[Sequence[str]], holdout_name: str) -> None:
    """Refuse a column that could hold training values, and has no held-out ones to show chance."""
    of_synthetic, of_training, _ = left_out
    if unchecked := [name for name in of_synthetic if name in of_training]:
        cause = (
            f"The synthetic and the training table have {listed(unchecked)}, which cannot be "
            f"checked, since {with_article(holdout_name)} does not."
        )
        raise refusal(cause, "Hold out whole rows, or leave it unchecked with ignore=[COLUMN].")


def copy_gaps(
    warnings: Iterable[Diagnostic], left_out: Sequence[Sequence[str]]
) -> tuple[Diagnostic, ...]:
    """Return the warnings on what we left out or misread, and in which a copy could hide.

    A column that the generator dropped gives nothing away, and nor does one that it added. But if
    it did both, the one may be the other under a new name.
    """
    of_synthetic, of_training, _ = left_out
    may_be_renamed = bool(of_synthetic and of_training)
    return tuple(gap for gap in gaps(warnings) if gap.code != "extra-column" or may_be_renamed)

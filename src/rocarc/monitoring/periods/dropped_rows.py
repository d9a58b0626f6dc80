"""Rows that fall in no period. The newest must not pass if many of its own are among them."""

import numpy as np

from rocarc.core.arrays import Bools
from rocarc.diagnostics import Diagnostic
from rocarc.errors import InputError
from rocarc.reading.api import Cells, Parts

# So large a share of a period's rows is many, unless they are only a handful.
_MANY, _HANDFUL = 0.05, 3
# The newest rows may be dropped so many times as often as the older ones.
_MARGIN = 2
# A period is short of rows if it has less than this share of the usual number.
_SHORT = 0.9


def check_dropped_rows(cells: Cells, parts: Parts, is_dropped: Bools, is_new: Bools) -> None:
    """Refuse a table in which many of the dropped rows may be new.

    ``is_new`` marks the rows of the newest period that has any, and those after it.
    """
    if not is_dropped.any() or not parts.sizes.any():
        return
    is_real = np.ones(len(is_dropped), bool)
    if cells.table.multiplicity is None:
        # A spreadsheet's padding holds nothing that could be lost.
        is_real[is_dropped] = ~cells.table.are_empty(np.flatnonzero(is_dropped))
    sizes = parts.sizes[parts.sizes > 0]
    usual_size = np.median(sizes)
    may_be_new = is_dropped & is_real
    if cells.table.multiplicity is None and _stand_together(is_new[~is_dropped]):
        # A sort puts empty cells first, so those rows may be what the newest period lacks.
        is_first_new = bool(sizes[-1] < _SHORT * usual_size)
        may_be_new &= _has_a_new_neighbour(is_new, is_dropped, is_first_new)

    n_suspects = int(cells.multiplicity[may_be_new].sum())
    n_old = max(1, int(np.count_nonzero(~is_new & ~is_dropped)))
    expected = (
        np.count_nonzero(is_dropped & is_real & ~may_be_new) / n_old * np.count_nonzero(is_new)
    )
    if n_suspects > _MARGIN * expected + max(_HANDFUL, _MANY * usual_size):
        cause = (
            f'{n_suspects:,} rows may be among the newest, and their "{cells.name}" is '
            f"empty, unreadable, in the future or long past, such as row "
            f"{cells.table.rows[may_be_new][0]} of {cells.table.title}."
        )
        remedy = (
            "Mend them, or name their zone with zone=NAME if the clock is off by some hours. "
            "If they belong to no period, say so with as_written=[COLUMN]."
        )
        raise InputError(Diagnostic("dropped-rows", cause, remedy, cells.name))


def _stand_together(is_new: Bools) -> bool:
    """Say whether the rows' order shows which are new. In random order, hardly two would touch."""
    n_touching = np.count_nonzero(is_new[1:] & is_new[:-1])
    return bool(2 * n_touching >= np.count_nonzero(is_new) > 0)


def _has_a_new_neighbour(is_new: Bools, is_dropped: Bools, is_first_new: bool) -> Bools:
    """Say of each dropped row whether a kept row next to it is new. New rows join at the end."""
    kept_is_new = np.concatenate([[is_first_new], is_new[~is_dropped], [True]])
    n_kept_before = np.cumsum(~is_dropped)
    return kept_is_new[n_kept_before] | kept_is_new[n_kept_before + 1]

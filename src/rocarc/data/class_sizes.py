"""Whether a data set's classes can supply Figure 6's draws."""

from collections.abc import Mapping

from rocarc.errors import InputError


def check_class_sizes(counts: Mapping[str, int], n_pos: int, n_neg: int) -> None:
    """Raise if some class cannot supply the positives, or the rest the negatives."""
    for name, count in counts.items():
        if count < n_pos:
            raise InputError(
                f"Class {name!r} has {count} training images, but n_pos asks for {n_pos}."
            )
    for name, count in counts.items():
        if (rest := sum(counts.values()) - count) < n_neg:
            raise InputError(
                f"The classes other than {name!r} have {rest} training images, "
                f"but n_neg asks for {n_neg}."
            )

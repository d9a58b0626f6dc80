"""Check the class sizes against the draws."""

from pathlib import Path

from rocarc.errors import InputError
from rocarc.steps.files import read_json


def main(summary: Path, *, n_pos: list[int], n_neg: int) -> None:
    """Raise if some class cannot supply its positives, or the rest its negatives."""
    counts = read_json(summary)["train"]
    for name, count in counts.items():
        if count < max(n_pos):
            raise InputError(
                f"Class {name!r} has {count} training images, but n_pos asks for {max(n_pos)}."
            )
    for name, count in counts.items():
        if (rest := sum(counts.values()) - count) < n_neg:
            raise InputError(
                f"The classes other than {name!r} have {rest} training images, "
                f"but n_neg asks for {n_neg}."
            )

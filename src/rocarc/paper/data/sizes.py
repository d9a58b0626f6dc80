"""The backbones' titles, and whether a data set can supply the draws."""

from collections.abc import Mapping

from rocarc.errors import InputError

TITLES = {"resnet18": "ResNet-18", "resnet50": "ResNet-50", "paper": "103-layer ResNet"}
PUBLISHED_WEIGHTS = "our rebuild of the paper's, published weights"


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

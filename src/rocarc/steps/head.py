"""Train the head."""

from pathlib import Path

from rocarc.data.feature_set import FeatureSet
from rocarc.steps.files import Output, write_json
from rocarc.vision.head import train_head


def main(pooled: Path, features: Output, summary: Output, *, head_epochs: int, seed: int) -> None:
    """Write the 50-dimensional features, and the head's accuracy on the test split."""
    clipped, accuracy = train_head(FeatureSet.load(pooled), head_epochs, seed)
    clipped.save(features)
    write_json(summary, {"test_accuracy": accuracy})
    print(f"The head's test accuracy is {accuracy:.1%}.")

"""The trained head that turns pooled features into 50 columns in [0, 1]."""

from dataclasses import replace
from pathlib import Path

import torch
from torch import nn

from rocarc.paper.data.labelled import FeatureSet
from rocarc.paper.records import Output, write_json
from rocarc.vision.hardware import torch_threads

_WIDTH = 50
_BATCH = 128
_LEARNING_RATE = 2e-3


def train_head(pooled: FeatureSet, epochs: int, seed: int) -> tuple[FeatureSet, float]:
    """Return the clipped features, and the test accuracy of the classifier that trained them.

    This takes seconds on one CPU thread. So it asks for no GPU, and every machine trains alike.
    """
    train, labels, test = map(torch.from_numpy, (pooled.train, pooled.train_labels, pooled.test))
    with torch_threads(1):
        torch.manual_seed(seed)
        train, test, predicted = fit_and_apply(
            train, labels, test, n_classes=len(pooled.classes), epochs=epochs
        )
    accuracy = float((predicted.numpy() == pooled.test_labels).mean())
    return replace(pooled, train=train.numpy(), test=test.numpy()), accuracy


def fit_and_apply(
    train: torch.Tensor, labels: torch.Tensor, test: torch.Tensor, *, n_classes: int, epochs: int
) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    """Train a head on the tensors' device. Return both splits' features, and the test's classes."""
    # An affine map before a linear layer changes the conditioning, and not the model.
    mean = train.mean(0)
    spread = train.std(0).square().mean().sqrt().clamp(min=1e-12)
    train = (train - mean).div_(spread)
    test = (test - mean).div_(spread)

    head = nn.Sequential(nn.Linear(train.shape[1], _WIDTH), nn.Hardtanh(0, 1))
    classifier = nn.Linear(_WIDTH, n_classes)
    model = nn.Sequential(head, classifier).to(train.device)
    optimiser = torch.optim.Adam(model.parameters(), _LEARNING_RATE)
    for _ in range(epochs):
        for batch in torch.randperm(len(train)).split(_BATCH):
            optimiser.zero_grad()
            nn.functional.cross_entropy(model(train[batch]), labels[batch]).backward()
            optimiser.step()
    with torch.no_grad():
        return head(train), head(test), model(test).argmax(1)


def write_features(
    pooled: Path, data: Output, summary: Output, *, head_epochs: int, seed: int
) -> None:
    """Write the 50-dimensional features, and the head's accuracy on the test split."""
    clipped, accuracy = train_head(FeatureSet.load(pooled), head_epochs, seed)
    clipped.save(data)
    write_json(summary, {"test_accuracy": accuracy})
    print(f"The head's test accuracy is {accuracy:.1%}.")

"""The versions of the steps that are too costly to repeat whenever their code is edited.

Raise a version when the same settings would give another output, and only then: every user's
results folder repeats that step, and all that follows it. ``tests/paper/test_versions.py`` pins
each step's output, and so fails when a version is due.
"""

VERSIONS = {
    "images": "2",
    "pretrained_weights": "1",
    "given_features": "1",
    # The names of users' checkpoints are derived from this text.
    "train_backbone": "328c8b28cddbd65a",
    "backbone": "1",
    "head": "1",
}

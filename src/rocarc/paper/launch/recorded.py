"""What a provenance records of the settings: those that played a part, and no secret."""

from pathlib import Path
from typing import Any

from rocarc.paper.launch.settings import BUILT_IN_DATA, PUBLISHED, Settings
from rocarc.paper.privacy import with_secrets_hidden

_OF_BENCHMARK = (
    *("name", "seed", "locked", "container", "n_pos", "n_neg", "folds", "alphas"),
    *("methods", "metrics", "contrasts", "show", "labels"),
)
_OF_PAPER = ("trials", "shards", "timing_sizes", "timing_repeats", "timing_budget", "max_runs")


def of_paper(settings: Settings) -> dict[str, Any]:
    """Return the configuration and the user's files of the paper's experiments.

    The device is left out. The backbone's summary names the one that really made the features.
    """
    keys = [*_OF_BENCHMARK, *_OF_PAPER, "runs", "head"]
    if settings.head != "none" and settings.features != PUBLISHED:
        keys.append("head_epochs")
    if settings.features:
        return _recorded(settings, [*keys, "features"], [settings.features])
    keys += ["data", "backbone", "weights", "image_size", "precision"]
    if settings.backbone == "paper" and not settings.weights:
        keys += ["backbone_recipe", "backbone_epochs", "training_threads"]
    return _recorded(settings, keys, [settings.data, settings.weights])


def of_leaderboard(settings: Settings) -> dict[str, Any]:
    """Return the configuration and the user's files of a leaderboard, apart from its tables."""
    return _recorded(settings, [*_OF_BENCHMARK, "datasets", "splits"], [])


def _recorded(settings: Settings, keys: list[str], files: list[str | None]) -> dict[str, Any]:
    environments = (entry.get("environment") for entry in settings.methods.values())
    named = {*files, settings.container, *environments} - {*BUILT_IN_DATA, PUBLISHED}
    configuration = {key: getattr(settings, key) for key in keys}
    configuration["methods"] = {
        name: with_secrets_hidden(entry) for name, entry in settings.methods.items()
    }
    return {
        "configuration": configuration,
        "files": sorted(file for file in named if file and Path(file).is_file()),
    }

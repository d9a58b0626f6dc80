"""Which backbone a run takes, and what in its results folder it must not overwrite."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from rocarc.errors import InputError
from rocarc.paper.datasets.sizes import PUBLISHED_WEIGHTS, TITLES, check_class_sizes
from rocarc.paper.preflight.settings import IMAGE_SIZE, PUBLISHED, PUBLISHED_IMAGE_SIZE
from rocarc.paper.records import read_json


def choose_backbone(work: Path, settings: Mapping[str, Any]) -> str:
    """Return the backbone, or ``published`` for ``paper`` with the published weights.

    ``auto`` takes those for CIFAR-10. Folders and configurations that were made for ResNet-18,
    when that was the default, keep it.
    """
    if settings["weights"] == PUBLISHED:
        return PUBLISHED
    if settings["backbone"] != "auto":
        return settings["backbone"]
    if settings["data"] != "cifar10" or settings["features"]:
        return "resnet18"
    if settings["weights"] or settings["image_size"]:
        return "resnet18"
    if (held := _backbone_in(work)) in (PUBLISHED, "resnet18"):
        return held
    return "resnet18" if settings["backbones"] else PUBLISHED


def with_backbone(settings: Mapping[str, Any], choice: str) -> dict[str, Any]:
    """Return the settings with what ``choose_backbone`` gave, and with an image size."""
    if choice != PUBLISHED:
        return {**settings, "backbone": choice, "image_size": settings["image_size"] or IMAGE_SIZE}
    # The other backbones of a study keep their own size.
    has_others = bool(set(settings["backbones"] or ()) - {"paper"})
    size = settings["image_size"] or IMAGE_SIZE if has_others else PUBLISHED_IMAGE_SIZE
    return {**settings, "backbone": "paper", "weights": PUBLISHED, "image_size": size}


def check_data(work: Path, settings: Mapping[str, Any], stamp: str) -> None:
    """Refuse another data set's folder, and draws that its known classes cannot supply."""
    summary = work / "images.json"
    if not summary.exists():
        return
    recorded = read_json(summary)
    data = settings["features"] or settings["data"]
    if Path(recorded["data"]).resolve() != Path(data).resolve():
        raise InputError(
            f"results/{settings['name']} holds results for {recorded['data']}, not {data}. Choose "
            f"another folder with --config name=NAME, or delete {summary} to overwrite this one."
        )
    # If the files have changed, the step that reads them again makes this check.
    if recorded["stamp"] == stamp:
        check_class_sizes(recorded["train"], max(settings["n_pos"]), settings["n_neg"])


def check_backbone(work: Path, settings: Mapping[str, Any], choice: str) -> None:
    """Refuse to overwrite the results of another backbone."""
    summary = work / "backbone.json"
    if not summary.exists() or settings["features"] or _backbone_in(work) == choice:
        return
    wanted = "paper with the published weights" if choice == PUBLISHED else choice
    raise InputError(
        f"results/{settings['name']} holds results for {read_json(summary)['title']}, not "
        f"{wanted}. Keep both with --config name=NAME, or overwrite them with "
        f"--config name={settings['name']}."
    )


def _backbone_in(work: Path) -> str | None:
    """Return the backbone that made a folder. Format 1 knows it by its title."""
    summary = work / "backbone.json"
    if not summary.exists():
        # A run that stopped before its features were written has its weights already.
        return next(
            (n for n in (PUBLISHED, "resnet18") if (work / f"{n}.safetensors").exists()), None
        )
    network, _, origin = read_json(summary)["title"].partition(" (")
    if origin.startswith(PUBLISHED_WEIGHTS):
        return PUBLISHED
    return next((name for name, title in TITLES.items() if title == network), network)

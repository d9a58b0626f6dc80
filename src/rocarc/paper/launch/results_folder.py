"""Which backbone a run takes, and what in its results folder it must not overwrite."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from rocarc.errors import InputError
from rocarc.paper.data.sizes import PUBLISHED_WEIGHTS, TITLES, check_class_sizes
from rocarc.paper.launch.settings import IMAGE_SIZE, PUBLISHED, PUBLISHED_IMAGE_SIZE, Settings
from rocarc.paper.records import read_json

_LEADERBOARD = ("leaderboard.html", "tables/leaderboard.csv")


def choose_backbone(work: Path, settings: Settings) -> str:
    """Return the backbone, or ``published`` for ``paper`` with the published weights.

    ``auto`` takes those for CIFAR-10. Folders and configurations that were made for ResNet-18,
    when that was the default, keep it.
    """
    if settings.weights == PUBLISHED:
        return PUBLISHED
    if settings.backbone != "auto":
        return settings.backbone
    if settings.data != "cifar10" or settings.features:
        return "resnet18"
    if settings.weights or settings.image_size:
        return "resnet18"
    if (held := _backbone_in(work)) in (PUBLISHED, "resnet18"):
        return held
    return "resnet18" if settings.backbones else PUBLISHED


def with_backbone(settings: Settings, choice: str) -> Settings:
    """Return the settings with what ``choose_backbone`` gave, and with an image size."""
    if choice != PUBLISHED:
        return replace(settings, backbone=choice, image_size=settings.image_size or IMAGE_SIZE)
    # The other backbones of a study keep their own size.
    has_others = bool(set(settings.backbones or ()) - {"paper"})
    size = settings.image_size or IMAGE_SIZE if has_others else PUBLISHED_IMAGE_SIZE
    return replace(settings, backbone="paper", weights=PUBLISHED, image_size=size)


def check_data(work: Path, settings: Settings, stamp: str) -> None:
    """Refuse another data set's folder, and draws that its known classes cannot supply."""
    summary = work / "images.json"
    if not summary.exists():
        return
    recorded = read_json(summary)
    data = settings.features or settings.data
    if _resolved(recorded["data"]) != _resolved(data):
        raise InputError(
            f"{work.parent} holds results for {recorded['data']}, not {data}. Choose "
            f"another folder with --config name=NAME, or delete {summary} to overwrite this one."
        )
    # If the files have changed, the step that reads them again makes this check.
    if recorded["stamp"] == stamp:
        check_class_sizes(recorded["train"], settings.most_positives, settings.n_neg)


def was_split_by_another_seed(work: Path, settings: Settings) -> bool:
    """Say whether we split the folder's images, and with a seed that is not this run's."""
    summary = work / "images.json"
    return summary.exists() and read_json(summary).get("split_seed") not in (None, settings.seed)


def check_backbone(work: Path, settings: Settings, choice: str) -> None:
    """Refuse to overwrite the results of another backbone."""
    held = _backbone_summary(work)
    if not held or settings.features or _backbone_in(work) == choice:
        return
    wanted = "paper with the published weights" if choice == PUBLISHED else choice
    raise InputError(
        f"{work.parent} holds results for {held['title']}, not {wanted}. "
        + _keep_or_overwrite(settings)
    )


def check_tables(folder: Path, work: Path, settings: Settings) -> None:
    """Refuse to replace a leaderboard by one that shares no table with it."""
    if not settings.datasets or not any(Path(folder, name).exists() for name in _LEADERBOARD):
        return
    overview = work / "leaderboard/overview.json"
    held = read_json(overview)["datasets"] if overview.exists() else _provenance(folder, "datasets")
    # After a run that failed, only the tables' own summaries may be left.
    held = held or list(map(read_json, work.glob("leaderboard/*/summary.json")))
    wanted = (entry.get("table") or entry["features"] for entry in settings.datasets.values())
    if held and not {_resolved(table["source"]) for table in held} & set(map(_resolved, wanted)):
        raise InputError(
            f"{folder} holds a leaderboard of other tables, such as {held[0]['source']}. "
            + _keep_or_overwrite(settings)
        )


def _keep_or_overwrite(settings: Settings) -> str:
    return f"Keep both with --config name=NAME, or overwrite it with --config name={settings.name}."


def _resolved(path: str) -> Path:
    return Path(path).expanduser().resolve()


def _provenance(folder: Path, section: str) -> Any:
    """Return a section of the public record, which is left when a user has deleted ``work/``."""
    records = map(read_json, sorted(folder.glob("*provenance.json")))
    return next((record[section] for record in records if section in record), None)


def _backbone_summary(work: Path) -> Any:
    summary = work / "backbone.json"
    return read_json(summary) if summary.exists() else _provenance(work.parent, "backbone")


def _backbone_in(work: Path) -> str | None:
    """Return the backbone that made a folder."""
    recorded = _backbone_summary(work)
    if not recorded:
        # A run that stopped before its features were written has its weights already.
        return next(
            (n for n in (PUBLISHED, "resnet18") if (work / f"{n}.safetensors").exists()), None
        )
    if "name" in recorded:
        return PUBLISHED if recorded["has_published_weights"] else recorded["name"]
    # Version 0.1 stored only a title.
    network, _, origin = recorded["title"].partition(" (")
    if origin.startswith(PUBLISHED_WEIGHTS):
        return PUBLISHED
    return next((name for name, title in TITLES.items() if title == network), network)

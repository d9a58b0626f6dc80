"""From Snakemake's raw configuration to checked settings."""

import contextlib
import difflib
import math
import os
import platform
import re
import sys
import unicodedata
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml
from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

from rocarc.errors import InputError
from rocarc.paper.launch.comparisons import (
    WORDS,
    check_exists,
    checked_comparisons,
    literal,
    metric_functions,
)
from rocarc.paper.launch.presentation import checked_presentation
from rocarc.paper.privacy import without_secrets

BUILT_IN_DATA = ("cifar10", "digits")
PUBLISHED = "published"
# The side at which the published weights were trained, and the default for any others.
PUBLISHED_IMAGE_SIZE, IMAGE_SIZE = 32, 128
# The tables that the rule `rdataset` fetches.
FETCHED = re.compile(r"resources/rdatasets/[\w.]+/[\w.-]+\.csv")
_NAME = re.compile(r"\w[\w .+-]*")


@dataclass(frozen=True)
class Settings:
    """The keys that ``config/README.md`` explains. ``is_named`` says whether ``name`` was given."""

    data: str
    name: str
    is_named: bool
    seed: int
    locked: bool
    container: str | None
    backbone: str
    weights: str | None
    features: str | None
    image_size: int | None
    device: str
    precision: str
    head: str
    head_epochs: int
    backbone_recipe: str
    backbone_epochs: int
    training_threads: int
    n_pos: list[int | str]
    n_neg: int
    trials: int
    folds: int
    alphas: list[float]
    shards: int
    methods: dict[str, dict[str, Any]]
    metrics: list[str]
    contrasts: list[list[str]]
    show: list[str] | None
    labels: dict[str, str]
    figures: dict[str, Any]
    seeds: list[int]
    backbones: list[str] | None
    datasets: dict[str, dict[str, Any]]
    splits: int
    timing_sizes: list[int]
    timing_repeats: int
    timing_budget: float
    max_runs: int | None
    runs: dict[str, int]
    cache: str | None
    download_timeout: float
    sources: list[dict[str, dict[str, str]]]

    @property
    def sizes(self) -> list[int]:
        """Return the numbers in ``n_pos``. Figure 6 has no use for ``whole``."""
        return [size for size in self.n_pos if isinstance(size, int)]

    @property
    def most_positives(self) -> int:
        """Return the largest of Figure 6's draws."""
        return max(self.sizes, default=0)

    @property
    def main_backbone(self) -> str:
        """Return what a study calls the source of the main run's features."""
        return "features" if self.features else self.backbone

    @property
    def study_backbones(self) -> list[str]:
        """Return the backbones of a study."""
        return self.backbones or [self.main_backbone]

    @property
    def is_for_leaderboard(self) -> bool:
        """Say whether the configuration names tables, and no images or features."""
        return bool(self.datasets) and (self.features or self.data) == "cifar10"

    @property
    def metric_functions(self) -> dict[str, str]:
        """Map each further metric's name to the address of its function."""
        return metric_functions(self.metrics)

    @property
    def checksums(self) -> list[str]:
        """Return the hashes of the files that may be downloaded. An address changes no image."""
        sources = self.sources if self.data == "cifar10" else []
        return sorted({file["sha256"] for source in sources for file in source.values()})

    @property
    def user_paths(self) -> list[str]:
        """Return the files and folders of the user's that the settings name."""
        paths = [self.data, self.features, self.weights]
        addresses = [*self.metrics, *(entry["class"] for entry in self.methods.values())]
        paths += [str(Path(address.rpartition(":")[0]).parent) for address in addresses]
        for entry in self.datasets.values():
            paths += [entry.get(key) for key in ("table", "test", "features")]
        return [path for path in paths if path]


def load_settings(given: Mapping[str, Any], root: Path) -> Settings:
    """Give values their schema's types, check them, and fill in the defaults and the run's name."""
    # As a module with a `config`, the Snakefile's `configfile` is skipped.
    config = yaml.safe_load((root / "config/config.yaml").read_bytes()) | dict(given)
    # Snakemake reads this key itself.
    config.pop("pathvars", None)
    if isinstance(config["name"], float):
        raise InputError(
            f"Configuration key name: it arrived as the number {config['name']}, which may not be "
            "what you wrote. Start it with a letter, or quote it in a configuration file."
        )
    schema = yaml.safe_load((root / "workflow/schemas/config.schema.yaml").read_bytes())
    properties = schema["properties"]
    for key in config.keys() - properties.keys():
        close = difflib.get_close_matches(str(key).lower(), properties, 1)
        guess = f" Did you mean {close[0]!r}?" if close else ""
        raise InputError(f"Unknown configuration key {key!r}.{guess} See config/README.md.")
    settings = {key: _coerce(value, properties[key]) for key, value in config.items()}
    if error := best_match(Draft202012Validator(schema).iter_errors(settings)):
        advice = f" It takes {error.schema['title']}." if "title" in error.schema else ""
        cause = without_secrets(error.message)
        raise InputError(f"Configuration key {error.json_path[2:]}: {cause}.{advice}")

    for key in ("data", "weights", "features", "cache", "container"):
        settings[key] = settings[key] and os.path.expanduser(settings[key])  # noqa: PTH111
    if settings["data"] not in BUILT_IN_DATA:
        check_exists("data", settings["data"], f" Give a path, {' or '.join(BUILT_IN_DATA)}.")
    if settings["weights"]:
        _check_weights(settings["weights"], settings["backbone"])
    if settings["features"]:
        _check_features("features", settings["features"])
    if settings["features"] and settings["backbones"]:
        raise InputError("A study takes either backbones or one file of features, not both.")
    if settings["container"]:
        settings |= _in_container(settings)
    if settings["locked"] and (sys.platform, platform.machine()) != ("linux", "x86_64"):
        raise InputError("Configuration key locked: the locked builds are for Linux on x86-64.")
    settings |= checked_comparisons(settings)
    settings |= checked_presentation(settings)
    datasets = settings["datasets"] or {}
    settings["datasets"] = {str(n): _checked_dataset(str(n), d) for n, d in datasets.items()}
    if datasets and "auc" in metric_functions(settings["metrics"]):
        raise InputError("Configuration key metrics: the leaderboard's own AUC is called 'auc'.")
    sizes = [size for size in settings["n_pos"] if size != "whole"]
    if "whole" in settings["n_pos"] and not datasets:
        raise InputError("Configuration key n_pos: whole is for the leaderboard, with datasets.")
    if (fewest := min([*sizes, settings["n_neg"]])) < settings["folds"]:
        raise InputError(f"A draw of {fewest} rows is too small for {settings['folds']} folds.")

    is_named = bool(settings["name"])
    settings["name"] = unicodedata.normalize("NFC", settings["name"] or _default_name(settings))
    if not _NAME.fullmatch(settings["name"]):
        raise InputError(
            f"Configuration key name: {settings['name']!r} must start with a letter or digit, "
            "and hold only those, spaces and . + - _"
        )
    return Settings(is_named=is_named, **settings)


def _check_weights(weights: str, backbone: str) -> None:
    if weights != PUBLISHED:
        check_exists("weights", weights, f" Give a path, or {PUBLISHED}.")
    elif backbone not in ("auto", "paper"):
        raise InputError(
            f"Configuration key weights: the published weights are for backbone paper, not "
            f"{backbone}. For a file of that name, write ./{PUBLISHED}."
        )


def _check_features(key: str, features: str) -> None:
    if features == PUBLISHED:
        return
    check_exists(key, features, f" Give a path, or {PUBLISHED}.")
    if not zipfile.is_zipfile(features) or features.lower().endswith((".xlsx", ".ods")):
        raise InputError(
            f"Configuration key {key}: {features} is not a whole .npz file of features. "
            "A table goes under the key datasets, as {NAME: {table: FILE, label: COLUMN}}."
        )


def _checked_dataset(name: str, entry: Mapping[str, Any]) -> dict[str, Any]:
    """Return a data set's entry with its file checked, and with its columns' names as text."""
    if not name.strip() or not name.isprintable():
        raise InputError(f"Configuration key datasets: the name {name!r} is blank or unprintable.")
    key = f"datasets.{name}"
    if "features" in entry:
        features = os.path.expanduser(entry["features"])  # noqa: PTH111
        _check_features(key, features)
        return {**entry, "features": features}
    table = os.path.expanduser(entry["table"])  # noqa: PTH111
    if not FETCHED.fullmatch(table):
        check_exists(key, table)
    ignore = entry.get("ignore", [])
    ignored = [ignore] if isinstance(ignore, str) else list(map(str, ignore))
    checked = {**entry, "table": table, "label": str(entry["label"]), "ignore": ignored}
    if "test" in entry:
        checked["test"] = os.path.expanduser(entry["test"])  # noqa: PTH111
        check_exists(key, checked["test"])
    if "group" in entry:
        checked["group"] = entry["group"] not in (False, "false", "False") and str(entry["group"])
    # With --config, these arrive as text.
    for option in entry.get("reading", {}).keys() & {
        "header_row",
        "no_header",
        "first_year",
        "subsample",
    }:
        checked["reading"] = checked["reading"] | {option: literal(entry["reading"][option])}
    return checked


def _in_container(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Return what the image implies: it holds the locked environments, and none for a GPU."""
    check_exists("container", settings["container"], " The target container_image builds one.")
    if settings["device"] not in ("auto", "cpu"):
        raise InputError(
            f"Configuration key container: the image has no environment for {settings['device']}. "
            "Use device=cpu, or leave the image out."
        )
    return {"locked": True, "device": "cpu"}


def _coerce(value: Any, schema: Mapping[str, Any]) -> Any:
    """Give a value its schema's type.

    YAML reads 1e-3 as text. ``--config`` does so inside lists, and reads name=2024 as a number.
    """
    types = schema.get("type", ())
    if isinstance(value, str):
        value = value.strip()
        if "null" in types and value in ("", "null", "None"):
            return None
    if "boolean" in types and isinstance(value, str):
        return WORDS.get(value, value)
    if "array" in types and value is not None:
        items = value.split(",") if isinstance(value, str) else value
        return [
            _coerce(v, schema["items"]) for v in (items if isinstance(items, list) else [items])
        ]
    if isinstance(value, dict) and schema.get("x-coerce"):
        known, other = schema.get("properties", {}), schema.get("additionalProperties") or {}
        return {str(key): _coerce(item, known.get(key, other)) for key, item in value.items()}
    if value is None or isinstance(value, bool | list | dict):
        return value
    if "integer" in types or "number" in types:
        with contextlib.suppress(ValueError, TypeError):
            number = float(value)
            if not math.isfinite(number):
                return str(value)
            return int(number) if number.is_integer() else number
    return str(value) if "string" in types else value


def _default_name(settings: Mapping[str, Any]) -> str:
    data = settings["features"] or settings["data"]
    if settings["datasets"] and data == "cifar10":
        return "leaderboard"
    stem = re.sub(r"\.(tar(\.\w+)?|tgz|npz)$", "", Path(data).absolute().name)
    return re.sub(r"[^\w.+-]+", "_", stem).lstrip(".+-") or "data"

"""Keep the costly outputs of a results folder that an earlier release wrote.

Snakemake stores the command and the parameters with which each file was made, under
``.snakemake/metadata``, and reruns a job when they differ. Releases up to 8f3cc44 stored a hash of
the source code there, where a step's version now stands. This module rewrites those records in
today's terms. Their settings are kept, so a changed setting still reruns the job.
"""

import ast
import json
import re
from base64 import urlsafe_b64encode
from pathlib import Path
from typing import Any

from rocarc.paper.preflight.jobs import DOWNLOAD_KEYS, as_json, checksums_of, version_label

_METADATA = Path(".snakemake/metadata")
# Snakemake cuts a record's name into parts of this length on the usual file systems.
_LONGEST_PART = 254
_COSTLY_OUTPUTS = (
    "images.*",
    "**/*.safetensors",
    "**/pooled.npz",
    "**/backbone.json",
    "**/features.npz",
    "**/head.json",
    "environments/download/images.json",
)
_RELEASED_COMMAND = re.compile(r"(?:python -m rocarc\.steps|\{params\.run\}) (\S+)")
# What those commands called, in the first release and in the next two.
_STEPS = {
    "images": "images",
    "datasets.obtain:write_images": "images",
    "weights": "pretrained_weights",
    "{params.module}:write_weights": "pretrained_weights",
    "datasets.given_features:write_given": "given_features",
    "train_backbone": "train_backbone",
    "features.training:write_weights": "train_backbone",
    "backbone": "backbone",
    "features.backbone:write_pooled": "backbone",
    "head": "head",
    "features.head:write_features": "head",
}
_RELEASED_VERSIONS = dict.fromkeys(_STEPS.values(), "1") | {"train_backbone": "328c8b28cddbd65a"}
# The released hashes of envs/locked/download.yaml and envs/locked/features-cpu.yaml.
_LOCKED_ENVIRONMENTS = {"938e12f4db275d91", "f1fb81985ea8a249"}


def migrate_records(work: Path) -> None:
    """Rewrite the released records of the costly files under a results folder's ``work``."""
    for pattern in _COSTLY_OUTPUTS:
        for output in work.glob(pattern):
            _migrate(_record_of(output), work)


def _record_of(output: Path) -> Path:
    name = urlsafe_b64encode(str(output).encode()).decode()
    *folders, last = (name[at : at + _LONGEST_PART] for at in range(0, len(name), _LONGEST_PART))
    return _METADATA.joinpath(*(f"@{folder}" for folder in folders), last)


def _migrate(path: Path, work: Path) -> None:
    try:
        record = json.loads(path.read_bytes())
    except (FileNotFoundError, json.JSONDecodeError):
        # Snakemake, too, goes by the files' times alone where a record is missing or cut short.
        return
    command = _RELEASED_COMMAND.match(record.get("code") or "")
    if not command or command[1] not in _STEPS:
        return
    parameters = _todays_parameters(_STEPS[command[1]], record, work)
    # Without a stored command, Snakemake compares none.
    record |= {"code": None, "params": sorted(map(repr, parameters))}
    path.write_text(json.dumps(record))


def _todays_parameters(step: str, record: dict[str, Any], work: Path) -> list[Any]:
    """Return the tracked parameters that today's rule has for the settings in a released record."""
    released = [ast.literal_eval(parameter) for parameter in record["params"]]
    if step == "pretrained_weights":
        return [version_label(_RELEASED_VERSIONS[step], is_locked=False)]
    is_locked = any(
        isinstance(hashes, list) and hashes[-1] in _LOCKED_ENVIRONMENTS for hashes in released
    )
    version = version_label(_RELEASED_VERSIONS[step], is_locked=is_locked)
    (settings,) = (json.loads(text) for text in released if str(text).startswith("{"))
    if step == "images":
        checksums = checksums_of(settings)
        kept = {key: value for key, value in settings.items() if key not in DOWNLOAD_KEYS}
        return [version, as_json(kept), checksums]
    if step == "train_backbone":
        settings.setdefault("backbone_recipe", "standard")
    if step == "backbone":
        our_weights = str(work / f"{settings['backbone']}.safetensors")
        settings.setdefault("own_weights", our_weights not in record["input"])
    return [version, as_json(settings)]

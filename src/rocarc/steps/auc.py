"""Fit one family of methods to one shard of Figure 6's draws."""

from importlib import import_module
from pathlib import Path
from typing import Any

from rocarc.data.feature_set import FeatureSet
from rocarc.experiments.auc import Protocol, score_shard
from rocarc.steps.files import Output
from rocarc.steps.tables import write_table


def main(features: Path, family: str, shard: int, table: Output, **protocol: Any) -> None:
    """The family is a module of ``experiments.methods``. Only the one named is imported."""
    fit = import_module(f"rocarc.experiments.methods.{family}").fit_methods
    found = FeatureSet.load(features)
    write_table(table, score_shard(found, Protocol(**protocol), shard, fit))

"""From a data set's stored fits to its long table of values. Nothing is fitted again."""

import json
import math
from collections.abc import Callable, Iterable, Sequence
from numbers import Real
from pathlib import Path
from typing import Any

import pandas as pd

from rocarc.errors import InputError
from rocarc.paper.benchmark.draws import FIT, TEST_AUC
from rocarc.paper.benchmark.fit import StoredFits, scores_of
from rocarc.paper.benchmark.user_code import blaming, load
from rocarc.paper.data.splits import load_dataset
from rocarc.paper.jobs import loading
from rocarc.paper.records import Output, write_table


def write_values(
    data: Path,
    stored: list[Path],
    values: Output,
    fits: Output,
    *,
    metrics: Iterable[Sequence[str]],
) -> None:
    """Write each metric of each fit, and a table of how the fits went.

    ``metrics`` holds the name and the address of each further one. Rows are sorted, so the number
    of shards does not show. In ``fits``, a method that failed has one row, with the cause under
    ``failure``.
    """
    dataset = load_dataset(data)
    functions = {}
    for name, address in metrics:
        with blaming(f"Metric {name!r}"), loading():
            functions[name] = load(address, "function")

    measured, outcomes = [], []
    for shard in map(StoredFits.load, stored):
        outcomes += [{"method": name, "failure": cause} for name, cause in shard.failures.items()]
        for record, numbers in shard.fits:
            outcomes.append(record | {"choices": json.dumps(record["choices"])})
            key = [record[column] for column in FIT]
            measured.append((*key, TEST_AUC, record["auc"]))
            if not functions:
                continue
            split = dataset.split(record["trial"])
            positive = split.test_labels == record["label"]
            scores = scores_of(record, numbers, split.test)
            for name, function in functions.items():
                with blaming(f"Metric {name!r}"):
                    measured.append((*key, name, _finite_value(function, positive, scores)))

    table = pd.DataFrame(measured, columns=[*FIT, "metric", "value"])
    write_table(values, table.sort_values(FIT, kind="stable"))
    columns = [*FIT, "seconds", "converged", "choices", "failure"]
    write_table(fits, pd.DataFrame(outcomes, columns=columns).sort_values(FIT))


def _finite_value(metric: Callable[..., Any], positive: Any, scores: Any) -> float:
    """Call a metric with labels of 0 and 1, and refuse anything but one finite number."""
    # The metric may change its arguments, and the next must not see that.
    value = metric(positive.astype(int), scores.copy())
    if not (isinstance(value, Real) and math.isfinite(value)):
        shown = " ".join(repr(value).split())
        raise InputError(f"it must return one finite number, not {shown:.60}.")
    return float(value)

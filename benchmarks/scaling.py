"""Fits on 50 columns as the rows grow tenfold, on one thread."""

import tracemalloc
from collections.abc import Iterator
from functools import partial
from itertools import product

from benchmarks.race import race
from benchmarks.tables import Row
from rocarc import ArctanRatio, TwoStepAUC
from rocarc.paper.simulations.distributions import clipped_columns


def measure() -> Iterator[Row]:
    """Time, and the peak of extra memory as a share of the data's size."""
    models = {"`TwoStepAUC`": TwoStepAUC(), "`ArctanRatio`, soft": ArctanRatio()}
    for (name, model), dtype in product(models.items(), ("float64", "float32")):
        drawn = {f"{2 * n:,}": clipped_columns(n, n, seed=0) for n in (50_000, 500_000)}
        data = {rows: (X.astype(dtype, copy=False), y) for rows, (X, y) in drawn.items()}
        times = race({rows: partial(model.fit, *pair) for rows, pair in data.items()}, 5)
        for rows, (X, y) in data.items():
            tracemalloc.start()
            model.fit(X, y)
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            yield {
                "method": name,
                "type": dtype,
                "rows": rows,
                "ms": f"{1000 * times[rows].seconds:,.0f}",
                "relative": f"{times[rows].seconds / times['100,000'].seconds:.1f}",
                "extra memory / data": f"{peak / X.nbytes:.2f}",
            }

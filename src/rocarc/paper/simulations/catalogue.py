"""The simulations. Each is a function in this folder, from ``Runs`` to ``tables/NAME.csv``.

A declaration is plain data, which the Snakefile reads without importing the function.
"""

SIMULATIONS = {
    "tv_bounds": "statements:tv_bounds",
    "stationarity": "statements:stationarity",
    "roc_area": "statements:roc_area",
    "roc_hull": "statements:roc_hull",
    "convergence": "statements:convergence",
    "log_ratio": "statements:log_ratio",
    "arctan_ratio": "statements:arctan_ratio",
    "averaged_ratio": "statements:averaged_ratio",
    "coverage": "coverage:coverage",
}

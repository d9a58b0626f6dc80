"""The benchmark's steps, called as the rules call them, in the working folder."""

from pathlib import Path

from rocarc.paper.benchmark.fit import write_fits
from rocarc.paper.benchmark.measure import write_values
from rocarc.paper.benchmark.methods import BUILT_IN
from rocarc.paper.records import read_table

DATA, VALUES, FITS = map(Path, ("data.npz", "values.csv", "fits.csv"))
PROTOCOL = {"seed": 0, "n_pos": [6, 9], "n_neg": 30, "trials": 2, "shards": 1}


def built_in(*names):
    return {name: BUILT_IN[name].function for name in names}


def fit(methods, records_failures=False, **changes):
    protocol = PROTOCOL | changes
    stored = [Path(f"{shard}.npz") for shard in range(protocol["shards"])]
    for shard, path in enumerate(stored):
        settings = {"methods": methods, "protocol": protocol, "records_failures": records_failures}
        write_fits(DATA, path, shard=shard, **settings)
    return stored


def measure(stored, **metrics):
    write_values(DATA, stored, VALUES, FITS, metrics=metrics.items())
    return read_table(VALUES)

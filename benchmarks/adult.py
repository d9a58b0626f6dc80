"""The copy test on the Adult triples of mostly-ai/paper-fidelity-accuracy.

Run as ``./run dev python -m benchmarks.adult FOLDER``, with that repository's folder ``data``.
"""

import sys
from pathlib import Path

import numpy as np

from benchmarks.copy_levels import copies_alone
from benchmarks.tables import markdown

folder, rows = Path(sys.argv[1]), []
for name in ("flip50", "flip70", "flip90", "synthpop", "mostly", "ctgan"):
    paths = (folder / f"adult_{part}.csv.gz" for part in (name, "trn", "val"))
    synthetic, train, holdout = paths
    found = copies_alone(synthetic, train, holdout, np.random.default_rng(0))
    rows.append({"table": name, "p-value": f"{found.p_value:.1g}", "bound": f"{found.share:.2%}"})
print(markdown(rows))

"""The three statements of ``audit`` on the Adult triples of mostly-ai/paper-fidelity-accuracy.

Run as ``./run dev python -m benchmarks.adult FOLDER``, with that repository's folder ``data``.
"""

import sys
from pathlib import Path

import numpy as np

from benchmarks.copy_levels import leaks_alone
from benchmarks.tables import markdown

folder, rows = Path(sys.argv[1]), []
for name in ("flip50", "flip70", "flip90", "synthpop", "mostly", "ctgan"):
    paths = (folder / f"adult_{part}.csv.gz" for part in (name, "trn", "val"))
    synthetic, train, holdout = paths
    found = leaks_alone(synthetic, train, holdout, np.random.default_rng(0))
    rows.append(
        {
            "synthetic table": name,
            "exact matches": f"{found.exact.training:,} against {found.exact.holdout:,}",
            "rare values reused in": ", ".join(one.name for one in found.reused_columns),
            "traces, at least": f"{found.trace.share_lower:.1%}",
        }
    )
print(markdown(rows))

"""``./run bench [SECTION ...]`` prints Markdown tables, and keeps them in results/bench.md."""

import argparse
from importlib import import_module
from pathlib import Path

from threadpoolctl import threadpool_info

from benchmarks.tables import markdown
from rocarc.paper.jobs import describe_hardware

SECTIONS = (
    "solvers",
    "classifiers",
    "ranking",
    "other_data",
    "scaling",
    "ratio",
    "stopping",
    "two_sample",
    "imitations",
    "overlap",
    "dependence",
    "slack",
    "small_samples",
    "copy_levels",
    "alarms",
    "alarms_held_out",
    "weights",
    "blame",
    "reading",
    "command",
    "large",
    "features",
)
# Their peers need an environment of their own.
WITH_OTHER_PEERS = ("copying", "drift")

parser = argparse.ArgumentParser("./run bench")
parser.add_argument("sections", nargs="*", choices=[*SECTIONS, *WITH_OTHER_PEERS])
sections = parser.parse_args().sections or SECTIONS

Path("results").mkdir(exist_ok=True)
with Path("results/bench.md").open("w", encoding="utf-8") as record:
    blas = [
        f"{p['internal_api']} {p['version']}" for p in threadpool_info() if p["user_api"] == "blas"
    ]
    texts = [markdown([describe_hardware() | {"BLAS": ", ".join(blas)}])]
    for section in sections:
        module = import_module(f"benchmarks.{section}")
        texts.append(f"## {section}\n\n{module.__doc__}\n\n{markdown(list(module.measure()))}")
        for stream in (None, record):
            print(*texts, "", sep="\n\n", file=stream, flush=True)
        texts.clear()

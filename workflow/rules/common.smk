# The checked settings, and the lists that rules share.
#
# Every rule runs one function of rocarc.paper, as MODULE:FUNCTION, with these params:
#   python    the command that starts the function
#   settings  the configuration keys that it reads, as JSON
#   code      a hash of the code that it imports, so that an edit reruns the rule
#   version   in place of `code` for a costly step, which reruns only when its output would change

import sys

from snakemake.exceptions import WorkflowError

sys.path.insert(0, str(ROOT / "src"))

from rocarc.errors import InputError
from rocarc.paper.preflight import engine, fingerprints
from rocarc.paper.preflight.jobs import checksums_of, doubled_on_retry, untracked
from rocarc.paper.preflight.start import prepare_run

try:
    jobs = prepare_run(workflow, config, ROOT)
except InputError as error:
    raise WorkflowError(str(error)) from None

SETTINGS = jobs.config
OUT = f"results/{SETTINGS['name']}"
WORK = f"{OUT}/work"
STUDY = f"{WORK}/study"
CAPTIONS = ROOT / "workflow/report"

ON_GPU = SETTINGS["device"] == "cuda"
TORCH = "features-cuda" if ON_GPU else "features-cpu"
HAS_HEAD = SETTINGS["head"] != "none"
MAIN_BACKBONE = "features" if SETTINGS["features"] else SETTINGS["backbone"]
BACKBONES = SETTINGS["backbones"] or [MAIN_BACKBONE]

# The user's methods, each by a word that can stand in a path, and those that join Figure 7.
METHODS = list(jobs.methods)
TIMED_METHODS = [
    word
    for word, name in jobs.methods.items()
    if SETTINGS["methods"][name].get("timed")
]
METRICS = list(jobs.metrics)
# `snakemake --containerize` refuses a function as an environment.
METHOD_ENVIRONMENT = (
    jobs.environment("baselines")
    if engine.is_containerizing()
    else jobs.method_environment
)

# The names of the files among which Figure 6's fits are shared out.
SHARDS = expand(
    "{family}_{tuning}_{shard}",
    family=["fit", "baselines"],
    tuning=["plain", "tuned"],
    shard=range(SETTINGS["shards"]),
)
SHARDS += expand(
    "own_method/{method}/{shard}", method=METHODS, shard=range(SETTINGS["shards"])
)

# The simulations from which claims are judged, and then all of them.
JUDGED_SIMULATIONS = [
    "arctan_ratio",
    "convergence",
    "log_ratio",
    "roc_area",
    "roc_hull",
    "stationarity",
    "tv_bounds",
]
SIMULATIONS = [*JUDGED_SIMULATIONS, "averaged_ratio", "coverage"]


wildcard_constraints:
    backbone=r"resnet18|resnet50|paper|features|timm/[\w.-]+",
    built_in=r"\w+",
    dataset=r"[\w-]+",
    method=r"[\w-]+",
    metric=r"\w+",
    seed=r"\d+",
    shard=r"\d+",
    simulation="|".join(SIMULATIONS),
    tuning="plain|tuned",

# The settings, the results folder, and how every rule calls Python:
#
#     conda: environment("fit")                        the file envs/fit.yaml
#     params: **step("MODULE:FUNCTION", seed=0)        a function of rocarc.paper, and its settings
#     shell: STEP
#
# The function gets the named inputs, outputs and settings as keywords, apart from the inputs
# `after` and `checks`. A job reruns when they change, or its code, or its environment's pins.

import os
import sys

from snakemake.exceptions import WorkflowError

sys.path.insert(0, str(ROOT / "src"))

from rocarc.errors import InputError
from rocarc.paper import fingerprints
from rocarc.paper.launch import ending, start
from rocarc.paper.launch.backbones import Backbones
from rocarc.paper.launch.benchmark import Benchmark, any_of, path_word
from rocarc.paper.launch.figures import Figures
from rocarc.paper.launch.settings import load_settings
from rocarc.paper.launch.steps import STEP, Steps, doubled_on_retry, untracked
from rocarc.paper.versions import VERSIONS

try:
    settings = load_settings(config, ROOT)
except InputError as error:
    raise WorkflowError(str(error)) from None


# `provenance.json` belongs to what the configuration is for. The other record has a longer name.
pathvars:
    run=f"<results>/{settings.name}",
    work="<run>/work",
    logs="<run>/logs",
    benchmarks="<run>/benchmarks",
    provenance=f"<run>/{'paper_' * settings.is_for_leaderboard}provenance.json",
    leaderboard_provenance=f"<run>/{'leaderboard_' *(not settings.is_for_leaderboard)}provenance.json",


rule folder:
    """Name the results folder, wherever path variables and a module's prefix put it."""
    input:
        run="<run>",
        work="<work>",
        logs="<logs>",


FOLDER, WORK, LOGS = map(Path, rules.folder.input)
try:
    RUN = start.start_run(settings, ROOT, FOLDER, WORK)
except InputError as error:
    raise WorkflowError(str(error)) from None


envvars:
    RUN.variable,


settings = RUN.settings
steps = Steps(RUN)
environment, step = steps.environment, steps.step
backbones = Backbones(settings)
plan = Benchmark(settings)
figures = Figures(settings, plan.timed())
FIRST_SEEN = local(str(RUN.first_seen))

# Snakemake calls `onstart` once the environments are built, but never a module's.
IS_MAIN = Path(workflow.basedir).absolute() in (ROOT, ROOT / "workflow")
start.hide_user_packages(until_start=IS_MAIN)
if IS_MAIN:

    onstart:
        start.environments_are_built()

    onsuccess:
        ending.after_success(RUN)

    onerror:
        ending.after_error(RUN, LOGS)


wildcard_constraints:
    backbone=r"resnet18|resnet50|paper|features|timm/[\w.-]+",
    dataset=r"figure6|study/.+/seed-\d+|leaderboard/[\w-]+",
    seed=r"\d+",
    shard=r"\d+",
    table=r"[\w-]+",

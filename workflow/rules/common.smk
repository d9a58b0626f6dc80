# The lists and the functions that rules share.

import json
import shlex
from functools import cache

# The user's methods, by a word that can stand in a path; and those of them that join Figure 7.
METHODS = {fingerprints.path_word(name): name for name in SETTINGS["methods"]}
TIMED = [
    word for word, name in METHODS.items() if SETTINGS["methods"][name].get("timed")
]
METRICS = metric_functions(SETTINGS["metrics"])
HAS_HEAD = SETTINGS["head"] != "none"

# Each figure, and the tables that it is drawn from.
FIGURES = {
    "fig6_auc": ["auc", "auc_ceiling"],
    "fig7_timing": ["timing", *(f"own_timing/{word}" for word in TIMED)],
    "fig8_arctan_ratio": ["arctan_ratio", "averaged_ratio"],
    "tv_bounds": ["tv_bounds"],
    "convergence": ["convergence"],
    "log_ratio": ["log_ratio"],
    "roc_area": ["roc_area"],
    "coverage": ["coverage"],
}
# Figure 6, and its plot for each further metric; and then all figures, in the report's order.
FIGURE_6 = ["fig6_auc", *(f"metric_{name}" for name in METRICS)]
ALL_FIGURES = list(dict.fromkeys([*FIGURE_6, *FIGURES]))
# The simulations that claims are judged from, and then all.
JUDGED = [
    "arctan_ratio",
    "convergence",
    "log_ratio",
    "roc_area",
    "roc_hull",
    "stationarity",
    "tv_bounds",
]
SIMULATIONS = [*JUDGED, "averaged_ratio", "coverage"]
# The summaries of the data and of the features, whichever rule writes them.
SUBJECT = [f"{WORK}/images.json", f"{WORK}/backbone.json"]
POWER_JOBS = 7
DRAWS = ["seed", "n_pos", "n_neg", "trials", "shards"]
SWEEP = ["timing_sizes", "timing_repeats", "timing_budget", "seed"]
OWN_BACKBONE = "features" if SETTINGS["features"] else SETTINGS["backbone"]
BACKBONES = SETTINGS["backbones"] or [OWN_BACKBONE]
STUDY = f"{WORK}/study"
ON_GPU = SETTINGS["device"] == "cuda"
TORCH = "features-cuda" if ON_GPU else "features-cpu"
# On a cluster, two Snakemake processes share each job's memory with its step.
SNAKEMAKE_MB = 400


wildcard_constraints:
    backbone=r"resnet18|resnet50|paper|features|timm/[\w.-]+",
    method=r"[\w-]+",
    metric=r"\w+",
    seed=r"\d+",
    shard=r"\d+",
    simulation="|".join(SIMULATIONS),
    tuning="plain|tuned",


def settings_for(wildcards):
    """In a study, a job's seed and backbone are in its path. `weights` is for `backbone` alone."""
    own = dict(SETTINGS, seed=int(wildcards.get("seed", SETTINGS["seed"])))
    if wildcards.get("backbone", own["backbone"]) != own["backbone"]:
        own.update(backbone=wildcards.backbone, weights=None)
    own.update(own_weights=bool(own["weights"]), stamp=DATA_STAMP)
    if word := wildcards.get("method"):
        method = SETTINGS["methods"][METHODS[word]]
        fitted = {key: value for key, value in method.items() if key != "timed"}
        own.update(name=METHODS[word], method=fitted)
    if metric := wildcards.get("metric"):
        own.update(name=metric, function=METRICS[metric])
    return own


def settings(*keys, **more):
    """Only the settings that a step uses, so that editing another reruns nothing.

    A function, because Snakemake would take braces in a plain string for wildcards.
    """
    return lambda wildcards: json.dumps(
        {key: settings_for(wildcards)[key] for key in keys} | more
    )


def fit_settings(*keys):
    """With the keys of cross-validation, for a method that is tuned and for no other."""

    def of_job(wildcards):
        if wildcards.get("method"):
            tuning = ["folds"] if settings_for(wildcards)["method"].get("grid") else []
        else:
            tuning = ["folds", "alphas"] if wildcards.tuning == "tuned" else []
        return settings(*keys, *tuning)(wildcards)

    return of_job


def timed_settings(wildcards):
    """Figure 7 tunes nothing, so a method's grid plays no part."""
    method = dict(settings_for(wildcards)["method"], grid=None)
    return settings(*SWEEP, "name", method=method)(wildcards)


def recipe(*parameters):
    """One hash of all that decides a job that needs no data. reuse.smk goes by it."""
    return lambda wildcards: fingerprints.of_values(
        [parameter(wildcards) for parameter in parameters]
    )


def environment(name):
    """The file of a step's environment. The reference run, and so the lock, has no GPU."""
    locked = SETTINGS["locked"] and name != "features-cuda"
    return str(ROOT / ("envs/locked" if locked else "envs") / f"{name}.yaml")


def source(module, name):
    """Hashes of a step's code and environment. Snakemake does not see imported modules."""
    return lambda wildcards: hashes(module, name)


@cache
def hashes(module, name):
    return [
        fingerprints.of_source(
            ROOT / "src/rocarc", ["paper.__main__", f"paper.{module}"]
        ),
        fingerprints.of_contents([Path(environment(name))]),
    ]


def method_environment(wildcards):
    own = settings_for(wildcards)["method"].get("environment")
    return str(Path(own).absolute()) if own else environment("baselines")


def code_files(address):
    return fingerprints.own_source_files(address.rpartition(":")[0])


def method_source(wildcards):
    code = code_files(settings_for(wildcards)["method"]["class"])
    files = [Path(method_environment(wildcards)), *code]
    ours = hashes("experiments.own_methods", "baselines")
    return [*ours, fingerprints.of_contents(files)]


def metric_source(wildcards):
    files = code_files(METRICS[wildcards.metric])
    return [*hashes("metrics", "baselines"), fingerprints.of_contents(files)]


def users_files():
    """Those that a result depends on. A folder of images is known by the hash of its pixels."""
    methods = SETTINGS["methods"].values()
    keys = ["features"] if SETTINGS["features"] else ["data", "weights"]
    files = [SETTINGS[key] for key in keys if SETTINGS[key] not in BUILT_IN_DATA]
    files += [method.get("environment") for method in methods]
    for address in (*(method["class"] for method in methods), *METRICS.values()):
        files += code_files(address)
    return sorted({str(file) for file in files if file and Path(file).is_file()})


def simulation_module(wildcards):
    """`coverage` has a module of its own, since it alone depends on `compare`."""
    name = "coverage" if wildcards["simulation"] == "coverage" else "simulations"
    return f"experiments.{name}"


def simulation_source(wildcards):
    return source(simulation_module(wildcards), "simulations")(wildcards)


def untracked(value):
    """A parameter that decides no result, so that changing it must not rerun the rule.

    Snakemake does not track a parameter whose function takes `input`.
    """
    return lambda wildcards, input: value


# Steps see src/ and their own environment, nothing else. With one BLAS thread, sums are taken
# in the same order whatever --cores is.
RUN = untracked(
    f"PYTHONPATH={shlex.quote(str(ROOT / 'src'))} PYTHONSAFEPATH=1 PYTHONNOUSERSITE=1"
    " OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 MKL_NUM_THREADS=1 python -m rocarc.paper"
)


def needs(megabytes, minutes, gpu=False):
    """A job's resources. Memory and time double with each retry."""

    def growing(first):
        return lambda wildcards, attempt: int(first) * 2 ** (attempt - 1)

    memory, runtime = growing(megabytes + SNAKEMAKE_MB), growing(minutes)
    return {"mem_mb": memory, "runtime": runtime, "gpu": int(gpu)}


def longest_first(wildcards):
    """Started late, `coverage` would leave cores idle while the rules that need them all wait."""
    return int(wildcards.simulation == "coverage")


def weights_of(backbone):
    own = backbone == SETTINGS["backbone"] and SETTINGS["weights"]
    return own or f"{WORK}/{backbone}.safetensors"


def backbone_weights(wildcards):
    """The weights file. A local run that lacks its GPU stops here, before anything is built."""
    runs_here = workflow.executor_plugin and workflow.local_exec and not workflow.dryrun
    if (
        ON_GPU
        and runs_here
        and workflow.is_main_process
        and host.detect_device() != "cuda"
    ):
        raise WorkflowError(
            "The device is cuda, but nvidia-smi finds no GPU here that will do."
            " Use --config device=cpu."
        )
    return weights_of(settings_for(wildcards)["backbone"])


def figure_files(names, formats=("pdf", "png")):
    return [f"{OUT}/figures/{name}.{suffix}" for name in names for suffix in formats]


def kind_of(figure):
    """The name of its function and of its caption, which all metrics share."""
    return "metric" if figure.startswith("metric_") else figure


def caption_file(name):
    return str(ROOT / "workflow/report" / f"{kind_of(name)}.rst")


def reported_figure(name):
    return report(
        f"{OUT}/figures/{name}.png",
        caption=caption_file(name),
        category="Figures",
        labels={"figure": name},
    )


def shards_of(ours, baselines, own, output="table"):
    """Every method's parts of one output. A study's wildcards stay open."""
    shards = range(SETTINGS["shards"])
    return [
        *expand(
            [ours.output[output], baselines.output[output]],
            tuning=["plain", "tuned"],
            shard=shards,
            allow_missing=True,
        ),
        *expand(own.output[output], method=METHODS, shard=shards, allow_missing=True),
    ]


def study_pooled(wildcards):
    is_own = wildcards.backbone == OWN_BACKBONE
    return (
        f"{WORK}/pooled.npz" if is_own else f"{STUDY}/{wildcards.backbone}/pooled.npz"
    )


def study_evidence(wildcards):
    is_own = int(wildcards.seed) == SETTINGS["seed"]
    folder = f"{OUT}/tables" if is_own else f"{STUDY}/seed-{wildcards.seed}"
    return [
        f"{STUDY}/{wildcards.backbone}/seed-{wildcards.seed}/auc.csv",
        f"{OUT}/tables/timing.csv",
        *(f"{folder}/{name}.csv" for name in JUDGED),
    ]


def named_environment(wildcards):
    return environment(wildcards.environment)


def downloads(wildcards):
    """The images, and every weights file that is not trained here."""
    if SETTINGS["features"]:
        return []
    backbones = sorted({SETTINGS["backbone"], *BACKBONES} - {"paper"})
    return [f"{WORK}/images.npz", *map(weights_of, backbones)]

# The lists that rules share, and the functions that name their files.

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


wildcard_constraints:
    backbone=r"resnet18|resnet50|paper|features|timm/[\w.-]+",
    method=r"[\w-]+",
    metric=r"\w+",
    seed=r"\d+",
    shard=r"\d+",
    simulation="|".join(SIMULATIONS),
    tuning="plain|tuned",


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

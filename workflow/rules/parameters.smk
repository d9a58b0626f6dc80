# What a job is given: its settings, its environment, the hashes of its code, and its resources.

import json
import shlex
from functools import cache

# On a cluster, two Snakemake processes share each job's memory with its step.
SNAKEMAKE_MB = 400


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
            more = ["folds"] if settings_for(wildcards)["method"].get("grid") else []
            return settings(*keys, *more)(wildcards)
        more = ["folds", "alphas"] if wildcards.tuning == "tuned" else []
        return settings(*keys, *more, tuning=wildcards.tuning)(wildcards)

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
    locked = SETTINGS["locked"] and name not in ("features-cuda", "container")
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


def unless_containerizing(conda):
    """`--containerize` refuses a function in any rule that it has no job for."""
    is_asked = any(word.startswith("--containerize") for word in sys.argv)
    return environment("baselines") if is_asked else conda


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
    keys.append("container")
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

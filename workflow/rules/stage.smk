# Everything that needs a network, for a run that will have none.

ENVIRONMENTS = ["download", "fit", "baselines", "timing", "simulations", "figures"]
if HEAD_ENVIRONMENT == TORCH or not SETTINGS["features"]:
    ENVIRONMENTS.append(TORCH)

DOWNLOADS = []
if not SETTINGS["features"]:
    DOWNLOADS.append(f"{WORK}/images.npz")
    DOWNLOADS += map(jobs.weights_file, sorted({MAIN_BACKBONE, *BACKBONES} - {"paper"}))
if DATASETS:
    ENVIRONMENTS.append("tables")
    DOWNLOADS += [
        entry["table"] for entry in SETTINGS["datasets"].values() if "table" in entry
    ]


rule stage_environment:
    """Have Snakemake build one environment. The output is temporary, since a cache may be lost."""
    output:
        temp(touch(f"{WORK}/staged/{{environment}}")),
    log:
        f"{OUT}/logs/stage_{{environment}}.log",
    localrule: True
    conda:
        (
            jobs.environment("baselines")
            if engine.is_containerizing()
            else lambda wildcards: jobs.environment(wildcards.environment)
        )
    shell:
        "python --version > {log:q}"


use rule stage_environment as stage_method with:
    """Have Snakemake build the environment of one of the user's methods."""
    output:
        temp(touch(f"{WORK}/staged_methods/{{method}}")),
    log:
        f"{OUT}/logs/stage_methods/{{method}}.log",
    conda:
        METHOD_ENVIRONMENT


rule stage:
    """Do everything that needs a network: build the environments, and fetch the data and weights."""
    input:
        expand(f"{WORK}/staged/{{environment}}", environment=ENVIRONMENTS),
        expand(f"{WORK}/staged_methods/{{method}}", method=METHODS),
        DOWNLOADS,

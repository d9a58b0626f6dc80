ENVIRONMENTS = [
    "download",
    *[TORCH] * (HEAD_ENVIRONMENT == TORCH or not SETTINGS["features"]),
    "fit",
    "baselines",
    "timing",
    "simulations",
    "figures",
]


# Snakemake builds the environment of any job. The output is temporary, since a cache may be lost.
rule stage_environment:
    output:
        temp(touch(f"{WORK}/staged/{{environment}}")),
    log:
        f"{OUT}/logs/stage_{{environment}}.log",
    localrule: True
    conda:
        unless_containerizing(named_environment)
    shell:
        "python --version > {log:q}"


use rule stage_environment as stage_method with:
    output:
        temp(touch(f"{WORK}/staged_methods/{{method}}")),
    log:
        f"{OUT}/logs/stage_methods/{{method}}.log",
    conda:
        unless_containerizing(method_environment)


rule stage:
    """Everything that needs a network: the environments, the images and the weights."""
    input:
        expand(rules.stage_environment.output, environment=ENVIRONMENTS),
        expand(rules.stage_method.output, method=METHODS),
        downloads,

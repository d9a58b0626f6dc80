# Everything that needs a network, for a run that will have none.

ENVIRONMENTS = [fit.environment for fit in plan.built_in_rules()]
ENVIRONMENTS += [fit.environment for fit in plan.user_rules("", label="")]
ENVIRONMENTS += ["figures", "tables"] if settings.datasets else ["figures"]
DOWNLOADS = [plan.fetched({"table": table}) for table in plan.tables]
if not settings.is_for_leaderboard:
    ENVIRONMENTS += ["download", "timing", "simulations", HEAD_ENVIRONMENT]
    if not settings.features:
        ENVIRONMENTS.append("features")
        DOWNLOADS += ["<work>/images.npz", *backbones.downloads()]
STAGED = {path_word(str(name)).replace("-", "_"): name for name in ENVIRONMENTS}

for word, name in STAGED.items():

    rule:
        """Have Snakemake build one environment. The output is temporary: a cache may be lost."""
        name:
            f"stage_{word}"
        output:
            temp(touch(f"<work>/staged/{word}")),
        log:
            f"<logs>/stage/{word}.log",
        localrule: True
        conda:
            environment(name)
        shell:
            "python --version > {log:q}"


rule stage:
    """Do everything that needs a network: build the environments, and fetch the data and weights."""
    input:
        expand("<work>/staged/{word}", word=STAGED),
        DOWNLOADS,

# Figure 6's fits. Every method gets the same draws, which are shared out among `shards` jobs.

DRAW_KEYS = ["seed", "n_pos", "n_neg", "trials", "shards"]


rule fit:
    """Fit the plain or the tuned arctan-ratio methods to one shard of Figure 6's draws."""
    input:
        features=f"{WORK}/features.npz",
    output:
        table=f"{WORK}/auc/fit_{{tuning}}_{{shard}}.csv",
        fits=f"{WORK}/auc/fit_{{tuning}}_{{shard}}.npz",
        environment=f"{WORK}/environments/fit/{{tuning}}_{{shard}}.json",
    log:
        f"{OUT}/logs/fit_{{tuning}}_{{shard}}.log",
    benchmark:
        f"{OUT}/benchmarks/fit_{{tuning}}_{{shard}}.tsv"
    conda:
        jobs.environment("fit")
    resources:
        **doubled_on_retry(
            mem_mb=400 if HAS_HEAD else 1500,
            runtime=5 + (60 if HAS_HEAD else 600) / SETTINGS["shards"],
        ),
    params:
        python=jobs.python,
        module="experiments.arctan_methods",
        settings=jobs.fit_settings(*DRAW_KEYS, "tuning"),
        code=jobs.code_hash("experiments.arctan_methods", "fit"),
    shell:
        "{params.python} {params.module}:write_shard {params.settings:q}"
        " --shard {wildcards.shard} --features {input.features:q} --table {output.table:q}"
        " --fits {output.fits:q} --environment {output.environment:q} 2>&1 | tee {log:q}"


use rule fit as baselines with:
    """Fit the plain or the tuned baselines to one shard of Figure 6's draws."""
    output:
        table=f"{WORK}/auc/baselines_{{tuning}}_{{shard}}.csv",
        fits=f"{WORK}/auc/baselines_{{tuning}}_{{shard}}.npz",
        environment=f"{WORK}/environments/baselines/{{tuning}}_{{shard}}.json",
    log:
        f"{OUT}/logs/baselines_{{tuning}}_{{shard}}.log",
    benchmark:
        f"{OUT}/benchmarks/baselines_{{tuning}}_{{shard}}.tsv"
    conda:
        jobs.environment("baselines")
    params:
        module="experiments.baselines",
        settings=jobs.fit_settings(*DRAW_KEYS, "tuning", "with_mean_difference"),
        code=jobs.code_hash("experiments.baselines", "baselines"),


rule check_method:
    """Try one of the user's methods on made-up rows, before the long steps start."""
    output:
        record=f"{WORK}/methods/{{method}}.json",
    log:
        f"{OUT}/logs/check_method_{{method}}.log",
    priority: 10
    localrule: True
    conda:
        jobs.method_environment if METHODS else jobs.environment("baselines")
    params:
        python=jobs.python,
        settings=jobs.fit_settings("name", "method", "head", "seed", "n_pos", "n_neg"),
        code=jobs.method_hash,
    shell:
        "{params.python} experiments.user_methods:write_checked {params.settings:q}"
        " --record {output.record:q} 2>&1 | tee {log:q}"


use rule fit as own_method with:
    """Fit one of the user's methods to one shard of Figure 6's draws."""
    input:
        features=f"{WORK}/features.npz",
        checked=f"{WORK}/methods/{{method}}.json",
    output:
        table=f"{WORK}/auc/own_method/{{method}}/{{shard}}.csv",
        fits=f"{WORK}/auc/own_method/{{method}}/{{shard}}.npz",
        environment=f"{WORK}/environments/method-{{method}}/{{shard}}.json",
    log:
        f"{OUT}/logs/own_method/{{method}}/{{shard}}.log",
    benchmark:
        f"{OUT}/benchmarks/own_method/{{method}}/{{shard}}.tsv"
    conda:
        METHOD_ENVIRONMENT
    resources:
        **doubled_on_retry(mem_mb=1500, runtime=5 + 240 / SETTINGS["shards"]),
    params:
        module="experiments.user_methods",
        settings=jobs.fit_settings(*DRAW_KEYS, "name", "method"),
        code=jobs.method_hash,


rule auc_table:
    """Join the shards of all methods into one table of AUCs, and one of what tuning chose."""
    input:
        parts=[f"{WORK}/auc/{shard}.csv" for shard in SHARDS],
    output:
        table=f"{OUT}/tables/auc.csv",
        tuning=f"{OUT}/tables/tuning.csv",
    log:
        f"{OUT}/logs/auc_table.log",
    localrule: True
    conda:
        jobs.environment("fit")
    params:
        python=jobs.python,
        code=jobs.code_hash("experiments.auc", "fit"),
    shell:
        "{params.python} experiments.auc:write_joined --parts {input.parts:q}"
        " --table {output.table:q} --tuning {output.tuning:q} 2>&1 | tee {log:q}"


rule ceiling:
    """Measure the AUC that a linear score reaches with the whole training split."""
    input:
        features=f"{WORK}/features.npz",
    output:
        table=f"{OUT}/tables/auc_ceiling.csv",
    log:
        f"{OUT}/logs/ceiling.log",
    benchmark:
        f"{OUT}/benchmarks/ceiling.tsv"
    conda:
        jobs.environment("fit")
    resources:
        **doubled_on_retry(
            mem_mb=700 if HAS_HEAD else 4000, runtime=5 if HAS_HEAD else 60
        ),
    params:
        python=jobs.python,
        settings=jobs.settings("seed", "folds"),
        code=jobs.code_hash("experiments.arctan_methods", "fit"),
    shell:
        "{params.python} experiments.arctan_methods:write_ceiling {params.settings:q}"
        " --features {input.features:q} --table {output.table:q} 2>&1 | tee {log:q}"

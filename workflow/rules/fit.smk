rule fit:
    """One shard of Figure 6's draws, for the plain or the tuned arctan-ratio methods."""
    input:
        features=rules.head.output.features,
    output:
        table=f"{WORK}/auc/fit_{{tuning}}_{{shard}}.csv",
        fits=f"{WORK}/auc/fit_{{tuning}}_{{shard}}.npz",
        environment=f"{WORK}/environments/fit/{{tuning}}_{{shard}}.json",
    log:
        f"{OUT}/logs/fit_{{tuning}}_{{shard}}.log",
    benchmark:
        f"{OUT}/benchmarks/fit_{{tuning}}_{{shard}}.tsv"
    conda:
        environment("fit")
    resources:
        **needs(
            megabytes=400 if HAS_HEAD else 1500,
            minutes=5 + (60 if HAS_HEAD else 600) / SETTINGS["shards"],
        ),
    params:
        run=RUN,
        settings=fit_settings(*DRAWS),
        methods="experiments.arctan_methods",
        source=source("experiments.arctan_methods", "fit"),
    shell:
        "{params.run} {params.methods}:write_shard {params.settings:q}"
        " --shard {wildcards.shard} --features {input.features:q} --table {output.table:q}"
        " --fits {output.fits:q} --environment {output.environment:q} 2>&1 | tee {log:q}"


# The same draws, for the baselines, in their own environment.
use rule fit as baselines with:
    output:
        table=f"{WORK}/auc/baselines_{{tuning}}_{{shard}}.csv",
        fits=f"{WORK}/auc/baselines_{{tuning}}_{{shard}}.npz",
        environment=f"{WORK}/environments/baselines/{{tuning}}_{{shard}}.json",
    log:
        f"{OUT}/logs/baselines_{{tuning}}_{{shard}}.log",
    benchmark:
        f"{OUT}/benchmarks/baselines_{{tuning}}_{{shard}}.tsv"
    conda:
        environment("baselines")
    params:
        methods="experiments.baselines",
        source=source("experiments.baselines", "baselines"),


rule check_method:
    """Try one of the user's methods on made-up rows, before the long steps start."""
    output:
        record=f"{WORK}/methods/{{method}}.json",
    log:
        f"{OUT}/logs/check_method_{{method}}.log",
    priority: 10
    localrule: True
    conda:
        method_environment if METHODS else environment("baselines")
    params:
        run=RUN,
        settings=fit_settings("name", "method", "head", "seed", "n_pos", "n_neg"),
        source=method_source,
    shell:
        "{params.run} experiments.own_methods:write_checked {params.settings:q}"
        " --record {output.record:q} 2>&1 | tee {log:q}"


# The same draws, for one of the user's methods.
use rule fit as own_method with:
    input:
        features=rules.head.output.features,
        checked=rules.check_method.output.record,
    output:
        table=f"{WORK}/auc/own_method/{{method}}/{{shard}}.csv",
        fits=f"{WORK}/auc/own_method/{{method}}/{{shard}}.npz",
        environment=f"{WORK}/environments/method-{{method}}/{{shard}}.json",
    log:
        f"{OUT}/logs/own_method/{{method}}/{{shard}}.log",
    benchmark:
        f"{OUT}/benchmarks/own_method/{{method}}/{{shard}}.tsv"
    conda:
        unless_containerizing(method_environment)
    resources:
        **needs(megabytes=1500, minutes=5 + 240 / SETTINGS["shards"]),
    params:
        settings=fit_settings(*DRAWS, "name", "method"),
        methods="experiments.own_methods",
        source=method_source,


# Join the shards of all methods.
rule auc_table:
    input:
        parts=shards_of(rules.fit, rules.baselines, rules.own_method),
    output:
        table=f"{OUT}/tables/auc.csv",
        tuning=f"{OUT}/tables/tuning.csv",
    log:
        f"{OUT}/logs/auc_table.log",
    localrule: True
    conda:
        environment("fit")
    params:
        run=RUN,
        source=source("experiments.auc", "fit"),
    shell:
        "{params.run} experiments.auc:write_joined"
        " --parts {input.parts:q} --table {output.table:q} --tuning {output.tuning:q}"
        " 2>&1 | tee {log:q}"


rule ceiling:
    """What a linear score reaches with the whole training split."""
    input:
        features=rules.head.output.features,
    output:
        table=f"{OUT}/tables/auc_ceiling.csv",
    log:
        f"{OUT}/logs/ceiling.log",
    conda:
        environment("fit")
    resources:
        **needs(megabytes=700 if HAS_HEAD else 4000, minutes=5 if HAS_HEAD else 60),
    params:
        run=RUN,
        settings=settings("seed", "folds"),
        source=source("experiments.arctan_methods", "fit"),
    shell:
        "{params.run} experiments.arctan_methods:write_ceiling"
        " {params.settings:q} --features {input.features:q} --table {output.table:q}"
        " 2>&1 | tee {log:q}"

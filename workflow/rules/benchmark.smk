# One benchmark: data set × methods × shard, then the fits, then one long table. Figure 6 is the
# data set `figure6`. A study and the leaderboard add others.

# An environment must be a literal, so there is one such rule for each: `fit` and `baselines` for
# the built-in methods, and `own_method` for the user's.
for fit in plan.built_in_rules() + plan.user_rules("own_method", label="method"):

    rule:
        """Fit a group of methods to one shard of a data set's draws."""
        name:
            fit.name
        input:
            data="<work>/{dataset}/data.npz",
            checks=plan.checks,
        output:
            fits="<work>/{dataset}/fits/{group}/{shard}.npz",
        log:
            "<logs>/{dataset}/{group}/{shard}.log",
        benchmark:
            "<benchmarks>/{dataset}/{group}/{shard}.tsv"
        wildcard_constraints:
            group=fit.groups,
        # The longest jobs start first, so that none is left to run alone at the end.
        priority: 2 if fit.name == "fit" else 1
        group:
            plan.submission
        conda:
            environment(fit.environment, label=fit.label)
        resources:
            **doubled_on_retry(mem_mb=plan.mem_mb, runtime=plan.runtime),
        params:
            **step(
                "benchmark.fit:write_fits",
                title=plan.title,
                methods=plan.methods,
                protocol=plan.protocol,
                shard=lambda wildcards: int(wildcards.shard),
                records_failures=plan.is_table,
            ),
        shell:
            STEP


for check in plan.user_rules("check_method", label="check"):

    rule:
        """Try one of the user's methods on made-up rows, before the long steps start."""
        name:
            check.name
        output:
            record="<work>/methods/{group}.json",
        log:
            "<logs>/check_method/{group}.log",
        wildcard_constraints:
            group=check.groups,
        priority: 20
        localrule: True
        conda:
            environment(check.environment)
        params:
            **step(
                "simulations.own_methods:write_checked",
                methods=plan.methods,
                protocol=plan.protocol,
                head=settings.head,
            ),
        shell:
            STEP


rule measure:
    """Join a data set's fits into one long table, with each further metric."""
    input:
        data="<work>/{dataset}/data.npz",
        stored=plan.fits,
    output:
        values="<work>/{dataset}/values.csv",
        fits="<work>/{dataset}/fits.csv",
    log:
        "<logs>/{dataset}/measure.log",
    group:
        plan.submission
    conda:
        environment("baselines")
    resources:
        **doubled_on_retry(mem_mb=plan.mem_mb, runtime=20),
    params:
        **step("benchmark.measure:write_values", metrics=plan.metrics),
    shell:
        STEP


rule auc_table:
    """Write Figure 6's table of AUCs, and one of what tuning chose."""
    input:
        values="<work>/figure6/values.csv",
        fits="<work>/figure6/fits.csv",
    output:
        table="<run>/tables/auc.csv",
        tuning="<run>/tables/tuning.csv",
    log:
        "<logs>/auc_table.log",
    localrule: True
    conda:
        environment("fit")
    params:
        **step("benchmark.figure6:write_aucs"),
    shell:
        STEP


rule metrics_table:
    """Write Figure 6's further metrics, and their paired differences."""
    input:
        values="<work>/figure6/values.csv",
    output:
        table="<run>/tables/metrics.csv",
        differences="<run>/tables/metric_differences.csv",
    log:
        "<logs>/metrics_table.log",
    localrule: True
    conda:
        environment("fit")
    params:
        **step("benchmark.figure6:write_metrics", contrasts=settings.contrasts),
    shell:
        STEP


rule ceiling:
    """Measure the AUC that a linear score reaches with the whole training split."""
    input:
        data="<work>/figure6/data.npz",
    output:
        table="<run>/tables/auc_ceiling.csv",
    log:
        "<logs>/ceiling.log",
    benchmark:
        "<benchmarks>/ceiling.tsv"
    conda:
        environment("fit")
    resources:
        **doubled_on_retry(
            mem_mb=4000 if settings.head == "none" else 700,
            runtime=60 if settings.head == "none" else 5,
        ),
    params:
        **step(
            "benchmark.arctan:write_ceiling", seed=settings.seed, folds=settings.folds
        ),
    shell:
        STEP

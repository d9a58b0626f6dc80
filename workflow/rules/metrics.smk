# The further metrics that the key `metrics` names.


rule measure:
    """Compute one further metric of every fit, from the coefficients or scores that it kept."""
    input:
        features=f"{WORK}/features.npz",
        parts=[f"{WORK}/auc/{shard}.csv" for shard in SHARDS],
        fits=[f"{WORK}/auc/{shard}.npz" for shard in SHARDS],
    output:
        table=f"{WORK}/metrics/{{metric}}.csv",
    log:
        f"{OUT}/logs/measure_{{metric}}.log",
    conda:
        jobs.environment("baselines")
    resources:
        **doubled_on_retry(mem_mb=1500, runtime=20),
    params:
        python=jobs.python,
        settings=jobs.settings("name", "function"),
        code=jobs.code_hash("metrics", "baselines"),
        user_code=jobs.metric_hash,
    shell:
        "{params.python} metrics:write_measured {params.settings:q}"
        " --features {input.features:q} --parts {input.parts:q} --fits {input.fits:q}"
        " --table {output.table:q} 2>&1 | tee {log:q}"


METRIC_TABLES = []
if METRICS:

    rule metrics_table:
        """Join the further metrics, and take their paired differences."""
        input:
            parts=expand(f"{WORK}/metrics/{{metric}}.csv", metric=METRICS),
        output:
            table=f"{OUT}/tables/metrics.csv",
            differences=f"{OUT}/tables/metric_differences.csv",
        log:
            f"{OUT}/logs/metrics_table.log",
        localrule: True
        conda:
            jobs.environment("baselines")
        params:
            python=jobs.python,
            settings=jobs.settings("contrasts"),
            code=jobs.code_hash("metrics", "baselines"),
        shell:
            "{params.python} metrics:write_tables {params.settings:q} --parts {input.parts:q}"
            " --table {output.table:q} --differences {output.differences:q}"
            " 2>&1 | tee {log:q}"

    METRIC_TABLES = list(rules.metrics_table.output)

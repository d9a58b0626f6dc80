rule measure:
    """One further metric of every fit, from the coefficients or scores that the fits kept."""
    input:
        features=rules.head.output.features,
        parts=shards_of(rules.fit, rules.baselines, rules.own_method),
        fits=shards_of(rules.fit, rules.baselines, rules.own_method, "fits"),
    output:
        table=f"{WORK}/metrics/{{metric}}.csv",
    log:
        f"{OUT}/logs/measure_{{metric}}.log",
    conda:
        environment("baselines")
    resources:
        **needs(megabytes=1500, minutes=20),
    params:
        run=RUN,
        settings=settings("name", "function"),
        source=metric_source,
    shell:
        "{params.run} metrics:write_measured {params.settings:q}"
        " --features {input.features:q} --parts {input.parts:q} --fits {input.fits:q}"
        " --table {output.table:q} 2>&1 | tee {log:q}"


METRIC_TABLES = []
if METRICS:

    # Join the metrics, and take their paired differences.
    rule metrics_table:
        input:
            parts=expand(rules.measure.output.table, metric=METRICS),
        output:
            table=f"{OUT}/tables/metrics.csv",
            differences=f"{OUT}/tables/metric_differences.csv",
        log:
            f"{OUT}/logs/metrics_table.log",
        localrule: True
        conda:
            environment("baselines")
        params:
            run=RUN,
            settings=settings("contrasts"),
            source=source("metrics", "baselines"),
        shell:
            "{params.run} metrics:write_tables {params.settings:q} --parts {input.parts:q}"
            " --table {output.table:q} --differences {output.differences:q}"
            " 2>&1 | tee {log:q}"

    METRIC_TABLES = list(rules.metrics_table.output)

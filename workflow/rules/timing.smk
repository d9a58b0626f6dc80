# Figure 7's timings.

SWEEP_KEYS = ["timing_sizes", "timing_repeats", "timing_budget", "seed"]


rule timing:
    """Time each method as the sample grows. It uses one core, but claims all so as to run alone."""
    output:
        table=f"{OUT}/tables/timing.csv",
        environment=f"{WORK}/environments/timing/timing.json",
    log:
        f"{OUT}/logs/timing.log",
    benchmark:
        f"{OUT}/benchmarks/timing.tsv"
    conda:
        jobs.environment("timing")
    threads: 4096
    resources:
        **doubled_on_retry(mem_mb=500 + max(SETTINGS["timing_sizes"]) / 400, runtime=15),
    params:
        python=jobs.python,
        module="experiments.timing",
        settings=jobs.settings(*SWEEP_KEYS),
        code=jobs.code_hash("experiments.timing", "timing"),
    shell:
        "{params.python} {params.module}:write_timing {params.settings:q}"
        " --table {output.table:q} --environment {output.environment:q} 2>&1 | tee {log:q}"


use rule timing as own_timing with:
    """Time one of the user's methods. Its table is kept apart, so that no verdict can see it."""
    output:
        table=f"{OUT}/tables/own_timing/{{method}}.csv",
        environment=f"{WORK}/environments/timing-{{method}}/timing.json",
    log:
        f"{OUT}/logs/own_timing/{{method}}.log",
    benchmark:
        f"{OUT}/benchmarks/own_timing/{{method}}.tsv"
    conda:
        METHOD_ENVIRONMENT
    params:
        module="experiments.user_methods",
        settings=jobs.settings(*SWEEP_KEYS, "name", "untuned_method"),
        code=jobs.method_hash,

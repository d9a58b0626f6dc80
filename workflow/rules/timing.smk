rule timing:
    """Figure 7's sweep. It uses one thread, but claims every core so that it runs alone."""
    output:
        table=f"{OUT}/tables/timing.csv",
        environment=f"{WORK}/environments/timing/timing.json",
    log:
        step=f"{OUT}/logs/timing.log",
        record=f"{WORK}/recipes/timing.txt",
    benchmark:
        f"{OUT}/benchmarks/timing.tsv"
    conda:
        environment("timing")
    threads: 4096
    resources:
        **needs(megabytes=500 + max(SETTINGS["timing_sizes"]) / 400, minutes=15),
    params:
        run=RUN,
        settings=settings(*SWEEP),
        module="experiments.timing",
        recipe=recipe(settings(*SWEEP), source("experiments.timing", "timing")),
    shell:
        "{params.run} {params.module}:write_timing"
        " {params.settings:q} --table {output.table:q}"
        " --environment {output.environment:q} 2>&1 | tee {log.step:q}"
        " && echo {params.recipe} > {log.record:q}"


# The same sweep, for one of the user's methods. Its table is apart, so no verdict can see it.
use rule timing as own_timing with:
    output:
        table=f"{OUT}/tables/own_timing/{{method}}.csv",
        environment=f"{WORK}/environments/timing-{{method}}/timing.json",
    log:
        step=f"{OUT}/logs/own_timing/{{method}}.log",
        record=f"{WORK}/recipes/own_timing/{{method}}.txt",
    benchmark:
        f"{OUT}/benchmarks/own_timing/{{method}}.tsv"
    conda:
        unless_containerizing(method_environment)
    params:
        settings=timed_settings,
        module="experiments.own_methods",
        recipe=recipe(timed_settings, method_source),

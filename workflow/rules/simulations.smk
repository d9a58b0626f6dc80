SIMULATION_SETTINGS = settings("seed", "max_runs")


rule simulate:
    """One table from distributions whose answers are known."""
    output:
        table=f"{OUT}/tables/{{simulation}}.csv",
        environment=f"{WORK}/environments/simulations/{{simulation}}.json",
    log:
        step=f"{OUT}/logs/simulate_{{simulation}}.log",
        record=f"{WORK}/recipes/simulations/{{simulation}}.txt",
    benchmark:
        f"{OUT}/benchmarks/simulate_{{simulation}}.tsv"
    priority: longest_first
    group:
        "simulations"
    conda:
        environment("simulations")
    resources:
        **needs(megabytes=500, minutes=15),
    params:
        run=RUN,
        settings=SIMULATION_SETTINGS,
        module=simulation_module,
        recipe=recipe(SIMULATION_SETTINGS, simulation_source),
    shell:
        "{params.run} {params.module}:write_simulation {params.settings:q}"
        " --simulation {wildcards.simulation} --table {output.table:q}"
        " --environment {output.environment:q} 2>&1 | tee {log.step:q}"
        " && echo {params.recipe} > {log.record:q}"


rule power_part:
    """A share of the published table's rows, or of the levels' scenarios."""
    output:
        table=f"{WORK}/power/{{kind,power|levels}}_{{part,\\d+}}.csv",
    log:
        f"{OUT}/logs/power/{{kind}}_{{part}}.log",
    conda:
        environment("simulations")
    resources:
        **needs(megabytes=600, minutes=30),
    params:
        run=RUN,
        settings=settings("seed", "max_runs", parts=POWER_JOBS),
        source=source("experiments.power", "simulations"),
    shell:
        "{params.run} experiments.power:write_part {params.settings:q} --kind {wildcards.kind}"
        " --part {wildcards.part} --table {output.table:q}"
        " 2>&1 | tee {log:q}"


rule power:
    """`compare` beside published two-sample tests, and its levels over 1,000 runs. It is long."""
    input:
        rows=expand(rules.power_part.output.table, kind="power", part=range(POWER_JOBS)),
        scenarios=expand(
            rules.power_part.output.table, kind="levels", part=range(POWER_JOBS)
        ),
    output:
        power=f"{OUT}/tables/power.csv",
        levels=f"{OUT}/tables/levels.csv",
    log:
        f"{OUT}/logs/power.log",
    localrule: True
    conda:
        environment("simulations")
    params:
        run=RUN,
        source=source("experiments.power", "simulations"),
    shell:
        "{params.run} experiments.power:write_joined --rows {input.rows:q}"
        " --scenarios {input.scenarios:q} --power {output.power:q} --levels {output.levels:q}"
        " 2>&1 | tee {log:q}"

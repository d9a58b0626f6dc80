# Simulations on distributions whose answers are known. None needs images.

POWER_JOBS = 7


rule simulate:
    """Try one of the paper's statements on distributions whose answers are known."""
    output:
        table=f"{OUT}/tables/{{simulation}}.csv",
        environment=f"{WORK}/environments/simulations/{{simulation}}.json",
    log:
        f"{OUT}/logs/simulate_{{simulation}}.log",
    benchmark:
        f"{OUT}/benchmarks/simulate_{{simulation}}.tsv"
    # Started late, the long `coverage` would leave cores idle while the rules that need all wait.
    priority: lambda wildcards: int(wildcards.simulation == "coverage")
    group:
        "simulations"
    conda:
        jobs.environment("simulations")
    resources:
        **doubled_on_retry(mem_mb=500, runtime=15),
    params:
        python=jobs.python,
        module=jobs.simulation_module,
        settings=jobs.settings("seed", "max_runs"),
        code=jobs.code_hash(jobs.simulation_module, "simulations"),
    shell:
        "{params.python} {params.module}:write_simulation {params.settings:q}"
        " --simulation {wildcards.simulation} --table {output.table:q}"
        " --environment {output.environment:q} 2>&1 | tee {log:q}"


rule power_part:
    """Measure one share of the rows of the table of power, or of the table of levels."""
    output:
        table=f"{WORK}/power/{{kind,power|levels}}_{{part,\\d+}}.csv",
    log:
        f"{OUT}/logs/power/{{kind}}_{{part}}.log",
    conda:
        jobs.environment("simulations")
    resources:
        **doubled_on_retry(mem_mb=600, runtime=30),
    params:
        python=jobs.python,
        settings=jobs.settings("seed", "max_runs", parts=POWER_JOBS),
        code=jobs.code_hash("experiments.power", "simulations"),
    shell:
        "{params.python} experiments.power:write_part {params.settings:q}"
        " --kind {wildcards.kind} --part {wildcards.part} --table {output.table:q}"
        " 2>&1 | tee {log:q}"


rule power:
    """Set `compare` beside published two-sample tests, and measure its levels over 1,000 runs."""
    input:
        rows=expand(f"{WORK}/power/power_{{part}}.csv", part=range(POWER_JOBS)),
        scenarios=expand(f"{WORK}/power/levels_{{part}}.csv", part=range(POWER_JOBS)),
    output:
        power=f"{OUT}/tables/power.csv",
        levels=f"{OUT}/tables/levels.csv",
    log:
        f"{OUT}/logs/power.log",
    localrule: True
    conda:
        jobs.environment("simulations")
    params:
        python=jobs.python,
        code=jobs.code_hash("experiments.power", "simulations"),
    shell:
        "{params.python} experiments.power:write_joined --rows {input.rows:q}"
        " --scenarios {input.scenarios:q} --power {output.power:q} --levels {output.levels:q}"
        " 2>&1 | tee {log:q}"

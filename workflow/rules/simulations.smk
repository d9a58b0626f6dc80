rule simulate:
    """One table from laws whose answers are known."""
    output:
        table=f"{OUT}/tables/{{simulation}}.csv",
        environment=f"{WORK}/environments/simulations/{{simulation}}.json",
    wildcard_constraints:
        simulation="|".join(SIMULATIONS),
    params:
        settings=settings("seed", "max_runs"),
        source=source("simulate", "experiments.simulations.{simulation}"),
    group:
        "simulations"
    resources:
        mem_mb=growing(500),
        runtime=growing(15),
    log:
        f"{OUT}/logs/simulate_{{simulation}}.log",
    benchmark:
        f"{OUT}/benchmarks/simulate_{{simulation}}.tsv"
    conda:
        "../../envs/simulations.yaml"
    shell:
        "python -m rocarc.steps simulate {params.settings:q}"
        " --simulation {wildcards.simulation} --table {output.table:q}"
        " --environment {output.environment:q} 2>&1 | tee {log:q}"

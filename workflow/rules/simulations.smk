# Experiments on made-up rows. None needs images.

from rocarc.paper.benchmark.methods import TIMED
from rocarc.paper.simulations.catalogue import SIMULATIONS

POWER_JOBS = 7
SWEEP = {
    "timing_sizes": settings.timing_sizes,
    "timing_repeats": settings.timing_repeats,
    "timing_budget": settings.timing_budget,
    "seed": settings.seed,
}
# A timing uses one core. On this machine it claims all of them, so as to run alone. No directive
# can say that and still ask a cluster for one, so this asks Snakemake where jobs run.
TIMING_THREADS = lambda wildcards: 4096 if workflow.local_exec else 1
TIMING_RESOURCES = doubled_on_retry(
    mem_mb=500 + max(settings.timing_sizes) / 400, runtime=15
)


wildcard_constraints:
    simulation=any_of(SIMULATIONS),


rule simulate:
    """Try one of the paper's statements on distributions whose answers are known."""
    input:
        after=FIRST_SEEN,
    output:
        table="<run>/tables/{simulation}.csv",
    log:
        "<logs>/simulate/{simulation}.log",
    benchmark:
        "<benchmarks>/simulate/{simulation}.tsv"
    group:
        "simulations"
    conda:
        environment("simulations")
    resources:
        **doubled_on_retry(mem_mb=500, runtime=15),
    params:
        **step(
            "simulations.step:write_simulation",
            function=lambda wildcards: SIMULATIONS[wildcards.simulation].function,
            seed=plan.seed,
            max_runs=settings.max_runs,
            count=lambda wildcards: settings.runs.get(wildcards.simulation),
            default=lambda wildcards: SIMULATIONS[wildcards.simulation].runs,
        ),
    shell:
        STEP


rule timing:
    """Time each method as the sample grows."""
    input:
        after=FIRST_SEEN,
    output:
        table="<run>/tables/timing.csv",
    log:
        "<logs>/timing.log",
    benchmark:
        "<benchmarks>/timing.tsv"
    conda:
        environment("timing")
    threads: TIMING_THREADS
    resources:
        **TIMING_RESOURCES,
    params:
        **step(
            "simulations.timing:write_timing",
            methods={
                name: {
                    "class": method.classifier,
                    "parameters": method.parameters,
                    "power": method.power,
                }
                for name, method in TIMED.items()
            },
            **SWEEP,
        ),
    shell:
        STEP


for timed in plan.user_rules("own_timing", label="timing"):

    rule:
        """Time one of the user's methods. Its table is kept apart, so that no verdict sees it."""
        name:
            timed.name
        input:
            after=FIRST_SEEN,
        output:
            table="<run>/tables/own_timing/{group}.csv",
        log:
            "<logs>/own_timing/{group}.log",
        wildcard_constraints:
            group=timed.groups,
        conda:
            environment(timed.environment, label=timed.label)
        threads: TIMING_THREADS
        resources:
            **TIMING_RESOURCES,
        params:
            **step(
                "simulations.timing:write_timing",
                methods=plan.methods,
                records_failures=True,
                **SWEEP,
            ),
        shell:
            STEP


rule power_part:
    """Measure one share of the rows of the table of power, or of the table of levels."""
    input:
        after=FIRST_SEEN,
    output:
        table=r"<work>/power/{kind,power|levels}_{part,\d+}.csv",
    log:
        "<logs>/power/{kind}_{part}.log",
    conda:
        environment("simulations")
    resources:
        **doubled_on_retry(mem_mb=600, runtime=30),
    params:
        **step(
            "simulations.power:write_part",
            kind=lambda wildcards: wildcards.kind,
            part=lambda wildcards: int(wildcards.part),
            parts=POWER_JOBS,
            seed=settings.seed,
            max_runs=settings.max_runs,
        ),
    shell:
        STEP


rule power:
    """Set `compare` beside published two-sample tests, and measure its levels over 1,000 runs."""
    input:
        rows=expand("<work>/power/power_{part}.csv", part=range(POWER_JOBS)),
        scenarios=expand("<work>/power/levels_{part}.csv", part=range(POWER_JOBS)),
    output:
        power="<run>/tables/power.csv",
        levels="<run>/tables/levels.csv",
    log:
        "<logs>/power.log",
    localrule: True
    conda:
        environment("simulations")
    params:
        **step("simulations.power:write_joined"),
    shell:
        STEP

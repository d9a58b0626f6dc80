# The same rules for each seed and backbone. What the main run also needs is made once, there.

CELLS = {"backbone": settings.study_backbones, "seed": settings.seeds}


use rule backbone as study_backbone with:
    """Run one of a study's other backbones over all images."""
    output:
        pooled="<work>/study/{backbone}/pooled.npz",
        summary="<work>/study/{backbone}/backbone.json",
    log:
        "<logs>/study/{backbone}/backbone.log",
    benchmark:
        "<benchmarks>/study/{backbone}/backbone.tsv"


use rule head as study_head with:
    """Train the head for one backbone and seed."""
    input:
        pooled=backbones.pooled,
    output:
        data="<work>/study/{backbone}/seed-{seed}/data.npz",
        summary="<work>/study/{backbone}/seed-{seed}/head.json",
    log:
        "<logs>/study/{backbone}/seed-{seed}/head.log",
    benchmark:
        "<benchmarks>/study/{backbone}/seed-{seed}/head.tsv"


use rule simulate as study_simulate with:
    """Repeat one simulation with another seed."""
    output:
        table="<work>/study/seed-{seed}/{simulation}.csv",
    log:
        "<logs>/study/seed-{seed}/{simulation}.log",
    benchmark:
        "<benchmarks>/study/seed-{seed}/{simulation}.tsv"


use rule claims as study_claims with:
    """Judge each claim for one backbone and seed."""
    input:
        unpack(plan.study_dataset),
        tables=plan.study_tables,
    output:
        claims="<work>/study/{backbone}/seed-{seed}/claims.csv",
        differences="<work>/study/{backbone}/seed-{seed}/auc_differences.csv",
        numbers="<work>/study/{backbone}/seed-{seed}/numbers.csv",
    log:
        "<logs>/study/{backbone}/seed-{seed}/claims.log",


rule study_tables:
    """Join the verdicts and the differences of all backbones and seeds."""
    input:
        claims=expand("<work>/study/{backbone}/seed-{seed}/claims.csv", **CELLS),
        differences=expand(
            "<work>/study/{backbone}/seed-{seed}/auc_differences.csv", **CELLS
        ),
    output:
        verdicts="<run>/tables/study.csv",
        pairs="<run>/tables/study_differences.csv",
    log:
        "<logs>/study_tables.log",
    localrule: True
    conda:
        environment("figures")
    params:
        **step(
            "report.study:write_tables",
            backbones=CELLS["backbone"],
            seeds=CELLS["seed"],
        ),
    shell:
        STEP


rule study:
    """Write a page on which verdicts survive another seed, and another backbone."""
    input:
        verdicts="<run>/tables/study.csv",
        figure="<run>/figures/study_differences.png",
        images="<work>/images.json",
    output:
        page="<run>/study.html",
    log:
        "<logs>/study.log",
    localrule: True
    conda:
        environment("figures")
    params:
        **step("report.study:write_page", trials=settings.trials),
    shell:
        STEP

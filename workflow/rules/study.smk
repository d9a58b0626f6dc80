# The same rules for each seed and backbone. What the main run also needs is made once, there.

CELL = "{backbone}/seed-{seed}"


use rule backbone as study_backbone with:
    """Run one of a study's other backbones over all images."""
    output:
        pooled=f"{STUDY}/{{backbone}}/pooled.npz",
        summary=f"{STUDY}/{{backbone}}/backbone.json",
    log:
        f"{OUT}/logs/study/{{backbone}}/backbone.log",
    benchmark:
        f"{OUT}/benchmarks/study/{{backbone}}/backbone.tsv"


use rule head as study_head with:
    """Train the head for one backbone and seed."""
    input:
        pooled=branch(
            lambda wildcards: wildcards.backbone == MAIN_BACKBONE,
            then=f"{WORK}/pooled.npz",
            otherwise=f"{STUDY}/{{backbone}}/pooled.npz",
        ),
    output:
        features=f"{STUDY}/{CELL}/features.npz",
        summary=f"{STUDY}/{CELL}/head.json",
        environment=f"{STUDY}/{CELL}/environments/head.json",
    log:
        f"{OUT}/logs/study/{CELL}/head.log",
    benchmark:
        f"{OUT}/benchmarks/study/{CELL}/head.tsv"


use rule fit as study_fit with:
    """Fit the arctan-ratio methods to one shard of draws, for one backbone and seed."""
    input:
        features=f"{STUDY}/{CELL}/features.npz",
    output:
        table=f"{STUDY}/{CELL}/fit_{{tuning}}_{{shard}}.csv",
        fits=temp(f"{STUDY}/{CELL}/fit_{{tuning}}_{{shard}}.npz"),
        environment=f"{STUDY}/{CELL}/environments/fit_{{tuning}}_{{shard}}.json",
    log:
        f"{OUT}/logs/study/{CELL}/fit_{{tuning}}_{{shard}}.log",
    benchmark:
        f"{OUT}/benchmarks/study/{CELL}/fit_{{tuning}}_{{shard}}.tsv"


use rule baselines as study_baselines with:
    """Fit the baselines to one shard of draws, for one backbone and seed."""
    input:
        features=f"{STUDY}/{CELL}/features.npz",
    output:
        table=f"{STUDY}/{CELL}/baselines_{{tuning}}_{{shard}}.csv",
        fits=temp(f"{STUDY}/{CELL}/baselines_{{tuning}}_{{shard}}.npz"),
        environment=f"{STUDY}/{CELL}/environments/baselines_{{tuning}}_{{shard}}.json",
    log:
        f"{OUT}/logs/study/{CELL}/baselines_{{tuning}}_{{shard}}.log",
    benchmark:
        f"{OUT}/benchmarks/study/{CELL}/baselines_{{tuning}}_{{shard}}.tsv"


use rule own_method as study_own_method with:
    """Fit one of the user's methods to one shard of draws, for one backbone and seed."""
    input:
        features=f"{STUDY}/{CELL}/features.npz",
        checked=f"{WORK}/methods/{{method}}.json",
    output:
        table=f"{STUDY}/{CELL}/own_method/{{method}}/{{shard}}.csv",
        fits=temp(f"{STUDY}/{CELL}/own_method/{{method}}/{{shard}}.npz"),
        environment=f"{STUDY}/{CELL}/environments/{{method}}/{{shard}}.json",
    log:
        f"{OUT}/logs/study/{CELL}/{{method}}/{{shard}}.log",
    benchmark:
        f"{OUT}/benchmarks/study/{CELL}/{{method}}/{{shard}}.tsv"


use rule auc_table as study_auc_table with:
    """Join the shards of one backbone and seed."""
    input:
        parts=[f"{STUDY}/{CELL}/{shard}.csv" for shard in SHARDS],
    output:
        table=f"{STUDY}/{CELL}/auc.csv",
        tuning=f"{STUDY}/{CELL}/tuning.csv",
    log:
        f"{OUT}/logs/study/{CELL}/auc_table.log",


use rule simulate as study_simulate with:
    """Repeat one simulation with another seed."""
    output:
        table=f"{STUDY}/seed-{{seed}}/{{simulation}}.csv",
        environment=f"{STUDY}/seed-{{seed}}/environments/{{simulation}}.json",
    log:
        f"{OUT}/logs/study/seed-{{seed}}/{{simulation}}.log",
    benchmark:
        f"{OUT}/benchmarks/study/seed-{{seed}}/{{simulation}}.tsv"


use rule claims as study_claims with:
    """Judge each claim for one backbone and seed."""
    input:
        auc=f"{STUDY}/{CELL}/auc.csv",
        # Times depend on the machine and not on the seed, so one sweep serves all.
        timing=f"{OUT}/tables/timing.csv",
        simulations=branch(
            lambda wildcards: int(wildcards.seed) == SETTINGS["seed"],
            then=[f"{OUT}/tables/{name}.csv" for name in JUDGED_SIMULATIONS],
            otherwise=[
                f"{STUDY}/seed-{{seed}}/{name}.csv" for name in JUDGED_SIMULATIONS
            ],
        ),
    output:
        claims=f"{STUDY}/{CELL}/claims.csv",
        differences=f"{STUDY}/{CELL}/auc_differences.csv",
        numbers=f"{STUDY}/{CELL}/values.csv",
    log:
        f"{OUT}/logs/study/{CELL}/claims.log",


rule study_tables:
    """Join the verdicts and the differences of all backbones and seeds."""
    input:
        claims=expand(
            f"{STUDY}/{CELL}/claims.csv",
            backbone=BACKBONES,
            seed=SETTINGS["seeds"],
        ),
        differences=expand(
            f"{STUDY}/{CELL}/auc_differences.csv",
            backbone=BACKBONES,
            seed=SETTINGS["seeds"],
        ),
    output:
        verdicts=f"{OUT}/tables/study.csv",
        pairs=f"{OUT}/tables/study_differences.csv",
    log:
        f"{OUT}/logs/study_tables.log",
    localrule: True
    conda:
        jobs.environment("figures")
    params:
        python=jobs.python,
        settings=jobs.settings("seeds", backbones=BACKBONES),
        code=jobs.code_hash("study", "figures"),
    shell:
        "{params.python} study:write_tables {params.settings:q} --claims {input.claims:q}"
        " --differences {input.differences:q} --verdicts {output.verdicts:q}"
        " --pairs {output.pairs:q} 2>&1 | tee {log:q}"


rule study:
    """Write a page on which verdicts survive another seed, and another backbone."""
    input:
        verdicts=f"{OUT}/tables/study.csv",
        figure=f"{OUT}/figures/study_differences.png",
        images=f"{WORK}/images.json",
    output:
        page=f"{OUT}/study.html",
    log:
        f"{OUT}/logs/study.log",
    localrule: True
    conda:
        jobs.environment("figures")
    params:
        python=jobs.python,
        settings=jobs.settings("trials"),
        code=jobs.code_hash("study", "figures"),
    shell:
        "{params.python} study:write_page {params.settings:q} --verdicts {input.verdicts:q}"
        " --figure {input.figure:q} --images {input.images:q} --page {output.page:q}"
        " 2>&1 | tee {log:q}"

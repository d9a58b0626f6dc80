# The same rules for each seed and backbone. What the main run also needs is made once, there.

CELL = "{backbone}/seed-{seed}"


use rule backbone as study_backbone with:
    output:
        pooled=f"{STUDY}/{{backbone}}/pooled.npz",
        summary=f"{STUDY}/{{backbone}}/backbone.json",
    log:
        f"{OUT}/logs/study/{{backbone}}/backbone.log",
    benchmark:
        f"{OUT}/benchmarks/study/{{backbone}}/backbone.tsv"


use rule head as study_head with:
    input:
        pooled=study_pooled,
    output:
        features=f"{STUDY}/{CELL}/features.npz",
        summary=f"{STUDY}/{CELL}/head.json",
        environment=f"{STUDY}/{CELL}/environments/head.json",
    log:
        f"{OUT}/logs/study/{CELL}/head.log",
    benchmark:
        f"{OUT}/benchmarks/study/{CELL}/head.tsv"


use rule fit as study_fit with:
    input:
        features=rules.study_head.output.features,
    output:
        table=f"{STUDY}/{CELL}/fit_{{tuning}}_{{shard}}.csv",
        fits=temp(f"{STUDY}/{CELL}/fit_{{tuning}}_{{shard}}.npz"),
        environment=f"{STUDY}/{CELL}/environments/fit_{{tuning}}_{{shard}}.json",
    log:
        f"{OUT}/logs/study/{CELL}/fit_{{tuning}}_{{shard}}.log",
    benchmark:
        f"{OUT}/benchmarks/study/{CELL}/fit_{{tuning}}_{{shard}}.tsv"


use rule baselines as study_baselines with:
    input:
        features=rules.study_head.output.features,
    output:
        table=f"{STUDY}/{CELL}/baselines_{{tuning}}_{{shard}}.csv",
        fits=temp(f"{STUDY}/{CELL}/baselines_{{tuning}}_{{shard}}.npz"),
        environment=f"{STUDY}/{CELL}/environments/baselines_{{tuning}}_{{shard}}.json",
    log:
        f"{OUT}/logs/study/{CELL}/baselines_{{tuning}}_{{shard}}.log",
    benchmark:
        f"{OUT}/benchmarks/study/{CELL}/baselines_{{tuning}}_{{shard}}.tsv"


use rule own_method as study_own_method with:
    input:
        features=rules.study_head.output.features,
        checked=rules.check_method.output.record,
    output:
        table=f"{STUDY}/{CELL}/own_method/{{method}}/{{shard}}.csv",
        fits=temp(f"{STUDY}/{CELL}/own_method/{{method}}/{{shard}}.npz"),
        environment=f"{STUDY}/{CELL}/environments/{{method}}/{{shard}}.json",
    log:
        f"{OUT}/logs/study/{CELL}/{{method}}/{{shard}}.log",
    benchmark:
        f"{OUT}/benchmarks/study/{CELL}/{{method}}/{{shard}}.tsv"


use rule auc_table as study_auc_table with:
    input:
        parts=shards_of(rules.study_fit, rules.study_baselines, rules.study_own_method),
    output:
        table=f"{STUDY}/{CELL}/auc.csv",
        tuning=f"{STUDY}/{CELL}/tuning.csv",
    log:
        f"{OUT}/logs/study/{CELL}/auc_table.log",


use rule simulate as study_simulate with:
    output:
        table=f"{STUDY}/seed-{{seed}}/{{simulation}}.csv",
        environment=f"{STUDY}/seed-{{seed}}/environments/{{simulation}}.json",
    log:
        step=f"{OUT}/logs/study/seed-{{seed}}/{{simulation}}.log",
        record=f"{STUDY}/seed-{{seed}}/recipes/{{simulation}}.txt",
    benchmark:
        f"{OUT}/benchmarks/study/seed-{{seed}}/{{simulation}}.tsv"


# Times depend on the machine and not on the seed, so one sweep serves all.
use rule claims as study_claims with:
    input:
        tables=study_evidence,
    output:
        claims=f"{STUDY}/{CELL}/claims.csv",
        differences=f"{STUDY}/{CELL}/auc_differences.csv",
        numbers=f"{STUDY}/{CELL}/values.csv",
    log:
        f"{OUT}/logs/study/{CELL}/claims.log",


# Join the settings' verdicts and differences.
rule study_tables:
    input:
        claims=expand(
            rules.study_claims.output.claims,
            backbone=BACKBONES,
            seed=SETTINGS["seeds"],
        ),
        differences=expand(
            rules.study_claims.output.differences,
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
        environment("figures")
    params:
        run=RUN,
        settings=settings("seeds", backbones=BACKBONES),
        source=source("study", "figures"),
    shell:
        "{params.run} study:write_tables {params.settings:q} --claims {input.claims:q}"
        " --differences {input.differences:q} --verdicts {output.verdicts:q}"
        " --pairs {output.pairs:q} 2>&1 | tee {log:q}"


rule study:
    """Which verdicts survive another seed, and another backbone."""
    input:
        verdicts=rules.study_tables.output.verdicts,
        figure=rules.study_differences.output.png,
        images=SUBJECT[0],
    output:
        page=f"{OUT}/study.html",
    log:
        f"{OUT}/logs/study.log",
    localrule: True
    conda:
        environment("figures")
    params:
        run=RUN,
        settings=settings("trials"),
        source=source("study", "figures"),
    shell:
        "{params.run} study:write_page {params.settings:q} --verdicts {input.verdicts:q}"
        " --figure {input.figure:q} --images {input.images:q} --page {output.page:q}"
        " 2>&1 | tee {log:q}"

# The verdicts, the record of the run, and what is made of them.


rule claims:
    """Judge each claim from the run's tables."""
    input:
        auc=f"{OUT}/tables/auc.csv",
        timing=f"{OUT}/tables/timing.csv",
        simulations=[f"{OUT}/tables/{name}.csv" for name in JUDGED_SIMULATIONS],
    output:
        claims=report(
            f"{OUT}/tables/claims.csv",
            caption=f"{CAPTIONS}/claims.rst",
            category="Verdicts",
        ),
        differences=f"{OUT}/tables/auc_differences.csv",
        numbers=f"{WORK}/values.csv",
    log:
        f"{OUT}/logs/claims.log",
    localrule: True
    conda:
        jobs.environment("figures")
    params:
        python=jobs.python,
        settings=jobs.settings("contrasts"),
        code=jobs.code_hash("claims", "figures"),
    shell:
        "{params.python} claims:write_claims {params.settings:q} --tables {input:q}"
        " --claims {output.claims:q} --differences {output.differences:q}"
        " --values {output.numbers:q} 2>&1 | tee {log:q}"


rule provenance:
    """Record the configuration, the hashes, and the packages of each kind of step."""
    input:
        images=f"{WORK}/images.json",
        backbone=f"{WORK}/backbone.json",
        head=f"{WORK}/head.json",
        environments=[
            f"{WORK}/environments/download/images.json",
            f"{WORK}/environments/features/head.json",
            f"{WORK}/environments/fit/plain_0.json",
            f"{WORK}/environments/baselines/plain_0.json",
            *expand(f"{WORK}/environments/method-{{method}}/0.json", method=METHODS),
            f"{WORK}/environments/timing/timing.json",
            *expand(
                f"{WORK}/environments/timing-{{method}}/timing.json",
                method=TIMED_METHODS,
            ),
            f"{WORK}/environments/simulations/arctan_ratio.json",
            # Redrawing a figure changes no result.
            ancient(f"{WORK}/environments/figures/fig6_auc.json"),
        ],
        # It is rewritten whenever a result is, so that its commit is the one that made them.
        results=[f"{OUT}/tables/claims.csv", *METRIC_TABLES],
    output:
        provenance=f"{OUT}/provenance.json",
    log:
        f"{OUT}/logs/provenance.log",
    localrule: True
    conda:
        jobs.environment("figures")
    params:
        python=jobs.python,
        settings=jobs.settings(configuration=SETTINGS, files=jobs.user_files()),
        code=jobs.code_hash("provenance", "figures"),
    shell:
        "{params.python} provenance:write_provenance {params.settings:q}"
        " --images {input.images:q} --backbone {input.backbone:q} --head {input.head:q}"
        " --environments {input.environments:q} --provenance {output.provenance:q}"
        " 2>&1 | tee {log:q}"


rule agreement:
    """Set this run's numbers beside those of the reference run."""
    input:
        numbers=f"{WORK}/values.csv",
        provenance=f"{OUT}/provenance.json",
    output:
        table=f"{OUT}/tables/agreement.csv",
    log:
        f"{OUT}/logs/agreement.log",
    localrule: True
    conda:
        jobs.environment("figures")
    params:
        python=jobs.python,
        references=untracked(ROOT / "reference"),
        contents=fingerprints.of_contents(sorted(ROOT.glob("reference/*/*"))),
        code=jobs.code_hash("agreement", "figures"),
    shell:
        "{params.python} agreement:write_agreement --values {input.numbers:q}"
        " --provenance {input.provenance:q} --references {params.references:q}"
        " --table {output.table:q} 2>&1 | tee {log:q}"


rule latex:
    """Write tables and number macros for a manuscript."""
    input:
        claims=f"{OUT}/tables/claims.csv",
        differences=f"{OUT}/tables/auc_differences.csv",
        numbers=f"{WORK}/values.csv",
        metrics=METRIC_TABLES[:1],
        provenance=f"{OUT}/provenance.json",
    output:
        verdicts=f"{OUT}/latex/claims.tex",
        means=f"{OUT}/latex/auc.tex",
        pairs=f"{OUT}/latex/auc_differences.tex",
        macros=f"{OUT}/latex/numbers.tex",
    log:
        f"{OUT}/logs/latex.log",
    localrule: True
    conda:
        jobs.environment("figures")
    params:
        python=jobs.python,
        code=jobs.code_hash("latex", "figures"),
    shell:
        "{params.python} latex:write_latex --claims {input.claims:q}"
        " --differences {input.differences:q} --values {input.numbers:q}"
        " --metrics {input.metrics:q} --provenance {input.provenance:q}"
        " --verdicts {output.verdicts:q} --means {output.means:q} --pairs {output.pairs:q}"
        " --macros {output.macros:q} 2>&1 | tee {log:q}"


rule report:
    """Write one self-contained page: what was found, Figure 6, the verdicts and the other figures."""
    input:
        claims=f"{OUT}/tables/claims.csv",
        numbers=f"{WORK}/values.csv",
        differences=f"{OUT}/tables/auc_differences.csv",
        metrics=METRIC_TABLES[:1],
        ceiling=f"{OUT}/tables/auc_ceiling.csv",
        tuning=f"{OUT}/tables/tuning.csv",
        provenance=f"{OUT}/provenance.json",
        agreement=f"{OUT}/tables/agreement.csv",
        figures=expand(f"{OUT}/figures/{{name}}.png", name=FIGURES),
        pdfs=expand(f"{OUT}/figures/{{name}}.pdf", name=FIGURES),
    output:
        page=f"{OUT}/report.html",
    log:
        f"{OUT}/logs/report.log",
    localrule: True
    conda:
        jobs.environment("figures")
    params:
        python=jobs.python,
        captions=untracked(CAPTIONS),
        contents=fingerprints.of_contents(sorted(CAPTIONS.glob("*.rst"))),
        code=jobs.code_hash("report", "figures"),
    shell:
        "{params.python} report:write_report --claims {input.claims:q}"
        " --values {input.numbers:q} --differences {input.differences:q}"
        " --metrics {input.metrics:q} --ceiling {input.ceiling:q} --tuning {input.tuning:q}"
        " --agreement {input.agreement:q} --provenance {input.provenance:q}"
        " --figures {input.figures:q} --captions {params.captions:q}"
        " --page {output.page:q} 2>&1 | tee {log:q}"

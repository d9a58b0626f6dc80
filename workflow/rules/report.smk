# Its seeds show which verdicts the seed decides.
REFERENCE_STUDY = ROOT / "reference/cifar10/study.csv"


# Judge each claim from the run's tables.
rule claims:
    input:
        tables=expand(f"{OUT}/tables/{{name}}.csv", name=["auc", "timing", *JUDGED]),
    output:
        claims=report(
            f"{OUT}/tables/claims.csv",
            caption=caption_file("claims"),
            category="Verdicts",
        ),
        differences=f"{OUT}/tables/auc_differences.csv",
        numbers=f"{WORK}/values.csv",
    log:
        f"{OUT}/logs/claims.log",
    localrule: True
    conda:
        environment("figures")
    params:
        run=RUN,
        settings=settings("contrasts"),
        study=untracked(REFERENCE_STUDY),
        contents=fingerprints.of_contents([REFERENCE_STUDY]),
        source=source("claims", "figures"),
    shell:
        "{params.run} claims:write_claims {params.settings:q} --study {params.study:q}"
        " --tables {input.tables:q} --claims {output.claims:q}"
        " --differences {output.differences:q} --values {output.numbers:q}"
        " 2>&1 | tee {log:q}"


# Record the configuration, the hashes, and one environment of each kind of step.
rule provenance:
    input:
        images=SUBJECT[0],
        backbone=SUBJECT[1],
        head=rules.head.output.summary,
        environments=[
            f"{WORK}/environments/download/images.json",
            rules.head.output.environment,
            *expand(rules.fit.output.environment, tuning="plain", shard=0),
            *expand(rules.baselines.output.environment, tuning="plain", shard=0),
            *expand(rules.own_method.output.environment, method=METHODS, shard=0),
            rules.timing.output.environment,
            *expand(rules.own_timing.output.environment, method=TIMED),
            *expand(rules.simulate.output.environment, simulation=SIMULATIONS[0]),
            # Redrawing a figure changes no result.
            ancient(rules.fig6_auc.output.environment),
        ],
        # Rewritten whenever a result is, so that the commit is the one that made it.
        results=[rules.claims.output.claims, *METRIC_TABLES],
    output:
        provenance=f"{OUT}/provenance.json",
    log:
        f"{OUT}/logs/provenance.log",
    localrule: True
    conda:
        environment("figures")
    params:
        run=RUN,
        settings=settings(configuration=SETTINGS, files=users_files()),
        source=source("report", "figures"),
    shell:
        "{params.run} report:write_provenance"
        " {params.settings:q} --images {input.images:q}"
        " --backbone {input.backbone:q} --head {input.head:q}"
        " --environments {input.environments:q} --provenance {output.provenance:q}"
        " 2>&1 | tee {log:q}"


# Set this run's numbers beside those of the reference run.
rule agreement:
    input:
        numbers=rules.claims.output.numbers,
        provenance=rules.provenance.output.provenance,
    output:
        table=f"{OUT}/tables/agreement.csv",
    log:
        f"{OUT}/logs/agreement.log",
    localrule: True
    conda:
        environment("figures")
    params:
        run=RUN,
        references=untracked(ROOT / "reference"),
        contents=fingerprints.of_contents(sorted(ROOT.glob("reference/*/*"))),
        source=source("agreement", "figures"),
    shell:
        "{params.run} agreement:write_agreement --values {input.numbers:q}"
        " --provenance {input.provenance:q} --references {params.references:q}"
        " --table {output.table:q} 2>&1 | tee {log:q}"


# Tables and number macros for a manuscript.
rule latex:
    input:
        claims=rules.claims.output.claims,
        differences=rules.claims.output.differences,
        numbers=rules.claims.output.numbers,
        metrics=METRIC_TABLES,
        provenance=rules.provenance.output.provenance,
    output:
        verdicts=f"{OUT}/latex/claims.tex",
        means=f"{OUT}/latex/auc.tex",
        pairs=f"{OUT}/latex/auc_differences.tex",
        macros=f"{OUT}/latex/numbers.tex",
    log:
        f"{OUT}/logs/latex.log",
    localrule: True
    conda:
        environment("figures")
    params:
        run=RUN,
        source=source("latex", "figures"),
    shell:
        "{params.run} latex:write_latex --claims {input.claims:q}"
        " --differences {input.differences:q} --values {input.numbers:q}"
        " --metrics {input.metrics:q} --provenance {input.provenance:q} --verdicts {output.verdicts:q}"
        " --means {output.means:q} --pairs {output.pairs:q} --macros {output.macros:q}"
        " 2>&1 | tee {log:q}"


# One self-contained page: verdicts first, then the figures.
rule report:
    input:
        claims=rules.claims.output.claims,
        numbers=rules.claims.output.numbers,
        differences=[rules.claims.output.differences, *METRIC_TABLES[1:]],
        tuning=rules.auc_table.output.tuning,
        provenance=rules.provenance.output.provenance,
        agreement=rules.agreement.output.table,
        figures=figure_files(ALL_FIGURES, ["png"]),
        pdfs=figure_files(ALL_FIGURES, ["pdf"]),
    output:
        page=f"{OUT}/report.html",
    log:
        f"{OUT}/logs/report.log",
    localrule: True
    conda:
        environment("figures")
    params:
        run=RUN,
        settings=settings(
            captions={
                name: Path(caption_file(name)).read_text("utf-8")
                for name in ALL_FIGURES
            }
        ),
        source=source("report", "figures"),
    shell:
        "{params.run} report:write_report"
        " {params.settings:q} --claims {input.claims:q} --agreement {input.agreement:q}"
        " --values {input.numbers:q} --tuning {input.tuning:q}"
        " --differences {input.differences:q} --provenance {input.provenance:q}"
        " --figures {input.figures:q} --page {output.page:q} 2>&1 | tee {log:q}"

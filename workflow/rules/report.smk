# The verdicts, the record of the run, and what is made of them.

from rocarc.paper.claims.catalogue import JUDGED_SIMULATIONS
from rocarc.paper.launch import recorded

METRICS_TABLE = ["<run>/tables/metrics.csv"] if settings.metrics else []
REFERENCES = untracked(str(ROOT / "reference"))
RECORDS = untracked(str(RUN.records))


rule claims:
    """Judge each claim from the run's tables."""
    input:
        data="<work>/figure6/data.npz",
        values="<work>/figure6/values.csv",
        tables=expand("<run>/tables/{name}.csv", name=["timing", *JUDGED_SIMULATIONS]),
    output:
        claims=report(
            "<run>/tables/claims.csv",
            caption="../report/claims.rst",
            category="Verdicts",
        ),
        differences="<run>/tables/auc_differences.csv",
        numbers="<work>/values.csv",
    log:
        "<logs>/claims.log",
    localrule: True
    conda:
        environment("figures")
    params:
        **step(
            "claims.step:write_claims",
            contrasts=settings.contrasts,
            n_neg=settings.n_neg,
        ),
    shell:
        STEP


rule provenance:
    """Record the configuration, the hashes, and the packages of each kind of step."""
    input:
        images="<work>/images.json",
        backbone="<work>/backbone.json",
        head="<work>/head.json",
        results=expand(
            "<run>/tables/{name}.csv", name=["claims", *figures.report_tables]
        ),
    output:
        provenance="<provenance>",
    log:
        "<logs>/provenance.log",
    localrule: True
    conda:
        environment("figures")
    params:
        **step(
            "report.provenance:write_paper",
            records=RECORDS,
            **recorded.of_paper(settings),
        ),
    shell:
        STEP


rule agreement:
    """Set this run's numbers beside those of the reference run."""
    input:
        numbers="<work>/values.csv",
        provenance="<provenance>",
    output:
        table="<run>/tables/agreement.csv",
    log:
        "<logs>/agreement.log",
    localrule: True
    conda:
        environment("figures")
    params:
        **step(
            "claims.agreement:write_agreement",
            references=REFERENCES,
            sha256=lambda wildcards: fingerprints.of_contents(ROOT / "reference"),
        ),
    shell:
        STEP


rule latex:
    """Write tables and number macros for a manuscript."""
    input:
        claims="<run>/tables/claims.csv",
        differences="<run>/tables/auc_differences.csv",
        numbers="<work>/values.csv",
        metrics=METRICS_TABLE,
        timings=figures.timings,
        provenance="<provenance>",
    output:
        verdicts="<run>/latex/claims.tex",
        means="<run>/latex/auc.tex",
        pairs="<run>/latex/auc_differences.tex",
        macros="<run>/latex/numbers.tex",
    log:
        "<logs>/latex.log",
    localrule: True
    conda:
        environment("figures")
    params:
        **step("report.latex:write_latex"),
    shell:
        STEP


rule report:
    """Write one self-contained page: what was found, its scope, the verdicts and the figures."""
    input:
        claims="<run>/tables/claims.csv",
        numbers="<work>/values.csv",
        differences="<run>/tables/auc_differences.csv",
        metrics=METRICS_TABLE,
        ceiling="<run>/tables/auc_ceiling.csv",
        fits="<work>/figure6/fits.csv",
        estimates="<run>/tables/estimates.csv",
        timings=figures.timings,
        provenance="<provenance>",
        agreement="<run>/tables/agreement.csv",
        figures=expand("<run>/figures/{name}.png", name=figures.in_report),
    output:
        page="<run>/report.html",
    log:
        "<logs>/report.log",
    localrule: True
    conda:
        environment("figures")
    params:
        **step(
            "report.page:write_report",
            captions=figures.captions,
            timed_labels=figures.timed_labels,
            references=REFERENCES,
            records=RECORDS,
            other_targets=[
                "leaderboard",
                "study",
                "power",
                "levels",
                *figures.optional,
            ],
        ),
    shell:
        STEP

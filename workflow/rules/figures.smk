# One rule a figure, so that each is a target under the name of its file.

# The summaries whose titles stand under a figure that rests on the features.
FEATURE_SUMMARIES = [f"{WORK}/images.json", f"{WORK}/backbone.json"]
if not HAS_HEAD:
    FEATURE_SUMMARIES.append(f"{WORK}/head.json")

# The figures that need no images.
SIMULATED_FIGURES = {
    "fig7_timing": {
        "description": "Draw Figure 7: the time of one fit against the sample size.",
        "tables": [
            f"{OUT}/tables/timing.csv",
            *expand(f"{OUT}/tables/own_timing/{{method}}.csv", method=TIMED_METHODS),
        ],
        "settings": ["labels"],
    },
    "fig8_arctan_ratio": {
        "description": "Draw Figure 8: the estimated angle beside the true one.",
        "tables": [
            f"{OUT}/tables/arctan_ratio.csv",
            f"{OUT}/tables/averaged_ratio.csv",
        ],
    },
    "tv_bounds": {
        "description": "Draw total variation against arc length, between its bounds.",
        "tables": [f"{OUT}/tables/tv_bounds.csv"],
    },
    "convergence": {
        "description": "Draw the kernel fit's error as the sample grows.",
        "tables": [f"{OUT}/tables/convergence.csv"],
    },
    "log_ratio": {
        "description": "Draw the log-ratio model's line beside the true one.",
        "tables": [f"{OUT}/tables/log_ratio.csv"],
    },
    "roc_area": {
        "description": "Draw the area formula beside the maximal AUC in closed form.",
        "tables": [f"{OUT}/tables/roc_area.csv"],
    },
    "coverage": {
        "description": "Draw how often the library's bounds and its test were wrong.",
        "tables": [f"{OUT}/tables/coverage.csv"],
    },
}
# The report's figures, in its order.
FIGURES = {
    "fig6_auc": {
        "description": "Draw Figure 6: the test AUC against the number of positives.",
        "tables": [f"{OUT}/tables/auc.csv", f"{OUT}/tables/auc_ceiling.csv"],
        "subject": FEATURE_SUMMARIES,
        "settings": ["show", "labels"],
    },
}
for metric in METRICS:
    FIGURES[f"metric_{metric}"] = FIGURES["fig6_auc"] | {
        "description": f"Draw Figure 6's plot for the metric {metric}.",
        "tables": [f"{WORK}/metrics/{metric}.csv"],
        "function": "metric",
    }
FIGURES |= SIMULATED_FIGURES
STUDY_FIGURES = {
    "study_differences": {
        "description": "Draw Figure 6's paired differences for each seed and backbone.",
        "tables": [f"{OUT}/tables/study_differences.csv"],
        "subject": [f"{WORK}/images.json"],
    },
}

for figure, plan in (FIGURES | STUDY_FIGURES).items():
    # The name of the function that draws it, and of its caption.
    function = plan.get("function", figure)

    rule:
        name:
            figure
        input:
            tables=plan["tables"],
            subject=plan.get("subject", []),
        output:
            pdf=f"{OUT}/figures/{figure}.pdf",
            png=report(
                f"{OUT}/figures/{figure}.png",
                caption=f"{CAPTIONS}/{function}.rst",
                category="Figures",
                labels={"figure": figure},
            ),
            environment=f"{WORK}/environments/figures/{figure}.json",
        log:
            f"{OUT}/logs/{figure}.log",
        group:
            "figures"
        conda:
            jobs.environment("figures")
        resources:
            **doubled_on_retry(mem_mb=400, runtime=3),
        params:
            python=jobs.python,
            function=function,
            settings=jobs.settings(*plan.get("settings", [])),
            code=jobs.code_hash("figures.step", "figures"),
        shell:
            "{params.python} figures.step:write_figure {params.settings:q}"
            " --name {params.function} --tables {input.tables:q} --subject {input.subject:q}"
            " --pdf {output.pdf:q} --png {output.png:q}"
            " --environment {output.environment:q} 2>&1 | tee {log:q}"

    # A docstring cannot vary within a loop, so the description is set afterwards.
    getattr(rules, figure).rule.docstring = plan["description"]

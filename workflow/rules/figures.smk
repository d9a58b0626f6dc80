FEATURES = SUBJECT if HAS_HEAD else [*SUBJECT, rules.head.output.summary]
SUBJECTS = dict.fromkeys(FIGURE_6, FEATURES) | {"study_differences": SUBJECT[:1]}
DRAWN_FROM = {
    figure: [f"{OUT}/tables/{table}.csv" for table in tables]
    for figure, tables in (
        FIGURES | {"study_differences": ["study_differences"]}
    ).items()
} | {f"metric_{name}": [f"{WORK}/metrics/{name}.csv"] for name in METRICS}

# One rule a figure, so that each is a target under the name of its file.
for figure, tables in DRAWN_FROM.items():

    rule:
        name:
            figure
        input:
            tables=tables,
            subject=SUBJECTS.get(figure, []),
        output:
            pdf=f"{OUT}/figures/{figure}.pdf",
            png=reported_figure(figure),
            environment=f"{WORK}/environments/figures/{figure}.json",
        log:
            step=f"{OUT}/logs/{figure}.log",
            record=f"{WORK}/recipes/figures/{figure}.txt",
        group:
            "figures"
        conda:
            environment("figures")
        resources:
            **needs(megabytes=400, minutes=3),
        params:
            run=RUN,
            name=kind_of(figure),
            settings=settings("show") if figure in FIGURE_6 else settings(),
            recipe=recipe(
                settings(tables=FIGURES.get(figure)), source("figures", "figures")
            ),
        shell:
            "{params.run} figures:write_figure {params.settings:q}"
            " --name {params.name} --tables {input.tables:q}"
            " --subject {input.subject:q} --pdf {output.pdf:q} --png {output.png:q}"
            " --environment {output.environment:q} 2>&1 | tee {log.step:q}"
            " && echo {params.recipe} > {log.record:q}"

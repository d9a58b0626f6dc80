# Figures for a manuscript, drawn as the key `figures` says.


rule manuscript_figure:
    """Draw one figure in one format, with no title and no footer."""
    input:
        tables=figures.tables,
    output:
        file="<run>/manuscript/{figure}.{format,pdf|svg|png}",
    log:
        "<logs>/manuscript/{figure}.{format}.log",
    wildcard_constraints:
        figure=any_of(figures.in_manuscript),
    localrule: True
    conda:
        environment("figures")
    params:
        **step(
            "report.figures.step:write_manuscript_figure",
            function=figures.function,
            options=figures.manuscript_options,
            colours=settings.figures["colours"],
            style=figures.style,
        ),
    shell:
        STEP


rule manuscript:
    """Write the figures, the LaTeX tables and the macros for a manuscript."""
    input:
        figures=expand(
            "<run>/manuscript/{name}.{format}",
            name=figures.in_manuscript,
            format=settings.figures["formats"],
        ),
        after=["<run>/latex/numbers.tex"] * (not settings.is_for_leaderboard)
        + ["<run>/latex/leaderboard.tex"] * bool(settings.datasets),
    output:
        contents="<work>/manuscript.json",
    log:
        "<logs>/manuscript.log",
    localrule: True
    conda:
        environment("figures")
    params:
        **step("report.tidying:write_manuscript", records=RECORDS),
    shell:
        STEP

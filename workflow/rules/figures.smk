# The figures that paper/report/figures/catalogue.py declares.


rule figure:
    """Draw one figure, as PDF and PNG."""
    input:
        tables=figures.tables,
        subject=figures.subject,
    output:
        pdf="<run>/figures/{figure}.pdf",
        png=report(
            "<run>/figures/{figure}.png",
            caption="../report/figure.rst",
            category="Figures",
            labels={"figure": "{figure}"},
        ),
    log:
        "<logs>/figures/{figure}.log",
    wildcard_constraints:
        figure=any_of(figures.all),
    group:
        "figures"
    conda:
        environment("figures")
    resources:
        **doubled_on_retry(mem_mb=400, runtime=3),
    params:
        **step(
            "report.figures.step:write_figure",
            function=figures.function,
            options=figures.options,
            is_simulated=figures.is_simulated,
            style=figures.style,
        ),
        caption=lambda wildcards, input: figures.all[wildcards.figure].caption,
    shell:
        STEP


for name in [name for name in figures.all if name not in figures.of_leaderboard]:

    rule:
        """Draw the figure of this name."""
        name:
            name
        input:
            expand("<run>/figures/{name}.{kind}", name=name, kind=["pdf", "png"]),


rule simulations:
    """Draw every figure that needs no images."""
    input:
        expand("<run>/figures/{name}.png", name=figures.simulated),

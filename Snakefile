# Reproduces "Estimating the Arc Length of the Optimal ROC Curve and Lower Bounding the
# Maximal AUC" (Song Liu, NeurIPS 2022).

from pathlib import Path

from snakemake.utils import min_version

min_version("9.27")

ROOT = Path(str(workflow.current_basedir)).absolute()


configfile: ROOT / "config/config.yaml"


report: "workflow/report/workflow.rst"


include: "workflow/rules/common.smk"
include: "workflow/rules/container.smk"
include: "workflow/rules/data.smk"
include: "workflow/rules/features.smk"
include: "workflow/rules/fit.smk"
include: "workflow/rules/metrics.smk"
include: "workflow/rules/timing.smk"
include: "workflow/rules/simulations.smk"
include: "workflow/rules/figures.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/study.smk"
include: "workflow/rules/leaderboard.smk"
include: "workflow/rules/stage.smk"


rule all:
    """Make every figure, the verdicts and the report."""
    default_target: True
    input:
        rules.report.output,
        rules.latex.output,
        expand(f"{OUT}/figures/{{name}}.{{kind}}", name=FIGURES, kind=["pdf", "png"]),


rule simulations:
    """Draw every figure that needs no images."""
    input:
        expand(
            f"{OUT}/figures/{{name}}.{{kind}}",
            name=SIMULATED_FIGURES,
            kind=["pdf", "png"],
        ),

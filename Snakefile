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
include: "workflow/rules/benchmark.smk"
include: "workflow/rules/simulations.smk"
include: "workflow/rules/figures.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/study.smk"
include: "workflow/rules/leaderboard.smk"
include: "workflow/rules/manuscript.smk"
include: "workflow/rules/stage.smk"


rule all:
    """Make every figure, the verdicts and the report."""
    default_target: True
    input:
        "<run>/report.html",
        rules.latex.output,

# The image in which `container: PATH` runs every step.

from snakemake.settings.types import DeploymentMethod

from rocarc.paper.preflight import apptainer

if SETTINGS["container"]:
    workflow.deployment_settings.imply_deployment_method(DeploymentMethod.APPTAINER)

    containerized: SETTINGS["container"]


IMAGE_BASE = ROOT / "envs/tools/container-base.yaml"
IMAGE_ENVIRONMENTS = apptainer.environments_for(ROOT, SETTINGS)


rule container_image:
    """Build an Apptainer image with the locked environments, and those of the user's methods."""
    output:
        image="results/rocarc.sif",
    log:
        "results/rocarc.sif.log",
    localrule: True
    conda:
        jobs.environment(
            "baselines" if engine.is_containerizing() else "tools/container"
        )
    container:
        None
    threads: 8
    params:
        python=jobs.python,
        base=untracked(IMAGE_BASE),
        environments=untracked(IMAGE_ENVIRONMENTS),
        contents=sorted(map(apptainer.prefix_of, [IMAGE_BASE, *IMAGE_ENVIRONMENTS])),
        code=jobs.code_hash("preflight.apptainer", "tools/container"),
    shell:
        "{params.python} preflight.apptainer:write_image --base {params.base:q}"
        " --environments {params.environments:q} --image {output.image:q} 2>&1 | tee {log:q}"

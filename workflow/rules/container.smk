# The image that `container: PATH` runs every step in.

if SETTINGS["container"]:
    workflow.deployment_settings.imply_deployment_method(DeploymentMethod.APPTAINER)
    paths = [ROOT, SETTINGS["cache"], SETTINGS["data"], *users_files()]
    try:
        os.environ.update(apptainer.variables(paths))
    except InputError as error:
        raise WorkflowError(str(error)) from None

    containerized: SETTINGS["container"]


IMAGE_ENVIRONMENTS = sorted(
    {*ROOT.glob("envs/locked/*.yaml")}
    | {
        Path(method["environment"]).absolute()
        for method in SETTINGS["methods"].values()
        if "environment" in method
    }
)
IMAGE_BASE = ROOT / "envs/container-base.yaml"


rule container_image:
    """An Apptainer image with the locked environments, and those of the user's methods."""
    output:
        image="results/rocarc.sif",
    log:
        "results/rocarc.sif.log",
    localrule: True
    conda:
        unless_containerizing(environment("container"))
    container:
        None
    threads: 8
    params:
        run=RUN,
        base=untracked(IMAGE_BASE),
        environments=untracked(IMAGE_ENVIRONMENTS),
        contents=fingerprints.of_contents([IMAGE_BASE, *IMAGE_ENVIRONMENTS]),
        source=source("preflight.apptainer", "container"),
    shell:
        "{params.run} preflight.apptainer:write_image --base {params.base:q}"
        " --environments {params.environments:q} --image {output.image:q} 2>&1 | tee {log:q}"

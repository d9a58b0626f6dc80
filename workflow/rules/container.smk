# The image in which `container: PATH` runs every step.

from rocarc.paper.launch import apptainer

if settings.container:

    containerized: settings.container


IMAGE_FILES = [
    ROOT / "envs/tools/container-base.yaml",
    *apptainer.environments_for(ROOT, settings),
]


rule container_image:
    """Build an Apptainer image with the locked environments, and those of the user's methods."""
    output:
        image="<results>/rocarc.sif",
    log:
        "<results>/rocarc.sif.log",
    localrule: True
    conda:
        environment("tools/container")
    container:
        None
    threads: 8
    params:
        **step(
            "launch.apptainer:write_image",
            files=untracked(list(map(str, IMAGE_FILES))),
            prefixes=sorted(map(apptainer.prefix_of, IMAGE_FILES)),
        ),
    shell:
        STEP

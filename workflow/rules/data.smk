DOWNLOAD_KEYS = (
    ["sources", "cache", "download_timeout"] if SETTINGS["data"] == "cifar10" else []
)


rule images:
    """Download or read the images. Local, since compute nodes often have no network."""
    localrule: True
    output:
        images=f"{WORK}/images.npz",
        summary=f"{WORK}/images.json",
        environment=f"{WORK}/environments/download/images.json",
    params:
        settings=settings("data", "image_size", *DOWNLOAD_KEYS),
        stamp=stamp("data"),
        source=source("images"),
    resources:
        mem_mb=growing(1500),
        runtime=growing(60),
    log:
        f"{OUT}/logs/images.log",
    benchmark:
        f"{OUT}/benchmarks/images.tsv"
    conda:
        "../../envs/download.yaml"
    shell:
        "python -m rocarc.steps images {params.settings:q}"
        " --images {output.images:q} --summary {output.summary:q}"
        " --environment {output.environment:q} 2>&1 | tee {log:q}"


rule check_draws:
    """Refuse a class that is too small for the draws, before the backbone runs."""
    localrule: True
    input:
        summary=rules.images.output.summary,
    output:
        touch(f"{WORK}/draws_checked"),
    params:
        settings=settings("n_pos", "n_neg"),
        source=source("check_draws"),
    log:
        f"{OUT}/logs/check_draws.log",
    conda:
        "../../envs/download.yaml"
    shell:
        "python -m rocarc.steps check_draws {params.settings:q}"
        " --summary {input.summary:q} 2>&1 | tee {log:q}"


rule pretrained_weights:
    localrule: True
    output:
        weights=f"{WORK}/{{backbone,resnet18|resnet50}}.safetensors",
    params:
        source=source("weights"),
    log:
        f"{OUT}/logs/weights_{{backbone}}.log",
    conda:
        "../../envs/download.yaml"
    shell:
        "python -m rocarc.steps weights --backbone {wildcards.backbone}"
        " --weights {output.weights:q} 2>&1 | tee {log:q}"

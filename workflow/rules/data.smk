DOWNLOAD_KEYS = (
    ["sources", "cache", "download_timeout"] if SETTINGS["data"] == "cifar10" else []
)


# Download or read the images. Local, since compute nodes often have no network.
rule images:
    output:
        images=f"{WORK}/images.npz",
        summary=f"{WORK}/images.json",
        environment=f"{WORK}/environments/download/images.json",
    log:
        f"{OUT}/logs/images.log",
    benchmark:
        f"{OUT}/benchmarks/images.tsv"
    localrule: True
    conda:
        environment("download")
    resources:
        **needs(megabytes=1500, minutes=60),
    params:
        run=RUN,
        settings=settings("data", "image_size", "stamp", *DOWNLOAD_KEYS),
        n_pos=untracked(max(SETTINGS["n_pos"])),
        n_neg=untracked(SETTINGS["n_neg"]),
        source=source("datasets.obtain", "download"),
    shell:
        "{params.run} datasets.obtain:write_images {params.settings:q}"
        " --n_pos {params.n_pos} --n_neg {params.n_neg}"
        " --images {output.images:q} --summary {output.summary:q}"
        " --environment {output.environment:q} 2>&1 | tee {log:q}"


# Download the ImageNet weights.
rule pretrained_weights:
    output:
        weights=f"{WORK}/{{backbone,resnet18|resnet50}}.safetensors",
    log:
        f"{OUT}/logs/weights_{{backbone}}.log",
    localrule: True
    conda:
        environment("download")
    params:
        run=RUN,
        module="datasets.obtain",
        source=source("datasets.obtain", "download"),
    shell:
        "{params.run} {params.module}:write_weights"
        " --backbone {wildcards.backbone}"
        " --weights {output.weights:q} 2>&1 | tee {log:q}"


# The same for timm, whose own code knows where a model's weights are.
use rule pretrained_weights as timm_weights with:
    output:
        weights=f"{WORK}/{{backbone,timm/.+}}.safetensors",
    conda:
        environment(TORCH)
    params:
        module="features.timm_models",
        source=source("features.timm_models", TORCH),


if SETTINGS["features"]:
    GIVEN = "datasets.published" if IS_PUBLISHED else "datasets.given_features"

    ruleorder: given_features > backbone > images

    # Check the user's pooled features. They stand in for the images and the backbone.
    rule given_features:
        output:
            pooled=f"{WORK}/pooled.npz",
            images=f"{WORK}/images.json",
            summary=f"{WORK}/backbone.json",
            environment=f"{WORK}/environments/download/images.json",
        log:
            f"{OUT}/logs/given_features.log",
        localrule: True
        conda:
            environment("download")
        params:
            run=RUN,
            settings=settings("features", "stamp"),
            n_pos=untracked(max(SETTINGS["n_pos"])),
            n_neg=untracked(SETTINGS["n_neg"]),
            source=source(GIVEN, "download"),
        shell:
            f"{{params.run}} {GIVEN}:write_given"
            " {params.settings:q}"
            " --n_pos {params.n_pos} --n_neg {params.n_neg} --pooled {output.pooled:q}"
            " --images {output.images:q} --summary {output.summary:q}"
            " --environment {output.environment:q} 2>&1 | tee {log:q}"

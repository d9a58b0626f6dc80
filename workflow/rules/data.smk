# The images and the weights. These rules are local, since compute nodes often have no network.


rule images:
    """Download CIFAR-10, or read the user's images, and put them in a fixed order."""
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
        jobs.environment("download")
    resources:
        **doubled_on_retry(mem_mb=1500, runtime=60),
    params:
        python=jobs.python,
        settings=jobs.settings("data", "image_size", "stamp"),
        download=untracked(jobs.settings("sources", "cache", "download_timeout")),
        checksums=checksums_of(SETTINGS),
        n_pos=untracked(max(SETTINGS["n_pos"])),
        n_neg=untracked(SETTINGS["n_neg"]),
        version=jobs.version("images", "download"),
    shell:
        "{params.python} datasets.obtain:write_images {params.settings:q} {params.download:q}"
        " --n_pos {params.n_pos} --n_neg {params.n_neg}"
        " --images {output.images:q} --summary {output.summary:q}"
        " --environment {output.environment:q} 2>&1 | tee {log:q}"


rule published_weights:
    """Check and copy the committed weights of our rebuild of the paper's network."""
    output:
        weights=f"{WORK}/published.safetensors",
    log:
        f"{OUT}/logs/weights_published.log",
    localrule: True
    conda:
        jobs.environment("download")
    params:
        python=jobs.python,
        contents=fingerprints.of_contents(
            [ROOT / "reference/paper-cpu/weights.safetensors"]
        ),
    shell:
        "{params.python} datasets.published:write_weights"
        " --weights {output.weights:q} 2>&1 | tee {log:q}"


rule pretrained_weights:
    """Download a ResNet's ImageNet weights."""
    output:
        weights=f"{WORK}/{{backbone,resnet18|resnet50}}.safetensors",
    log:
        f"{OUT}/logs/weights_{{backbone}}.log",
    localrule: True
    conda:
        jobs.environment("download")
    params:
        python=jobs.python,
        module=untracked("datasets.obtain"),
        version=jobs.version("pretrained_weights"),
    shell:
        "{params.python} {params.module}:write_weights --backbone {wildcards.backbone}"
        " --weights {output.weights:q} 2>&1 | tee {log:q}"


use rule pretrained_weights as timm_weights with:
    """Download a timm model's weights. Only timm itself knows where they are."""
    output:
        weights=f"{WORK}/{{backbone,timm/.+}}.safetensors",
    conda:
        jobs.environment(TORCH)
    params:
        module=untracked("features.timm_models"),


if SETTINGS["features"]:

    ruleorder: given_features > backbone > images

    rule given_features:
        """Check the user's or the published features, which replace the images and the backbone."""
        output:
            pooled=f"{WORK}/pooled.npz",
            images=f"{WORK}/images.json",
            summary=f"{WORK}/backbone.json",
            environment=f"{WORK}/environments/download/images.json",
        log:
            f"{OUT}/logs/given_features.log",
        localrule: True
        conda:
            jobs.environment("download")
        params:
            python=jobs.python,
            module=untracked(
                "datasets.published"
                if SETTINGS["features"] == "published"
                else "datasets.given_features"
            ),
            settings=jobs.settings("features", "stamp"),
            n_pos=untracked(max(SETTINGS["n_pos"])),
            n_neg=untracked(SETTINGS["n_neg"]),
            version=jobs.version("given_features", "download"),
        shell:
            "{params.python} {params.module}:write_given {params.settings:q}"
            " --n_pos {params.n_pos} --n_neg {params.n_neg} --pooled {output.pooled:q}"
            " --images {output.images:q} --summary {output.summary:q}"
            " --environment {output.environment:q} 2>&1 | tee {log:q}"

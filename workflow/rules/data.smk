# The images and the weights. These rules are local, since compute nodes often have no network.

DRAW_SIZES = {
    "n_pos": untracked(settings.most_positives),
    "n_neg": untracked(settings.n_neg),
}


rule images:
    """Download CIFAR-10, or read the user's images, and put them in a fixed order."""
    input:
        after=FIRST_SEEN,
    output:
        images="<work>/images.npz",
        summary="<work>/images.json",
    log:
        "<logs>/images.log",
    benchmark:
        "<benchmarks>/images.tsv"
    # Draws that the images cannot supply then stop the run first.
    priority: 10
    localrule: True
    conda:
        environment("download", pinned=False)
    resources:
        **doubled_on_retry(mem_mb=1500, runtime=60),
    params:
        **step(
            "data.obtain:write_images",
            version=VERSIONS["images"],
            data=settings.data,
            stamp=RUN.stamp,
            image_size=settings.image_size,
            checksums=settings.checksums,
            seed=untracked(settings.seed),
            results=untracked(str(FOLDER.parent)),
            download=untracked(
                {
                    "sources_variable": RUN.sources_variable,
                    "cache": settings.cache,
                    "timeout": settings.download_timeout,
                    "same_network": backbones.for_local_copy(),
                }
            ),
            **DRAW_SIZES,
        ),
    shell:
        STEP


rule published_weights:
    """Check and copy the committed weights of our rebuild of the paper's network."""
    output:
        weights="<work>/published.safetensors",
    log:
        "<logs>/weights_published.log",
    localrule: True
    conda:
        environment("download", pinned=False)
    params:
        **step(
            "data.published:write_weights",
            version=VERSIONS["pretrained_weights"],
            sha256=fingerprints.of_contents(
                ROOT / "reference/paper-cpu/weights.safetensors"
            ),
        ),
    shell:
        STEP


rule pretrained_weights:
    """Download a ResNet's ImageNet weights."""
    output:
        weights="<work>/{backbone,resnet18|resnet50}.safetensors",
    log:
        "<logs>/weights_{backbone}.log",
    localrule: True
    conda:
        environment("download", pinned=False)
    params:
        **step(
            "data.obtain:write_weights",
            version=VERSIONS["pretrained_weights"],
            backbone=backbones.name,
        ),
    shell:
        STEP


use rule pretrained_weights as timm_weights with:
    """Download a timm model's weights. Only timm itself knows where they are."""
    output:
        weights="<work>/{backbone,timm/.+}.safetensors",
    conda:
        environment("features", pinned=False)
    params:
        **step(
            "features.timm_models:write_weights",
            version=VERSIONS["pretrained_weights"],
            backbone=backbones.name,
        ),


if settings.features:

    ruleorder: given_features > backbone > images

    rule given_features:
        """Check the user's or the published features, which replace the images and the backbone."""
        input:
            after=FIRST_SEEN,
        output:
            pooled="<work>/pooled.npz",
            images="<work>/images.json",
            summary="<work>/backbone.json",
        log:
            "<logs>/given_features.log",
        priority: 10
        localrule: True
        conda:
            environment("download", pinned=False)
        params:
            **step(
                (
                    "data.published:write_given"
                    if settings.features == "published"
                    else "data.given_features:write_given"
                ),
                version=VERSIONS["given_features"],
                features=settings.features,
                stamp=RUN.stamp,
                **DRAW_SIZES,
            ),
        shell:
            STEP

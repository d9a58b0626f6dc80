# From the images to the columns that Figure 6's methods see. The device is untracked, so results
# from a GPU stay current on a machine that has none.

ON_GPU = settings.device == "cuda"
# The fast recipe is for CPUs alone. Apple's GPU, for which the device stays `auto`, trains only
# when it is asked for, since a checkpoint belongs to one device.
TRAINING_DEVICE = settings.device
if settings.backbone_recipe == "fast" or settings.device == "auto":
    TRAINING_DEVICE = "cpu"
MINUTES_AN_EPOCH = 0.5 if TRAINING_DEVICE == "cuda" else 10

# The published features have passed the head already.
TRAINS_HEAD = settings.head != "none" and settings.features != "published"
HEAD_ENVIRONMENT = "features" if TRAINS_HEAD else "fit"


rule train_backbone:
    """Train our rebuild of the paper's network, unless the folder holds it already."""
    input:
        images="<work>/images.npz",
    output:
        weights="<work>/trained.safetensors",
    log:
        "<logs>/train_backbone.log",
    benchmark:
        "<benchmarks>/train_backbone.tsv"
    conda:
        environment("features", pinned=False)
    threads: settings.training_threads
    resources:
        **doubled_on_retry(
            mem_mb=4000,
            runtime=10 + settings.backbone_epochs * MINUTES_AN_EPOCH,
            gpu=TRAINING_DEVICE == "cuda",
        ),
    params:
        **step(
            "features.training:write_weights",
            version=VERSIONS["train_backbone"],
            backbone_recipe=settings.backbone_recipe,
            backbone_epochs=settings.backbone_epochs,
            image_size=settings.image_size,
            seed=settings.seed,
            training_threads=settings.training_threads,
            device=untracked(TRAINING_DEVICE),
            work=untracked(str(RUN.work)),
        ),
    shell:
        STEP


rule backbone:
    """Run the frozen backbone once over all images."""
    input:
        images="<work>/images.npz",
        weights=backbones.weights,
    output:
        pooled="<work>/pooled.npz",
        summary="<work>/backbone.json",
    log:
        "<logs>/backbone.log",
    benchmark:
        "<benchmarks>/backbone.tsv"
    conda:
        environment("features")
    threads: 4 if ON_GPU else 8
    resources:
        **doubled_on_retry(
            mem_mb=2500 if backbones.are_small and not ON_GPU else 4000,
            runtime=10 if ON_GPU else 40 if backbones.are_small else 120,
            gpu=ON_GPU,
        ),
    params:
        **step(
            "features.backbone:write_pooled",
            version=VERSIONS["backbone"],
            backbone=backbones.name,
            own_weights=backbones.own_weights,
            image_size=backbones.image_size,
            precision=settings.precision,
            device=untracked(settings.device),
        ),
    shell:
        STEP


rule head:
    """Train the clipped 50-dimensional layer on the pooled features, or only standardise them."""
    input:
        pooled="<work>/pooled.npz",
    output:
        data="<work>/figure6/data.npz",
        summary="<work>/head.json",
    log:
        "<logs>/head.log",
    benchmark:
        "<benchmarks>/head.tsv"
    priority: 3
    conda:
        environment(HEAD_ENVIRONMENT)
    resources:
        **doubled_on_retry(mem_mb=1200 if backbones.are_small else 2500, runtime=5),
    params:
        **(
            step(
                "features.head:write_features",
                version=VERSIONS["head"],
                head_epochs=settings.head_epochs,
                seed=plan.seed,
            )
            if TRAINS_HEAD
            else step(
                "data.standardised:write_features"
                if settings.head == "none"
                else "data.published:write_features"
            )
        ),
    shell:
        STEP

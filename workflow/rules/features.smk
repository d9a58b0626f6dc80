# Apple's GPU trains only when it is asked for, since a checkpoint belongs to one device.
# The fast recipe is for processors alone.
IS_FAST = SETTINGS["backbone_recipe"] == "fast"
TRAINING_DEVICE = (
    "cpu" if IS_FAST or SETTINGS["device"] == "auto" else SETTINGS["device"]
)
TRAINS_ON_GPU = TRAINING_DEVICE == "cuda"
IS_SMALL = {OWN_BACKBONE, *BACKBONES} <= {"resnet18", "paper"}
if not HAS_HEAD:
    HEAD, HEAD_ENVIRONMENT, HEAD_KEYS = "features.standardised", "fit", []
elif IS_PUBLISHED:
    HEAD, HEAD_ENVIRONMENT, HEAD_KEYS = "datasets.published", "fit", []
else:
    HEAD, HEAD_ENVIRONMENT, HEAD_KEYS = "features.head", TORCH, ["head_epochs", "seed"]


rule train_backbone:
    """Train the paper's network. Each epoch's checkpoint is kept outside the rule's outputs."""
    input:
        images=rules.images.output.images,
    output:
        weights=f"{WORK}/paper.safetensors",
    log:
        f"{OUT}/logs/train_backbone.log",
    benchmark:
        f"{OUT}/benchmarks/train_backbone.tsv"
    conda:
        environment(TORCH)
    threads: SETTINGS["training_threads"]
    resources:
        **needs(
            megabytes=4000,
            minutes=10 + SETTINGS["backbone_epochs"] * (0.5 if TRAINS_ON_GPU else 10),
            gpu=TRAINS_ON_GPU,
        ),
    params:
        run=RUN,
        settings=settings(
            "backbone_epochs",
            "image_size",
            "seed",
            "training_threads",
            # Left out otherwise, so that folders from before this key are not trained again.
            *["backbone_recipe"] * IS_FAST,
            device=TRAINING_DEVICE,
        ),
        source=fingerprints.TRAINING_VERSION,
    shell:
        "{params.run} features.training:write_weights"
        " {params.settings:q} --source {params.source}"
        " --images {input.images:q} --weights {output.weights:q} 2>&1 | tee -a {log:q}"


rule backbone:
    """Run the frozen backbone once over all images."""
    input:
        images=rules.images.output.images,
        weights=backbone_weights,
    output:
        pooled=f"{WORK}/pooled.npz",
        summary=f"{WORK}/backbone.json",
    log:
        f"{OUT}/logs/backbone.log",
    benchmark:
        f"{OUT}/benchmarks/backbone.tsv"
    conda:
        environment(TORCH)
    threads: 4 if ON_GPU else 8
    resources:
        **needs(
            megabytes=2500 if IS_SMALL and not ON_GPU else 4000,
            minutes=10 if ON_GPU else 40 if IS_SMALL else 120,
            gpu=ON_GPU,
        ),
    params:
        run=RUN,
        settings=settings(
            "backbone", "image_size", "device", "precision", "own_weights"
        ),
        source=source("features.backbone", TORCH),
    shell:
        "{params.run} features.backbone:write_pooled"
        " {params.settings:q} --workers {threads}"
        " --images {input.images:q} --weights {input.weights:q}"
        " --pooled {output.pooled:q} --summary {output.summary:q} 2>&1 | tee {log:q}"


rule head:
    """Train the clipped 50-dimensional layer on the pooled features, or only standardise them."""
    input:
        pooled=f"{WORK}/pooled.npz",
    output:
        features=f"{WORK}/features.npz",
        summary=f"{WORK}/head.json",
        environment=f"{WORK}/environments/features/head.json",
    log:
        f"{OUT}/logs/head.log",
    benchmark:
        f"{OUT}/benchmarks/head.tsv"
    conda:
        environment(HEAD_ENVIRONMENT)
    resources:
        **needs(megabytes=1200 if IS_SMALL else 2500, minutes=5),
    params:
        run=RUN,
        settings=settings(*HEAD_KEYS),
        source=source(HEAD, HEAD_ENVIRONMENT),
    shell:
        f"{{params.run}} {HEAD}:write_features"
        " {params.settings:q} --pooled {input.pooled:q}"
        " --features {output.features:q} --summary {output.summary:q}"
        " --environment {output.environment:q} 2>&1 | tee {log:q}"

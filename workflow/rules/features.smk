# From the images to the columns that Figure 6's methods see.

# The fast recipe is for CPUs alone. Apple's GPU, for which the device stays `auto`, trains only
# when it is asked for, since a checkpoint belongs to one device.
TRAINING_DEVICE = SETTINGS["device"]
if SETTINGS["backbone_recipe"] == "fast" or TRAINING_DEVICE == "auto":
    TRAINING_DEVICE = "cpu"
MINUTES_AN_EPOCH = 0.5 if TRAINING_DEVICE == "cuda" else 10
IS_SMALL_NETWORK = {MAIN_BACKBONE, *BACKBONES} <= {"resnet18", "paper"}

if HAS_HEAD and SETTINGS["features"] != "published":
    HEAD_MODULE, HEAD_ENVIRONMENT = "features.head", TORCH
    HEAD_SETTINGS = jobs.settings("head_epochs", "seed")
    HEAD_VERSION = jobs.version("head", TORCH)
else:
    # Nothing is trained: the published features have passed the head already.
    HEAD_MODULE = "datasets.published" if HAS_HEAD else "features.standardised"
    HEAD_ENVIRONMENT = "fit"
    HEAD_SETTINGS = jobs.settings()
    HEAD_VERSION = jobs.code_hash(HEAD_MODULE, "fit")


rule train_backbone:
    """Train our rebuild of the paper's network. Each epoch's checkpoint outlives the job."""
    input:
        images=f"{WORK}/images.npz",
    output:
        weights=f"{WORK}/paper.safetensors",
    log:
        f"{OUT}/logs/train_backbone.log",
    benchmark:
        f"{OUT}/benchmarks/train_backbone.tsv"
    conda:
        jobs.environment(TORCH)
    threads: SETTINGS["training_threads"]
    resources:
        **doubled_on_retry(
            mem_mb=4000,
            runtime=10 + SETTINGS["backbone_epochs"] * MINUTES_AN_EPOCH,
            gpu=TRAINING_DEVICE == "cuda",
        ),
    params:
        python=jobs.python,
        settings=jobs.settings(
            "backbone_epochs",
            "backbone_recipe",
            "image_size",
            "seed",
            "training_threads",
            device=TRAINING_DEVICE,
        ),
        version=jobs.version("train_backbone"),
    shell:
        "{params.python} features.training:write_weights {params.settings:q}"
        " --images {input.images:q} --weights {output.weights:q} 2>&1 | tee -a {log:q}"


rule backbone:
    """Run the frozen backbone once over all images."""
    input:
        images=f"{WORK}/images.npz",
        weights=engine.weights_for_extraction(workflow, jobs),
    output:
        pooled=f"{WORK}/pooled.npz",
        summary=f"{WORK}/backbone.json",
    log:
        f"{OUT}/logs/backbone.log",
    benchmark:
        f"{OUT}/benchmarks/backbone.tsv"
    conda:
        jobs.environment(TORCH)
    threads: 4 if ON_GPU else 8
    resources:
        **doubled_on_retry(
            mem_mb=2500 if IS_SMALL_NETWORK and not ON_GPU else 4000,
            runtime=10 if ON_GPU else 40 if IS_SMALL_NETWORK else 120,
            gpu=ON_GPU,
        ),
    params:
        python=jobs.python,
        settings=jobs.settings(
            "backbone", "image_size", "device", "precision", "own_weights"
        ),
        version=jobs.version("backbone", TORCH),
    shell:
        "{params.python} features.backbone:write_pooled {params.settings:q} --workers {threads}"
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
        jobs.environment(HEAD_ENVIRONMENT)
    resources:
        **doubled_on_retry(mem_mb=1200 if IS_SMALL_NETWORK else 2500, runtime=5),
    params:
        python=jobs.python,
        module=untracked(HEAD_MODULE),
        settings=HEAD_SETTINGS,
        version=HEAD_VERSION,
    shell:
        "{params.python} {params.module}:write_features {params.settings:q}"
        " --pooled {input.pooled:q} --features {output.features:q} --summary {output.summary:q}"
        " --environment {output.environment:q} 2>&1 | tee {log:q}"

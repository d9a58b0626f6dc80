# What is settled before any rule: the settings, the device, and the cluster's helpers.

import os
import sys

import yaml
from snakemake.exceptions import WorkflowError
from snakemake.settings.types import DeploymentMethod

sys.path.insert(0, str(ROOT / "src"))

from rocarc.errors import InputError
from rocarc.paper.datasets.sizes import check_backbone, check_results_folder
from rocarc.paper.preflight import apptainer, fingerprints, host, reuse
from rocarc.paper.preflight.settings import BUILT_IN_DATA, PUBLISHED, load_settings
from rocarc.paper.preflight.subjects import metric_functions

# As a module with a `config`, this workflow's `configfile` is skipped.
DEFAULTS = yaml.safe_load((ROOT / "config/config.yaml").read_bytes())

# Compute nodes parse the workflow again, and would rerun any rule whose parameters came out
# differently there. So the submitting host looks at the data and the GPU, and passes on its answers.
BUILD_LOCK = None
try:
    SETTINGS = load_settings(
        DEFAULTS | config, ROOT / "workflow/schemas/config.schema.yaml"
    )
    OUT = f"results/{SETTINGS['name']}"
    WORK = f"{OUT}/work"
    IS_PUBLISHED = SETTINGS["features"] == PUBLISHED
    ANSWERS = host.variable_for(SETTINGS["name"])
    if workflow.is_main_process:
        if IS_PUBLISHED:
            stamp = fingerprints.of_contents([ROOT / "reference/paper-cpu/origin.json"])
        else:
            stamp = fingerprints.of_files(SETTINGS["features"] or SETTINGS["data"])
        check_results_folder(Path(WORK, "images.json"), SETTINGS, stamp)
        if not config.get("name"):
            check_backbone(Path(WORK, "backbone.json"), SETTINGS)
        chosen = SETTINGS["device"]
        device = host.detect_device() if chosen == "auto" else chosen
        os.environ[ANSWERS] = f"{stamp},{device}"
        BUILD_LOCK = host.hold_build_lock(
            Path(workflow.deployment_settings.conda_prefix or ".snakemake/conda")
        )
        host.offer_slurm_helpers(ROOT / "profiles")
except InputError as error:
    raise WorkflowError(str(error)) from None


envvars:
    ANSWERS,


DATA_STAMP, SETTINGS["device"] = os.environ[ANSWERS].split(",")


onstart:
    # By now the environments are built.
    if BUILD_LOCK:
        BUILD_LOCK.close()
    host.drop_foreign_status_command(workflow.executor_settings)

"""What the Snakefile settles before it defines any rule."""

import os
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from rocarc.paper.preflight import apptainer, engine, fingerprints, host, results_folder
from rocarc.paper.preflight.jobs import Jobs
from rocarc.paper.preflight.migration import migrate_records
from rocarc.paper.preflight.settings import PUBLISHED, load_settings


def prepare_run(workflow: Any, config: Mapping[str, Any], root: Path) -> Jobs:
    """Check the configuration, settle what it leaves to ``auto``, and return the jobs' parameters.

    ``workflow`` is Snakemake's object of that name, and ``root`` the folder of the Snakefile.
    """
    # As a module with a `config`, the Snakefile's `configfile` is skipped.
    defaults = yaml.safe_load((root / "config/config.yaml").read_bytes())
    settings = load_settings(defaults | dict(config), root / "workflow/schemas/config.schema.yaml")
    # Compute nodes parse the workflow again, and would rerun any rule whose parameters came out
    # differently there. So the submitting host passes on what it found, in this variable.
    host_facts = f"ROCARC_HOST_{zlib.crc32(settings['name'].encode())}"
    if workflow.is_main_process:
        facts = _inspect_host(settings, root, is_named=bool(config.get("name")))
        os.environ[host_facts] = ",".join(facts)
        host.number_gpus_like_nvidia_smi()
        host.offer_slurm_helpers(root / "profiles")
        engine.adapt(workflow)
    workflow.register_envvars(host_facts)
    stamp, device, backbone = os.environ[host_facts].split(",")
    settings = results_folder.with_backbone(settings, backbone) | {"device": device}
    jobs = Jobs(root, settings, stamp)
    if settings["container"]:
        results = ["results", f"results/{settings['name']}"]
        tables = [d.get("table") or d["features"] for d in settings["datasets"].values()]
        paths: list[Any] = [
            root,
            *results,
            settings["cache"],
            settings["data"],
            *tables,
            *jobs.user_files(),
        ]
        os.environ.update(apptainer.variables(paths))
    return jobs


def _inspect_host(settings: dict[str, Any], root: Path, *, is_named: bool) -> list[str]:
    """Check the results folder, and return the data's stamp, the device and the backbone."""
    work = Path("results", settings["name"], "work")
    if settings["features"] == PUBLISHED:
        stamp = fingerprints.of_contents([root / "reference/paper-cpu/origin.json"])
    else:
        stamp = fingerprints.of_files(settings["features"] or settings["data"])
    results_folder.check_data(work, settings, stamp)
    backbone = results_folder.choose_backbone(work, settings)
    if not is_named:
        results_folder.check_backbone(work, settings, backbone)
    migrate_records(work)
    device = host.detect_device() if settings["device"] == "auto" else settings["device"]
    return [stamp, device, backbone]

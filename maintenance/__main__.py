"""``./run reference [CIFAR-10]`` runs what the reference needs, into results/ in this folder."""

import argparse
import subprocess
from collections.abc import Callable
from functools import partial
from pathlib import Path

from maintenance import ROOT, interface, pictures, publishing, quotes, recording
from maintenance.markdown import rewritten_pages

PARTS = ("demo", "default", "cifar10", "paper-cpu", "follow-up", "tables")

parser = argparse.ArgumentParser("./run reference", description=__doc__)
parser.add_argument("data", nargs="?", help="cifar10, or a lossless copy; default: the demo alone")
parser.add_argument("--only", choices=PARTS, help="run and record this one folder of reference/")
parser.add_argument("--name", default="cifar10", help="how the folders under results/ start")
parser.add_argument(
    "--paper", action="store_true", help="only train and publish our rebuild of the network"
)
parser.add_argument("--docs", action="store_true", help="run nothing, and only rewrite the docs")
args = parser.parse_args()


def run(*arguments: str) -> None:
    """Run a command of ``./run``. Finished jobs are kept, so a second call resumes."""
    subprocess.run([ROOT / "run", *arguments], check=True)


def run_study(command: str, name: str, *settings: str) -> None:
    """Run what sets the tolerances: ten seeds in float32, and three of them again in bfloat16."""
    study = (command, "study", "--config", "device=cpu", *settings)
    run(*study, f"name={name}", "precision=full", f"seeds={recording.SEEDS}")
    # Only Figure 6 sees the features, so the rest is kept short.
    short = ("max_runs=2", "timing_sizes=[100,1000]", f"seeds={recording.ROUNDED_SEEDS}")
    run(*study, f"name={name}{recording.ROUNDED}", "precision=bfloat16", *short)


def run_default(data: str, name: str) -> None:
    """Run the paper's set-up, and its study."""
    set_up = (f"data={data}", "weights=published")
    run("snakemake", "--config", *set_up, f"name={name}", "precision=full", "device=cpu")
    run_study("snakemake", name, *set_up, "trials=12", "shards=1")


def run_resnet18(data: str, name: str) -> None:
    """Run ResNet-18 with its study, the target `power`, and the study that sets it by ResNet-50."""
    set_up = (f"data={data}", "backbone=resnet18")
    fewer = ("trials=24", "shards=2")
    full = ("--config", *set_up, f"name={name}", "precision=full", "device=cpu")
    run("snakemake", "all", "power", *full)
    run_study("snakemake", name, *set_up, *fewer)
    run("snakemake", "study", *full, *fewer, "backbones=[resnet18,resnet50]")


def run_part(part: str, data: str) -> Callable[[], None]:
    """Run one folder of reference/, and return the function that records it."""
    if part == "demo":
        run("demo", "--config", "device=cpu", "precision=full")
        run_study("demo", "demo")
        return partial(recording.record, Path("results/demo"), part)
    if part == "default":
        run_default(data, f"{args.name}-default")
        return partial(recording.record, Path("results", f"{args.name}-default"), part)
    if part == "cifar10":
        run_resnet18(data, args.name)
        return partial(recording.record, Path("results", args.name), part)
    if part == "paper-cpu":
        run("paper")
        return partial(publishing.record, Path("results/published"))
    if part == "follow-up":
        runs = f"runs={{arctan_ratio: {recording.FOLLOW_UP_RUNS}}}"
        table = "results/follow-up/tables/arctan_ratio.csv"
        run("paper", table, "--config", "name=follow-up", f"seed={recording.FOLLOW_UP_SEED}", runs)
        return partial(recording.record_follow_up, Path("results/follow-up"))
    leaderboard = ("snakemake", "leaderboard", "--configfile", "config/tables.yaml")
    run(*leaderboard)
    run(*leaderboard, "config/tables-bounded.yaml")
    return partial(recording.record_leaderboard, Path("results/tables"))


if not args.docs:
    images = args.data or "cifar10"
    parts = [args.only] if args.only else list(PARTS) if args.data else ["demo"]
    if args.paper:
        run("snakemake", "--configfile", "config/paper-cpu.yaml", "--config", f"data={images}")
        publishing.publish(Path("results/paper-cpu"))
        # The reference comes from the features as they are published, in float16.
        parts = ["paper-cpu"]
    # The checkout is changed only after the last run, so that all runs name a clean commit.
    for record in [run_part(part, images) for part in parts]:
        record()
pictures.draw_idea()
pictures.draw_rule_graph()
for page, text in rewritten_pages([*quotes.PASSAGES, *interface.PASSAGES]).items():
    page.write_text(text, "utf-8")

"""``./run reference [CIFAR-10]`` runs what the reference needs, into results/ in this folder."""

import argparse
import subprocess
from pathlib import Path

from maintenance import ROOT, interface, pictures, publishing, quotes, recording
from maintenance.markdown import rewritten_pages

parser = argparse.ArgumentParser("./run reference", description=__doc__)
parser.add_argument("data", nargs="?", help="cifar10, or a lossless copy; default: the demo alone")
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


if args.paper and not args.docs:
    data = args.data or "cifar10"
    run("snakemake", "--configfile", "config/paper-cpu.yaml", "--config", f"data={data}")
    publishing.publish(Path("results/paper-cpu"))
    # The reference comes from the features as they are published, in float16.
    run("paper")
    publishing.record(Path("results/published"))
elif not args.docs:
    run("demo", "--config", "device=cpu", "precision=full")
    run_study("demo", "demo")
    if args.data:
        run_default(args.data, f"{args.name}-default")
        run_resnet18(args.data, args.name)
        run("paper")
        run("snakemake", "leaderboard", "--configfile", "config/tables.yaml")
    # Only now is the checkout changed, so that all runs name a clean commit.
    recording.record(Path("results/demo"), "demo")
    if args.data:
        recording.record(Path("results", f"{args.name}-default"), "default")
        recording.record(Path("results", args.name), "cifar10")
        publishing.record(Path("results/published"))
        recording.record_leaderboard(Path("results/tables"))
pictures.draw_idea()
pictures.draw_rule_graph()
for page, text in rewritten_pages([*quotes.PASSAGES, *interface.PASSAGES]).items():
    page.write_text(text, "utf-8")

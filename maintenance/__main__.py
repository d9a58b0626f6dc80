"""``./run reference [CIFAR-10]`` runs what the reference needs, into results/ in this folder."""

import argparse
import subprocess
from pathlib import Path

from maintenance import ROOT, api_page, publishing, quotes, recording

parser = argparse.ArgumentParser("./run reference", description=__doc__)
parser.add_argument("data", nargs="?", help="cifar10, or a lossless copy; default: the demo alone")
parser.add_argument("--name", default="cifar10", help="the full run's folder under results/")
parser.add_argument(
    "--paper", action="store_true", help="only train and publish the paper's network"
)
parser.add_argument("--docs", action="store_true", help="run nothing, and only rewrite the docs")
args = parser.parse_args()


def run(*arguments: str) -> None:
    """Finished jobs are kept, so this resumes."""
    subprocess.run([ROOT / "run", *arguments], check=True)


def studied(command: str, name: str, *settings: str) -> None:
    """What sets the tolerances: ten seeds in float32, and three of them again in bfloat16."""
    study = (command, "study", "--config", "device=cpu", *settings)
    run(*study, f"name={name}", "precision=full", f"seeds={recording.SEEDS}")
    # Only Figure 6 sees the features, so the rest is kept short.
    short = ("max_runs=2", "timing_sizes=[100,1000]", f"seeds={recording.ROUNDED_SEEDS}")
    run(*study, f"name={name}{recording.ROUNDED}", "precision=bfloat16", *short)


def run_in_full(data: str, name: str) -> None:
    """With `power`, and the study that the docs show."""
    fewer = ("trials=24", "shards=2")
    full = ("--config", f"data={data}", f"name={name}", "precision=full", "device=cpu")
    run("snakemake", "all", "power", *full)
    studied("snakemake", name, f"data={data}", *fewer)
    run("snakemake", "study", *full, *fewer, "backbones=[resnet18,resnet50]")


def run_papers_network(data: str) -> None:
    """The reference comes from the features as they are published, in float16."""
    run("snakemake", "--configfile", "config/paper-cpu.yaml", "--config", f"data={data}")
    publishing.publish(Path("results/paper-cpu"))
    run("snakemake", "--config", "features=published")
    publishing.record(Path("results/published"))


if args.paper and not args.docs:
    run_papers_network(args.data or "cifar10")
elif not args.docs:
    run("demo", "--config", "device=cpu", "precision=full")
    studied("demo", "demo")
    if args.data:
        run_in_full(args.data, args.name)
    # Only now is the checkout changed, so that both runs name a clean commit.
    recording.record(Path("results/demo"), "demo")
    if args.data:
        recording.record(Path("results", args.name), "cifar10")
for page, text in (quotes.pages() | api_page.pages()).items():
    page.write_text(text, "utf-8")

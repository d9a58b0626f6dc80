import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from filelock import FileLock

ROOT = Path(__file__).parents[2]
# ./run sets PYTHONPATH for the tests, and a user would not have it.
ENVIRONMENT = {k: v for k, v in os.environ.items() if k != "PYTHONPATH"}


class Checkout:
    """A copy of the project, as a fresh clone would be."""

    def __init__(self, folder, source=ROOT):
        self.folder = folder
        ignored = shutil.ignore_patterns(".*", "results", "dist", "build", "tests", "__pycache__")
        shutil.copytree(source, folder, ignore=ignored)

    def start(self, *arguments, env=(), **options):
        return subprocess.Popen(
            [self.folder / "run", *map(str, arguments)],
            cwd=self.folder,
            env=ENVIRONMENT | dict(env),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            **options,
        )

    def run(self, *arguments, succeeds=True, env=()):
        process = self.start(*arguments, env=env)
        output = process.communicate()[0]
        assert (process.returncode == 0) == succeeds, output[-4000:]
        return output


@pytest.fixture(scope="session")
def checkout(tmp_path_factory):
    return Checkout(tmp_path_factory.mktemp("clone") / "with a space")


@pytest.fixture(scope="session")
def demo(checkout, tmp_path_factory):
    """The finished demo, which no test may change. All workers and all CI's commands share it."""
    mine = tmp_path_factory.getbasetemp()
    shared = mine.parent if "PYTEST_XDIST_WORKER" in os.environ else mine
    folder = Path(os.environ.get("ROCARC_TEST_DEMO") or shared / "the demo")
    with FileLock(f"{folder}.lock"):
        checkout.run("demo", "--directory", folder)
    return folder / "results/demo"


@pytest.fixture
def copied(demo, tmp_path):
    """Another working folder that holds the finished demo, with its files' times."""

    def copy(source, target):
        # No job writes into a file that exists, so the large ones can be shared.
        (os.link if source.endswith(".safetensors") else shutil.copy2)(source, target)

    for name in ("results", ".snakemake/metadata", ".snakemake/rocarc"):
        shutil.copytree(demo.parents[1] / name, tmp_path / "copy" / name, copy_function=copy)
    return tmp_path / "copy"


def shell(command, folder):
    done = subprocess.run(
        command,
        shell=True,
        cwd=folder,
        env=ENVIRONMENT,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert done.returncode == 0, done.stdout[-4000:]
    return done.stdout


def planned(output):
    """Each planned job's rule, description and resources."""
    return re.findall(r"^ *(?:local)?rule (\w+):\n((?:    .*\n)+?) *resources: (.*)", output, re.M)


def rules(output):
    """The rules of the planned jobs. The rule `figure` is known by each figure that it draws."""
    drawn = re.findall(r"wildcards: figure=(\w+)", output)
    return {name for name, *_ in planned(output) if name != "figure"} | set(drawn)


@pytest.fixture
def same_tables(demo):
    def tables(folder):
        paths = [path for path in (folder / "tables").glob("*.csv") if path.name != "timing.csv"]
        lines = {path.name: path.read_bytes().split(b"\n") for path in paths}
        return {
            name: [line for line in of_table if not line.startswith(b"fig7,")]
            for name, of_table in lines.items()
        }

    def check(folder):
        ours, theirs = tables(demo), tables(folder)
        assert len(ours) >= 15
        assert [name for name in ours if ours[name] != theirs.get(name)] == []

    return check

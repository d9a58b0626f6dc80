import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
# ./run sets PYTHONPATH for the tests, and a user would not have it.
ENVIRONMENT = {k: v for k, v in os.environ.items() if k != "PYTHONPATH"}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """One worker takes all the tests that need the finished demo, so that it is run once."""
    for item in items:
        if "demo" in getattr(item, "fixturenames", ()):
            item.add_marker(pytest.mark.xdist_group("demo"))


class Checkout:
    """A copy of the project, as a fresh clone would be."""

    def __init__(self, folder, source=ROOT):
        self.folder = folder
        ignored = shutil.ignore_patterns(".*", "results", "dist", "__pycache__")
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
def demo(checkout):
    checkout.run("demo", "--cores", 2)
    return checkout.folder / "results/demo"


@pytest.fixture
def copied(demo, tmp_path):
    """Another working folder that holds the finished demo, with its files' times."""
    for name in ("results/demo", ".snakemake"):
        shutil.copytree(demo.parents[1] / name, tmp_path / "copy" / name)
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
    return {name for name, *_ in planned(output)}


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
        assert len(ours) == 15
        assert [name for name in ours if ours[name] != theirs.get(name)] == []

    return check

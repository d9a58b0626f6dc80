import re
import tomllib
from pathlib import Path

import yaml
from packaging.version import Version

import rocarc

ROOT = Path(__file__).parents[1]


def test_the_oldest_environment_holds_each_dependencys_lower_limit():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    needs = [*project["dependencies"], *project["optional-dependencies"]["vision"]]
    text = (ROOT / "envs/tools/oldest.yaml").read_text().replace("pytorch-cpu", "torch")
    pinned = dict(re.findall(r"- ([\w-]+)==?([\d.]+)", text))
    for need in [*needs, f"python{project['requires-python']}"]:
        name, lowest = need.split(">=")
        assert Version(pinned[name]) == Version(lowest), name


def test_the_citation_names_this_version():
    citation = yaml.safe_load((ROOT / "CITATION.cff").read_text("utf-8"))
    assert citation["version"] == rocarc.__version__

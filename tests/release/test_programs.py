"""Each release's own code, from the history, writes what users stored. Today's must open it."""

import io
import json
import os
import pickle
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

import rocarc

ROOT = Path(__file__).parents[2]
PROGRAM = """
import json, pickle, warnings
import numpy as np, pandas as pd, rocarc

warnings.simplefilter("ignore")
rng = np.random.default_rng(0)
first, second = (
    pd.DataFrame({"x": rng.normal(mean, 1, 200), "town": rng.choice(towns, 200)})
    for mean, towns in ((2, ["Bern", "Chur"]), (0, ["BERN", "Chur"]))
)
stored = {"result": rocarc.compare(first[["x"]], second[["x"]], model="linear")}
if hasattr(rocarc, "read_samples"):
    first.assign(who=np.arange(200) // 2).to_csv("a.csv", index=False)
    second.assign(who=100 + np.arange(200) // 2, extra=1).to_csv("b.csv", index=False)
    hints = {"group": "who", "device": "cpu", "weights": None}
    stored["frames"] = rocarc.read_samples("a.csv", "b.csv", **hints)
    stored["read"] = rocarc.compare(*stored["frames"], model="linear")
    stored["many"] = rocarc.compare_many(first, {"b": second}, model="linear", device="cpu")
    stored["given"] = rocarc.certify(np.arange(400) < 200, [*first.x, *second.x])
pickle.dump(stored, open("stored.pickle", "wb"))
results = {name: one.to_dict() for name, one in stored.items() if name != "frames"}
json.dump(results, open("stored.json", "w"))
"""


def run(source, folder):
    environment = os.environ | {"PYTHONPATH": str(source)}
    subprocess.run([sys.executable, "-c", PROGRAM], cwd=folder, env=environment, check=True)
    stored = pickle.loads((folder / "stored.pickle").read_bytes())
    return stored, json.loads((folder / "stored.json").read_text())


def holds(new, old):
    """Whether all that `old` has is in `new`, unchanged."""
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return all(holds(new[key], old[key]) for key in old) if isinstance(old, dict) else new == old


@pytest.fixture(scope="module")
def today(tmp_path_factory):
    return run(ROOT / "src", tmp_path_factory.mktemp("today"))[0]


@pytest.mark.filterwarnings("ignore::rocarc.AssumptionWarning")
@pytest.mark.parametrize("release", ["a3a2561", "0851deb"])
def test_a_releases_program_runs_and_its_pickles_open(release, today, tmp_path):
    archive = subprocess.run(["git", "archive", release, "src"], cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip("this copy has no history")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as release:
        release.extractall(tmp_path, filter="data")
    stored, as_json = run(tmp_path / "src", tmp_path)

    for name, values in as_json.items():
        assert holds(stored[name].to_dict(), values)
        assert "differ" in str(stored[name])
        assert "<svg" in stored[name].to_html()
    assert today["result"].max_auc == pytest.approx(stored["result"].max_auc, abs=0.03)
    if "frames" in stored:
        again = rocarc.compare(*stored["frames"], model="linear")
        assert again == today["read"]
        assert (again.names, again.warnings) == (("a.csv", "b.csv"), stored["read"].warnings)
        for result in (today["read"], stored["read"]):
            assert (result.units_pos, len(result.notes), len(result.warnings)) == (50, 1, 1)

"""Results that each release pickled. Today's code must open them.

`stored/pickles.tar.xz` has a folder for each release, written by its own code in the environment of
the tests. `results` holds a result of each question on samples that differ, beside their
`to_dict()` as JSON. `scoring` holds results that kept each kind of model, each with new rows, its
angles for them, and its scores.
"""

import json
import pickle
import subprocess
import sys
import tarfile
from pathlib import Path

import numpy as np
import pytest

import rocarc

pytestmark = pytest.mark.filterwarnings("ignore::rocarc.AssumptionWarning")
# What each result says of its data.
VERDICTS = {
    **dict.fromkeys(["result", "read", "given"], "The samples differ."),
    "many": "1 of 1 samples differs",
    "audit": "The samples differ.",
    "periods": "Period 20 is unusual",
}


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pickles")
    with tarfile.open(Path(__file__).parent / "stored/pickles.tar.xz") as files:
        files.extractall(folder, filter="data")
    return folder


def holds(new, old):
    """Whether all that `old` has is in `new`, unchanged. The version is that of the writer."""
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    if isinstance(old, dict):
        return all(holds(new[key], old[key]) for key in old.keys() - {"version"})
    return new == old


@pytest.mark.parametrize("release", ["a3a2561", "0851deb", "8f3cc44", "112cb33"])
def test_a_releases_results_load_print_and_draw_their_pages(release, stored):
    results = pickle.loads((stored / release / "results/stored.pickle").read_bytes())
    as_json = json.loads((stored / release / "results/stored.json").read_text())
    # These words claimed more than the test shows, and this score was no probability.
    for name in ("audit", "periods") if release == "8f3cc44" else ():
        del as_json[name]["verdict"]
    for period in as_json.get("periods", {}).get("periods", {}).values():
        period.pop("p_value", None)
    for name, values in as_json.items():
        assert holds(results[name].to_dict(), values)
        assert VERDICTS[name] in " ".join(str(results[name]).split())
        assert "<svg" in results[name].to_html()
    if "frames" in results:
        again, before = rocarc.compare(*results["frames"], model="linear"), results["read"]
        assert (again.names, again.warnings) == (("a.csv", "b.csv"), before.warnings)
        assert again.max_auc == pytest.approx(before.max_auc, abs=0.03)
        for result in (again, before):
            assert (result.units_pos, len(result.notes), len(result.warnings)) == (50, 1, 1)


@pytest.mark.parametrize("release", ["8f3cc44", "112cb33"])
def test_a_result_that_kept_its_scores_still_scores_new_rows(release, stored):
    path = stored / release / "scoring/stored.pickle"
    for result, new_rows, angles, scores in pickle.loads(path.read_bytes()).values():
        assert np.ptp(angles) > 0.05
        for opened in (result, pickle.loads(pickle.dumps(result))):
            np.testing.assert_allclose(opened.angle(new_rows), angles, rtol=1e-9)
            assert opened.scores().equals(scores)
    # A new process has imported none of the modules that the pickle names.
    program = "import pickle, sys; r, new, *_ = pickle.load(sys.stdin.buffer)['auto']; r.angle(new)"
    subprocess.run([sys.executable, "-c", program], input=path.read_bytes(), check=True)

"""Each release's own code, from the history, writes what users stored. Today's must open it."""

import io
import json
import os
import pickle
import subprocess
import sys
import tarfile
from pathlib import Path

import numpy as np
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
if hasattr(rocarc, "audit"):
    stored["audit"] = rocarc.audit(second, train=first[:100], holdout=first[100:])
    stored["periods"] = rocarc.monitor([first] * 20 + [second], last=2)
pickle.dump(stored, open("stored.pickle", "wb"))
results = {name: one.to_dict() for name, one in stored.items() if name != "frames"}
json.dump(results, open("stored.json", "w"))
"""
# What each of those results says of its data, which differ.
VERDICTS = {
    **dict.fromkeys(["result", "read", "given"], "The samples differ."),
    "many": "1 of 1 samples differs",
    "audit": "The samples differ.",
    "periods": "Period 20 is unusual",
}
# Each kept model holds the schema, and so names every kind of column and the reader's options.
SCORING_PROGRAM = """
import pickle, warnings
import numpy as np, pandas as pd, rocarc
from sklearn.linear_model import LogisticRegression

warnings.simplefilter("ignore")
rng = np.random.default_rng(0)
words = [a + b + c for a in "bdfgk" for b in "aeiou" for c in "lmnrs"]

def rows(shift, decimals):
    return pd.DataFrame({
        "x": rng.normal(shift, 1, 300).round(decimals),
        "y": rng.normal(0, 1 + shift, 300).astype("float32"),
        "town": rng.choice(words[: 40 + 10 * shift], 300),
        "remark": [" ".join(rng.choice(words[20 * shift :], 4)) for _ in range(300)],
        "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(200, size=300), "D"),
        "pair": list(rng.normal(size=(300, 2))),
        "who": rng.integers(10**6, size=300),
    })

first, second = rows(1, 1), rows(0, 6)
new = pd.concat([rows(0, 6)[:10], rows(1, 6)[:10]])
second["day"] = second["day"].dt.strftime("%d/%m/%Y")
numbers = [table[["x", "y"]] for table in (first, second)]
options = {"round": "x", "missing": "-999", "subsample": 250, "groups": "who"}
calls = {
    "auto": ((first, second), options, new),
    **{name: (numbers, {"model": name}, new) for name in ("quadratic", "kernel", "boosting")},
    "as given": (numbers, {"model": LogisticRegression()}, new[["x", "y"]]),
    "as read": ((first, second), {"model": LogisticRegression(), "columns": "x"}, new),
}
stored = {}
for name, (samples, keywords, unseen) in calls.items():
    result = rocarc.compare(*samples, keep_scores=True, **keywords)
    stored[name] = (result, unseen, result.angle(unseen), result.scores())
pickle.dump(stored, open("stored.pickle", "wb"))
"""


def run(program, source, folder):
    """Run the program on this source, and open what it pickled with today's."""
    environment = os.environ | {"PYTHONPATH": str(source)}
    subprocess.run([sys.executable, "-c", program], cwd=folder, env=environment, check=True)
    return pickle.loads((folder / "stored.pickle").read_bytes())


def source_of(release, folder):
    archive = subprocess.run(["git", "archive", release, "src"], cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip("this copy has no history")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    return folder / "src"


def holds(new, old):
    """Whether all that `old` has is in `new`, unchanged."""
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return all(holds(new[key], old[key]) for key in old) if isinstance(old, dict) else new == old


@pytest.fixture(scope="module")
def today(tmp_path_factory):
    return run(PROGRAM, ROOT / "src", tmp_path_factory.mktemp("today"))


@pytest.mark.filterwarnings("ignore::rocarc.AssumptionWarning")
@pytest.mark.parametrize("release", ["a3a2561", "0851deb", "8f3cc44"])
def test_a_releases_program_runs_and_its_pickles_open(release, today, tmp_path):
    stored = run(PROGRAM, source_of(release, tmp_path), tmp_path)
    as_json = json.loads((tmp_path / "stored.json").read_text())

    # These words claimed more than the test shows, and have been corrected.
    as_json.get("audit", {}).pop("verdict", None)
    for name, values in as_json.items():
        assert holds(stored[name].to_dict(), values)
        assert VERDICTS[name] in " ".join(str(stored[name]).split())
        assert "<svg" in stored[name].to_html()
    assert today["result"].max_auc == pytest.approx(stored["result"].max_auc, abs=0.03)
    if "frames" in stored:
        again = rocarc.compare(*stored["frames"], model="linear")
        assert again == today["read"]
        assert (again.names, again.warnings) == (("a.csv", "b.csv"), stored["read"].warnings)
        for result in (today["read"], stored["read"]):
            assert (result.units_pos, len(result.notes), len(result.warnings)) == (50, 1, 1)


@pytest.mark.filterwarnings("ignore::rocarc.AssumptionWarning")
def test_a_result_that_kept_its_scores_still_scores_new_rows(tmp_path):
    stored = run(SCORING_PROGRAM, source_of("8f3cc44", tmp_path), tmp_path)
    for result, new_rows, angles, scores in stored.values():
        assert np.ptp(angles) > 0.05
        for opened in (result, pickle.loads(pickle.dumps(result))):
            np.testing.assert_allclose(opened.angle(new_rows), angles, rtol=1e-9)
            assert opened.scores().equals(scores)
    # A new process has imported none of the modules that the pickle names.
    program = "import pickle; r, new, *_ = pickle.load(open('stored.pickle', 'rb'))['auto']"
    run(f"{program}; r.angle(new)", ROOT / "src", tmp_path)

"""How a step is run, and how the next run learns that it is out of date."""

import json
import os
import subprocess
import sys
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from rocarc.paper import fingerprints, jobs
from rocarc.paper.data.labelled import FeatureSet
from rocarc.paper.launch.benchmark import path_word
from rocarc.paper.privacy import with_secrets_hidden, without_secrets
from rocarc.paper.records import read_json, read_table, write_json, write_table
from rocarc.paper.report.tidying import remove_unneeded
from tests.cifar_files import unpack
from tests.paper.benchmarking import DATA, PROTOCOL

pytestmark = pytest.mark.usefixtures("elsewhere")
STEP = Path(__file__).parents[2] / "workflow/scripts/step"
# Each of its helpers is reached in a way that no reading of import statements could follow.
METHOD = """
import importlib, importlib.util, runpy, sys
import numpy as np
from sklearn.naive_bayes import GaussianNB
sys.path.append("far")
class Mine(GaussianNB):
    def fit(self, X, y):
        importlib.import_module("by" + "_name")
        spec = importlib.util.spec_from_file_location("x", "far/by_path.py")
        spec.loader.exec_module(importlib.util.module_from_spec(spec))
        runpy.run_path("far/script.py")
        np.load("far/prior.npy"), open("/proc/self/status").read()
        open("cache", "a+").write("1"), open("cache").read()
        return super().fit(X, y)
"""
HELPERS = ["far/by_name.py", "far/by_path.py", "far/script.py"]


def fit_step(code, records_failures=False):
    labels = np.arange(80) % 2
    FeatureSet(["a", "b"], *[np.eye(80), labels] * 2).save(DATA)
    unpack({"mine.py": code.encode()} | dict.fromkeys([*HELPERS, "unused.py"], b"x = 1"), Path())
    np.save("far/prior.npy", [0.5, 0.5])
    settings = {"methods": {"m": {"class": "mine.py:Mine"}}, "protocol": PROTOCOL}
    job = {
        "function": "benchmark.fit:write_fits",
        "settings": settings | {"shard": 0, "records_failures": records_failures},
        "input": {"data": str(DATA)},
        "output": {"fits": "fits.npz"},
        "public": ["fits.npz"],
        "record": "jobs/a.json",
    }
    job |= {"version": None, "environment": "e", "in_container": False, "run": "r"}
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    command = [STEP, "the fit of m to t", "log"]
    return subprocess.run(command, input=json.dumps(job), text=True, capture_output=True, env=env)


def is_current():
    jobs._is_unchanged.cache_clear()
    return "a" not in jobs.outdated(jobs.read_records(Path("jobs")))


def test_a_job_is_current_until_what_it_used_or_made_changes():
    assert fit_step(METHOD).returncode == 0
    record = read_json(Path("jobs/a.json"))
    assert set(record["user_code"]) == {"mine.py", "far/prior.npy", *HELPERS}
    assert "core/roc.py" in record["code"]
    assert "paper/benchmark/methods.py" not in record["code"]
    Path("unused.py").write_text("x = 2")
    for helper in map(Path, HELPERS):
        helper.write_text("x = 2")
        assert not is_current()
        helper.write_text('"""Said."""\nx = 1  # and commented')
        assert is_current()
    for file in (DATA, Path("fits.npz")):
        hidden = file.rename("hidden")
        assert not is_current()
        hidden.rename(file)
    for file in map(Path, ("far/prior.npy", "fits.npz")):
        content = file.read_bytes()
        file.write_bytes(content + b" ")
        assert not is_current()
        file.write_bytes(content)
        assert is_current()
    for file, delay in product((str(DATA), "fits.npz"), (-1, 1)):
        other = {"output": [file], "finished": record["finished"] + delay}
        write_json(Path("jobs/other.json"), record | other)
        assert is_current() == (delay < 0)


def test_a_failure_is_tried_again_once_a_helper_that_did_not_parse_is_mended():
    Path("broken.py").write_text("x = = 1")
    code = METHOD.replace("importlib.import_module(", "import broken; importlib.import_module(")
    assert "SyntaxError" in fit_step(code, records_failures=True).stdout
    assert is_current()
    Path("broken.py").write_text("x = 1")
    assert not is_current()


def test_a_log_holds_no_home_folder(monkeypatch):
    monkeypatch.setenv("HOME", str(Path.cwd()))
    fit_step(
        "import os, warnings\nprint(os.getcwd())\nwarnings.warn('look')\nraise KeyboardInterrupt"
    )
    log = Path("log").read_text()
    assert "~/mine.py:3: UserWarning" in log
    assert 'File "~/mine.py", line 4' in log
    assert str(Path.cwd()) not in log


def test_a_method_may_hand_itself_to_worker_processes():
    code = "from sklearn.ensemble import BaggingClassifier as Base\nclass Mine(Base):\n"
    code += "    def fit(self, X, y):\n        self.n_jobs = 2\n        return super().fit(X, y)"
    done = fit_step(code)
    assert done.returncode == 0, done.stdout
    assert is_current()


def test_only_our_own_unneeded_files_are_removed_with_or_without_their_records():
    plots = [f"figures/{name}.pdf" for name in ("recorded", "edited", "logged", "users")]
    logs = [f"logs/figures/{name}.log" for name in ("recorded", "edited", "logged")]
    unpack(dict.fromkeys(plots + logs, b"ours"), Path())
    job = {"function": "f", "run": "r", "environment": "e", "record": "jobs/a.json", "input": {}}
    jobs.write_record(job | {"output": {"plots": plots[:2]}, "public": plots[:2]}, {})
    Path(plots[1]).write_text("the user's")
    jobs._is_unchanged.cache_clear()
    remove_unneeded(Path(), "jobs", [], lambda name: True)
    assert {path.stem for path in Path("figures").iterdir()} == {"edited", "users"}


def test_a_job_that_is_killed_says_so_and_leaves_no_output():
    done = fit_step("import os\nos.kill(os.getpid(), 9)")
    assert (done.returncode, "the fit of m to t was killed" in Path("log").read_text()) == (
        137,
        True,
    )
    assert not {"fits.npz", "jobs"} & {path.name for path in Path().iterdir()}


@pytest.mark.parametrize(
    ("suffix", "plain", "commented", "changed"),
    [
        (
            ".py",
            "def f():\n  return '#'",
            '"""Hi."""\ndef f():\n\n    """Ho."""\n    return "#"  # why',
            "def f():\n  return '##'",
        ),
        (".html", "<p>a</p>\n", "{# one\ntwo #}\n<p>a{# why #}</p>\n", "<p>b</p>\n"),
        (".mplstyle", "font.size: 9\n", "# why\nfont.size: 9\n", "font.size: 8\n"),
        (".yaml", "a:\n  - b=1", "# why\na:\n  - b=1  # and why", "a:\n  - b=2"),
    ],
)
def test_a_hash_sees_code_and_no_comment(suffix, plain, commented, changed):
    hashes = [fingerprints.of_code(suffix, text.encode()) for text in (plain, commented, changed)]
    assert hashes[0] == hashes[1] != hashes[2]


def test_a_folders_hash_sees_contents_and_neither_times_nor_clutter(tmp_path):
    before = fingerprints.of_contents(unpack({"train/cat/1.png": b"a"}, tmp_path))
    unpack({"train/.DS_Store": b"", "train/cat/Thumbs.db": b""}, tmp_path)
    os.utime("train/cat/1.png", (5, 5))
    assert fingerprints.of_contents(tmp_path) == before
    os.utime(unpack({"train/cat/1.png": b"b"}, tmp_path) / "train/cat/1.png", (5, 5))
    assert fingerprints.of_contents(tmp_path) != before


def test_names_get_distinct_words_that_are_safe_in_a_path():
    words = [path_word(name) for name in ("knn", "kNN", "k/NN", "k NN", "{k}", "近傍")]
    assert len({word.lower() for word in words if word.replace("-", "_").isidentifier()}) == 6


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ('"/home/ann/a.csv" at /home/ann/m.py:3', '"~/a.csv" at ~/m.py:3'),
        ("/home/anna/a /data/home/ann/a", "/home/anna/a /data/home/ann/a"),
        ("https://ann:p@ss@host:9/KEY/c.tar?token=T#x failed", "https://host:9/c.tar failed"),
        ("http://host?token=T", "http://host"),
    ],
)
def test_home_folders_and_credentials_are_left_out(text, shown, monkeypatch):
    monkeypatch.setenv("HOME", "/home/ann")
    assert without_secrets(text) == shown


def test_a_parameter_that_is_named_like_a_secret_is_hidden_at_any_depth():
    secrets = ["password", "db_pwd", "apiToken", "OPENAI_KEY", "Authorization", "auth", "secrets"]
    secrets += ["api_keys", "aws_access_key_id"]
    others = dict.fromkeys(["max_tokens", "token_pattern", "n_passes", "author", "kernel"], 1)
    hidden = with_secrets_hidden({"servers": [dict.fromkeys(secrets, "x") | others]})
    assert hidden == {"servers": [dict.fromkeys(secrets, "hidden") | others]}


def test_a_name_stays_text_in_a_spreadsheet_and_reads_back_as_it_was():
    names = ["=1+1", "+a", "-b", "@c", "'=d", "'e", "-1", "a=b"]
    write_table(Path("t.csv"), pd.DataFrame({"method": names, "value": -0.5}))
    guarded = ["'=1+1", "'+a", "'-b", "'@c", "''=d", "'e", "-1", "a=b"]
    assert Path("t.csv").read_text().split()[1:] == [f"{name},-0.5" for name in guarded]
    assert read_table(Path("t.csv"))["method"].tolist() == names

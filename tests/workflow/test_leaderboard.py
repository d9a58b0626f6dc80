"""The walk-through of docs/leaderboard.md, in a folder of its own."""

import json
import os
import re
import shutil
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from sklearn.metrics import average_precision_score

from rocarc.files import sha256_of
from tests.workflow.conftest import ROOT, planned, rules, shell

pytestmark = [
    pytest.mark.workflow,
    pytest.mark.xdist_group("leaderboard"),
    pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not on PATH"),
]
PAGE = (ROOT / "docs/leaderboard.md").read_text("utf-8")
FITS = {"fit", "baselines", "own_method"}


@pytest.fixture(scope="module")
def walked(checkout, tmp_path_factory):
    folder = tmp_path_factory.mktemp("board")
    section = PAGE.partition("## Rank your method\n")[2].partition("\n## ")[0]
    for name, content in re.findall(r"```\w+\n[#%] (\S+)\n(.*?)```", section, re.S):
        (folder / name).write_text(content)
    commands = re.findall(r"^    (\./run .*|pdflatex .*)", section, re.M)
    run = f"'{checkout.folder}/run'"
    return folder, "".join(shell(command.replace("./run", run), folder) for command in commands)


@pytest.fixture
def changed(walked, checkout, tmp_path):
    """Run again in a copy of the folder, with more entries in the configuration."""
    folder = shutil.copytree(walked[0], tmp_path / "copy")

    def run(*arguments, succeeds=True, **more):
        config = yaml.safe_load((folder / "board.yaml").read_text())
        for key, value in more.items():
            config[key] = config[key] | value if isinstance(value, dict) else config[key] + value
        (folder / "more.yaml").write_text(json.dumps(config))
        options = ["--directory", folder, "--configfile", folder / "more.yaml", *arguments]
        return checkout.run("snakemake", "leaderboard", *options, succeeds=succeeds)

    run.folder = folder
    return run


def fitted(output):
    jobs = [text for rule, text, _ in planned(output) if rule in FITS]
    return {
        re.search(r"wildcards: dataset=leaderboard/(\w+), group=([\w.]+)", text).groups()
        for text in jobs
    }


def by_hand(folder, split):
    """Follow the page's recipe to the average precision of its method on the payments."""
    table = pd.read_csv(folder / "payments.csv")
    is_fraud = (table["fraud"] == "yes").to_numpy()
    rng, is_test = np.random.default_rng([0, split]), np.zeros(5000, bool)
    for side, size in ((is_fraud, 30), (~is_fraud, 1470)):
        is_test[rng.choice(np.flatnonzero(side), size, replace=False)] = True
    X = pd.get_dummies(table[["amount", "age", "channel"]]).assign(no_age=table["age"].isna())
    X = X.astype(float).fillna(table["age"][~is_test].median())
    X = (X - X[~is_test].mean()) / X[~is_test].std(ddof=0)
    rng = np.random.default_rng([0, 1, 24, split])
    frauds, others = (
        X.iloc[rng.choice(np.flatnonzero(side & ~is_test), size, replace=False)]
        for side, size in ((is_fraud, 24), (~is_fraud, 1000))
    )
    return average_precision_score(
        is_fraud[is_test], X[is_test] @ (frauds.median() - others.median())
    )


def test_a_user_ranks_a_method_and_quotes_a_contrast(walked, browse):
    folder, output = walked
    results = folder / "results/board"
    assert "Output written on board.pdf" in output
    assert {r for r in rules(output) if not r.startswith("leaderboard")} == {*FITS, "measure"}
    table = pd.read_csv(results / "tables/leaderboard.csv")
    assert list(table) == ["dataset", "split", "n_pos", "method", "metric", "value"]
    assert len(table) == 3 * 10 * 3 * 2
    precision = table.query("dataset == 'payments' and metric == 'average_precision'")
    precision = precision.pivot(index="split", columns="method", values="value")
    assert precision["mine"][3] == pytest.approx(by_hand(folder, 3))

    gain = precision["mine"] - precision["two_step"]
    high = gain.mean() + 2.262157 * np.sqrt((1 / 10 + 1500 / 3500) * gain.var())
    key = "board/dataset/payments/average_precision/difference/mine/two_step/high"
    macros = (results / "latex/leaderboard_numbers.tex").read_text()
    assert rf"rocarc:{key}\endcsname{{\ensuremath{{{high:+.4f}}}}}" in macros
    assert (
        rf"\mathbf{{{precision.mean().max():.3f}}}"
        in (results / "latex/leaderboard.tex").read_text()
    )

    page = browse(results / "leaderboard.html")
    assert "70 positives, so draws of 96 are left out" in page.inner_text("#datasets")
    assert "Difference of medians" in page.inner_text("#ranks")
    assert page.locator("#means-auc strong").count() == 2
    assert page.evaluate("[...document.images].filter(i => i.naturalWidth).length") == 2


def test_only_what_is_new_is_fitted_and_a_failure_costs_nothing_else(changed, browse):
    assert "Nothing to be done" in changed("--dry-run")
    relabelled = {"mine": {"class": "mine.py:Medians", "label": "Ours"}}
    more = {"metrics": ["roc_auc"], "contrasts": [["two_step", "mine"]], "methods": relabelled}
    assert fitted(changed("--dry-run", **more)) == set()

    name = r"<b>5% \input{none} $x$"
    (changed.folder / "wide.py").write_text(
        "from sklearn.svm import LinearSVC\nclass Wide(LinearSVC):\n"
        "    def fit(self, X, y):\n        X[:, 20]\n        return super().fit(X, y)\n"
    )
    output = changed(
        datasets={"again": {"table": "cancer.csv", "label": "diagnosis", "positive": "benign"}},
        methods={"wide": {"class": "wide.py:Wide", "label": name}},
        show=["wide"],
    )
    new_table = {("again", method) for method in ("mine", "two_step", "logistic_tuned", "wide")}
    assert fitted(output) == {*new_table, ("cancer", "wide"), ("payments", "wide")}
    page = browse(changed.folder / "results/board/leaderboard.html")
    assert f"{name} failed on payments" in page.inner_text("#failures")
    assert "IndexError at" in page.inner_text("#failures")
    assert page.inner_text("#means-auc").count("failed") == 1
    assert "Output written" in shell("pdflatex -halt-on-error board", changed.folder)


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ({"table": "absent.csv", "label": "fraud"}, "absent.csv does not exist"),
        ({"table": "payments.csv", "label": "theft"}, "Data set 'bad': .*theft"),
        ({"table": "three.csv", "label": "kind"}, "Data set 'bad': .*has 3 classes"),
    ],
)
def test_a_wrong_data_set_stops_the_run_before_any_fit(entry, cause, changed):
    (changed.folder / "three.csv").write_text("x,kind\n" + "1,a\n2,b\n3,c\n" * 50)
    output = changed("--cores", 1, datasets={"bad": entry}, show=["logistic"], succeeds=False)
    assert re.search(cause, output)
    assert "Traceback" not in output
    assert fitted(output) == set()


def test_our_own_leaderboard_gives_its_reference_on_its_first_table(checkout, tmp_path):
    config = yaml.safe_load((ROOT / "config/tables.yaml").read_text())
    name = next(iter(config["datasets"]))
    config |= {"datasets": {name: config["datasets"][name]}, "contrasts": []}
    config["show"] = ["two_step", "logistic_tuned"]
    (tmp_path / "one.yaml").write_text(json.dumps(config))
    options = ["--directory", tmp_path, "--configfile", tmp_path / "one.yaml"]
    assert "rdataset" in rules(checkout.run("snakemake", "leaderboard", *options))
    found, expected = (
        pd.read_csv(folder / "leaderboard_means.csv", index_col=[0, 1, 2, 3])["mean"]
        for folder in (tmp_path / "results/tables/tables", ROOT / "reference/tables")
    )
    assert found.tolist() == pytest.approx(expected[found.index].tolist(), abs=2e-3)


def test_a_table_counts_by_its_content_and_not_by_its_time_or_its_keys_order(changed):
    table = changed.folder / "cancer.csv"
    table.touch()
    reordered = {"cancer": {"label": "diagnosis", "table": "cancer.csv"}}
    assert "Nothing to be done" in changed("--dry-run", datasets=reordered)
    table.write_text(table.read_text().replace("17.99", "17.98"))
    os.utime(table, (1e9, 1e9))
    assert {dataset for dataset, _ in fitted(changed("--dry-run"))} == {"cancer"}
    # One change must not hide another.
    with (changed.folder / "mine.py").open("a") as file:
        file.write("EDITED = 1\n")
    assert ("payments", "mine") in fitted(changed("--dry-run"))


def test_another_order_of_the_tables_and_a_date_in_a_setting_are_noticed(changed, checkout):
    config = yaml.safe_load((changed.folder / "board.yaml").read_text())

    def planned_for(**more):
        file = changed.folder / "other.yaml"
        file.write_text(yaml.safe_dump(config | more, sort_keys=False))
        options = ["--dry-run", "--directory", changed.folder, "--configfile", file]
        return rules(checkout.run("snakemake", "leaderboard", *options))

    reordered = planned_for(datasets=dict(reversed(config["datasets"].items())))
    assert reordered & {"leaderboard_tables", *FITS} == {"leaderboard_tables"}
    dated = {"mine": {"class": "mine.py:Medians", "parameters": {"since": date(2020, 1, 1)}}}
    assert planned_for(methods=dated) & FITS == {"own_method"}


def test_results_that_came_from_another_copy_are_not_trusted(changed):
    results, plots = changed.folder / "results", changed.folder / "results/board/figures"
    backup = shutil.copytree(results, changed.folder / "backup")
    (plots / "leaderboard_average_precision.pdf").write_text("the user's own")
    other = ["--config", "metrics=[]"]
    changed(*other)
    assert [path.suffix for path in plots.glob("*average_precision*")] == [".pdf"]
    assert "Nothing to be done" in changed("--dry-run", *other)

    table = "board/tables/leaderboard.csv"
    shutil.copy2(backup / table, results / table)
    assert "leaderboard_tables" in rules(changed("--dry-run", *other))
    shutil.rmtree(results)
    backup.rename(results)
    assert "measure" in rules(changed("--dry-run", *other))


def test_the_provenance_has_each_table_and_method_and_no_home_folder(walked):
    text = (walked[0] / "results/board/provenance.json").read_text()
    record = json.loads(text)
    assert record["files"] == {
        n: sha256_of(walked[0] / n) for n in ("cancer.csv", "payments.csv", "mine.py")
    }
    assert "scikit-learn" in record["environments"]["method-mine"]["packages"]
    assert f"{Path.home()}/" not in text


def test_staging_a_leaderboard_plans_no_images_and_no_torch(checkout, tmp_path):
    options = ["--directory", tmp_path, "--configfile", "config/tables.yaml"]
    staged = {f"stage_{name}" for name in ("fit", "baselines", "figures", "tables")}
    plan = checkout.run("snakemake", "stage", "--dry-run", *options)
    assert rules(plan) == {"rdataset", "stage", *staged}

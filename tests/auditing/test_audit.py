import json
import pickle
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer

import rocarc as library
from rocarc import AssumptionWarning, InputError, audit
from rocarc.reporting.result import Limits

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def tables():
    """Training, held-out and further patients."""
    rows = load_breast_cancer(as_frame=True).frame.iloc[:, [0, 1, 4, 8, 30]]
    rows = rows.sample(frac=1, random_state=0).assign(
        ward=np.random.default_rng(0).choice([MARKUP, "B", None], 569)
    )
    return rows[:200], rows[200:350], rows[350:]


def test_a_copier_is_faithful_and_caught(tables):
    train, holdout, _ = tables
    result = audit(train[::-1], train=train, holdout=holdout)
    assert (result.fidelity.differs, result.copies, result.warnings) == (False, True, ())
    assert (result.copied_share_lower, result.exact_matches) == (1, 200)
    assert set(result.twins["synthetic"] + result.twins["train"]) == {199}
    assert pickle.loads(pickle.dumps(result)) == result
    assert "Did it copy? Yes." in str(result)


def test_new_rows_pass_and_a_few_edited_copies_among_them_do_not(tables):
    train, holdout, new = tables
    clean = audit(new, train=train, holdout=holdout)
    assert (clean.copies, clean.copied_share_lower, len(clean.twins)) == (False, 0, 20)
    assert "proves no privacy" in " ".join(str(clean).split())
    edited = train[:20].assign(**{"mean texture": new["mean texture"][:20].to_numpy()})
    result = audit(pd.concat([new, edited]), train=train, holdout=holdout)
    assert result.copy_p_value < 0.01
    assert (result.twins["synthetic"] - result.twins["train"] == len(new))[:10].sum() >= 7


@pytest.mark.parametrize("kind", ["text", "vector"])
def test_edited_texts_and_vectors_are_found(kind):
    rng = np.random.default_rng(0)
    if kind == "text":
        words = rng.choice(
            [a + b + c for a in "bdfgk" for b in "aeiou" for c in "lmnrs"], (330, 15)
        )
        words[200:230, :12] = words[:30, :12]
        cells = [" ".join(text) for text in words]
    else:
        cells = rng.normal(size=(330, 120))
        cells[200:230] = cells[:30] + rng.normal(0, 0.3, (30, 120))
    rows = pd.DataFrame({"cell": list(cells)})
    result = audit(rows[200:], train=rows[:100], holdout=rows[100:200])
    assert 0.1 < result.copied_share_lower <= 0.3
    assert (result.twins["synthetic"] == result.twins["train"])[:15].all()


def test_subjects_are_the_units():
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(
        np.repeat(rng.normal(size=(120, 3)), 10, 0) + rng.normal(0, 0.01, (1200, 3))
    )
    rows["who"] = np.arange(1200) // 10
    train, holdout, new = rows[:400], rows[400:800], rows[800:]
    assert not audit(new, train=train, holdout=holdout, groups="who").copies
    result = audit(train[:250:10].drop(columns="who"), train=train, holdout=holdout, groups="who")
    assert (result.units, result.n_units, result.notes[0].code) == ("subjects", 40, "no-subjects")
    assert 0.25 < result.copied_share_lower <= 25 / 40
    with pytest.warns(AssumptionWarning, match="share 80 subjects"):
        audit(new, train=rows[:800:2], holdout=rows[1:800:2], groups="who")


@pytest.mark.parametrize("fault", ["differ", "share 50 rows"])
def test_a_split_that_is_not_random_voids_the_test(fault, tables):
    train, holdout, new = tables
    holdout = (
        holdout.query("target == 1") if fault == "differ" else pd.concat([holdout, train[:50]])
    )
    with pytest.warns(AssumptionWarning, match=f"copy test does not hold.*{fault}"):
        result = audit(pd.concat([new, train[50:90]]), train=train, holdout=holdout)
    assert not result.split_is_sound
    assert (result.copies, result.copied_share_lower, result.copy_p_value) == (False, 0, 1)
    statements = result.to_dict()["statements"]
    assert (statements["exact"]["training"], statements["exact"]["lower"]) == (40, 0)
    assert "Cannot tell" in str(result)


def said(result):
    return " ".join(str(result).split())


@pytest.mark.parametrize("count", [1, 3])
def test_a_few_verbatim_rows_are_copies_and_lead_the_pairs(count, tables):
    train, holdout, new = tables
    result = audit(pd.concat([new, train[7 : 7 + count]]), train=train, holdout=holdout)
    assert (result.exact_matches, result.exact_matches_holdout, result.copies) == (count, 0, True)
    assert result.copied_share_lower == count / 200
    assert set(result.twins["train"][:count]) == set(range(7, 7 + count))
    assert f"Rows copied exactly: {count}. " in said(result)
    assert f" {count} of 200 training rows, against 0 of 150 held-out ones" in said(result)
    exact = result.to_dict()["statements"]["exact"]
    assert (exact["training"], exact["holdout"], exact["lower"]) == (count, 0, count)


def test_shuffled_columns_reuse_rare_values_and_copy_no_row(tables):
    train, holdout, _ = tables
    result = audit(train.apply(np.random.default_rng(0).permutation), train=train, holdout=holdout)
    rare = result.to_dict()["statements"]["rare_values"]
    texture = next(column for column in rare["columns"] if column["name"] == "mean texture")
    is_single = ~pd.concat([train, holdout])["mean texture"].duplicated(keep=False)
    assert (texture["training"], texture["holdout"]) == (is_single[:200].sum(), 0)
    assert ("mean texture" in rare["reused"], "target" in rare["reused"]) == (True, False)
    assert "Did it copy? It leaks." in said(result)
    assert "Rows copied exactly: None." in said(result)


def test_a_coarse_table_is_never_cleared(rocarc):
    rows = pd.DataFrame(np.random.default_rng(0).integers(3, size=(1200, 3)), columns=[*"abc"])
    rows[:600].to_csv("train.csv", index=False)
    rows[600:].to_csv("holdout.csv", index=False)
    sides = ("--train", "train.csv", "--holdout", "holdout.csv")
    done = rocarc("train.csv", *sides, "--fail-copied", 0.5, command="audit")
    assert (done.status, "too coarse" in done.err) == (2, True)
    assert "Cannot tell" in done.out
    assert "Up to 600" in done.out


@pytest.mark.parametrize("noise", [0, 0.01])
def test_swapped_tables_void_the_test(noise):
    rng = np.random.default_rng(0)
    train, holdout = rng.normal(size=(2, 200, 4))
    with pytest.warns(AssumptionWarning, match="not swapped"):
        result = audit(train + rng.normal(0, noise, train.shape), train=holdout, holdout=train)
    assert (result.split_is_sound, "Cannot tell" in said(result)) == (False, True)


def test_fidelity_is_a_size_and_a_ruined_column_is_a_finding(tables):
    train, holdout, new = tables
    result = audit(new.assign(**{"mean radius": 99.5}), train=train, holdout=holdout)
    assert result.warnings == ()
    assert f"How faithful is it? AUC {result.fidelity.max_auc:.3f}." in said(result)
    assert '"mean radius" alone separates' in said(result)


def test_a_collapsed_generator_neither_passes_nor_gets_a_bound():
    made, train, holdout = np.random.default_rng(0).normal(size=(3, 300, 4))
    with pytest.warns(AssumptionWarning, match="Fidelity: No bound is given"):
        result = audit(made[np.arange(300) % 30], train=train, holdout=holdout)
    assert (result.fidelity.max_auc > 0.8, result.fidelity.max_auc_lower) == (True, 0.5)
    assert ("None found" in said(result), "No bound can be given" in said(result)) == (True, True)
    assert result.gates(Limits(auc=0.6)).unchecked


def test_a_report_without_rows_holds_no_cell_of_a_single_row(tables):
    train, holdout, new = (rows.assign(name=[f"P{k}x" for k in rows.index]) for rows in tables)
    # This generator has collapsed onto one patient, whom a finding would name.
    collapsed = pd.concat([new, *[train[:1]] * 100])
    with warnings.catch_warnings(action="ignore"):
        result = audit(collapsed, train=train, holdout=holdout)
    whole, without_rows = result.to_html(rows=True), result.to_html() + result._repr_html_()
    assert train["name"].iloc[0] in whole
    assert not [name for name in [*train["name"], *holdout["name"]] if name in without_rows]
    assert 'id="twins"' not in without_rows
    assert "Rows copied exactly" in without_rows


def test_a_subsample_keeps_every_synthetic_row_and_the_positions():
    train, holdout, synthetic = np.random.default_rng(0).normal(size=(3, 3000, 3))
    synthetic[2000:] = train[:1000]
    result = audit(synthetic, train=train, holdout=holdout, subsample=300)
    assert (result.sizes, result.fidelity.n_neg) == ((3000, 300, 300), 300)
    assert 0.15 < result.copied_share_lower < 1 / 3
    assert set((result.twins["synthetic"] - result.twins["train"])[:50]) == {2000}


def test_bad_input_names_the_table(tables):
    train, holdout, new = tables
    with pytest.raises(InputError, match="the held-out table has 5"):
        audit(new, train=train, holdout=holdout[:5])
    with pytest.raises(InputError, match="three tables"):
        audit(new, train=train, holdout=holdout, label="target")


@pytest.fixture
def run(tables, rocarc):
    for name, rows in zip(("train", "holdout", "new"), tables, strict=True):
        rows.to_csv(f"{name}.csv", index=False)
    sides = ("--train", "train.csv", "--holdout", "holdout.csv")
    return lambda *arguments: rocarc(*sides, *arguments, command="audit")


def test_the_commands_statuses(run):
    done = run("new.csv", "--fail-copied", 0, "--fail-above", 0.6, "--strict", "--json")
    shown = json.loads(done.out)
    assert (done.status, shown["copies"], shown["version"]) == (0, False, library.__version__)
    assert shown["fidelity"]["names"] == ["holdout.csv", "new.csv"]
    assert run("train.csv", "--fail-copied", 0.5).status == 3
    assert run("new.csv", "--fail-copied", 0.99).status == 2
    assert run("train.csv", "--holdout", "train.csv", "--fail-copied", 0.5).status == 2
    assert run("new.csv", "--fail-copied", 5).refused("from 0 to below 1")


@pytest.mark.slow
def test_the_page_marks_equal_cells_and_keeps_markup_as_text(run, browse):
    assert run("train.csv", "--report", "r.html", "--rows").status == 0
    page = browse(Path("r.html").resolve())
    assert page.locator(".verdict").first.inner_text().startswith("Did it copy? Yes")
    assert MARKUP in page.locator("#twins mark").all_inner_texts()
    assert (page.locator("#twins mark").count(), page.locator("img").count()) == (20 * 2 * 6, 0)
    assert "holds real rows" in page.inner_text("main")
    page.set_viewport_size({"width": 420, "height": 800})
    assert page.evaluate("twins.scrollWidth <= twins.clientWidth")
    assert run("train.csv", "--report", "r.html").status == 0
    page = browse(Path("r.html").resolve())
    assert (page.locator("#twins").count(), page.locator("#statements li").count()) == (0, 3)


@pytest.mark.slow
def test_folders_of_images(rocarc, browse):
    pytest.importorskip("torchvision")
    from PIL import Image
    from sklearn.datasets import load_digits

    digits = np.random.default_rng(0).permutation(load_digits().images * 15).astype(np.uint8)
    for folder, start in (("made", 0), ("train", 0), ("holdout", 20)):
        Path(folder).mkdir()
        for k in range(20):
            Image.fromarray(digits[start + k]).save(f"{folder}/{k}.png")
    sides = ("--train", "train", "--holdout", "holdout", "--report", "r.html", "--rows")
    assert rocarc("made", *sides, "--fail-copied", 0.3, command="audit").status == 3
    assert browse(Path("r.html").resolve()).locator("#twins img").count() == 40

import ast
import contextlib
import errno
import inspect
import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from rocarc import Diagnostic, compare, compare_many, monitor
from rocarc.cli.arguments import build_parser
from rocarc.cli.terminal import with_flags
from rocarc.reading.options import ReadOptions
from tests.cifar_files import encode, unpack
from tests.command import figures

KEYS = [
    "arc_length",
    "max_auc",
    "tv",
    "arc_length_lower",
    "max_auc_lower",
    "tv_lower",
    "p_value",
    "n_pos",
    "n_neg",
    "model",
    "confidence",
]
LABELLED = ["t.csv", "--label", "kind"]


@pytest.fixture(autouse=True)
def saved(table, rocarc):
    table.to_csv("t.csv", index=False)


def test_the_terminal_shows_the_json_values_and_the_column_that_differs(rocarc):
    values, text = json.loads(rocarc(*LABELLED, "--json").out), rocarc(*LABELLED).out
    assert list(values)[: len(KEYS)] == KEYS
    bound = f"{values['max_auc_lower']:.6f}"[:5]
    assert f"at least {bound}, estimated {values['max_auc']:.3f}" in text
    assert "The samples differ" in text
    assert "weight" in text
    assert "height" not in text


def test_finding_nothing_is_never_called_sameness(rocarc):
    text = rocarc(*LABELLED, "--ignore", "weight", "--report", "r.html").out
    assert "No difference was detected" in text
    assert not {"same", "identical", "equal"} & {*text.split(), *Path("r.html").read_text().split()}


def test_columns_can_be_chosen_or_ignored_and_the_positive_named(rocarc, table):
    chosen = rocarc(*LABELLED, "--json", "--columns", "weight,City")
    assert chosen == rocarc(*LABELLED, "--json", "--ignore", "when", "height")
    assert chosen != rocarc(*LABELLED, "--json")
    swapped = json.loads(rocarc(*LABELLED, "--json", "--positive", "Contrôle").out)
    assert (
        swapped["n_pos"] == (table["kind"] == "contrôle").sum() == json.loads(chosen.out)["n_neg"]
    )


def test_a_column_that_acts_only_with_another_is_found(rocarc):
    values = pd.DataFrame(np.random.default_rng(0).normal(size=(1500, 4)), columns=[*"abcd"])
    values.assign(kind=values.b * values.d > 0).to_csv("t.csv", index=False)
    named = [role["name"] for role in json.loads(rocarc(*LABELLED, "--json").out)["columns"]]
    assert sorted(named) == ["b", "d"]


def test_a_column_that_gives_the_label_away_gets_a_warning(table, rocarc):
    leak = np.repeat(["old", "new"], 80)
    table.assign(kind=np.repeat([0, 1], 80), leak=leak).to_csv("t.csv", index=False)
    assert 'Column "leak" alone separates' in rocarc(*LABELLED, "--json").err


@pytest.mark.filterwarnings("ignore::rocarc.AssumptionWarning")
def test_groups_and_blocks_reach_the_certificate(rocarc, table):
    table = table.assign(who=np.arange(160) // 4)
    table.to_csv("t.csv", index=False)
    sides = (table[table["kind"] == kind].drop(columns="kind") for kind in ("malade", "contrôle"))
    expected = figures(compare(*sides, groups="who"))
    assert figures(rocarc(*LABELLED, "--json", "--group", "who")) == pytest.approx(expected)
    blocked = rocarc(*LABELLED, "--json", "--ignore", "who", "--block", 4)
    assert figures(blocked)["units_pos"] + figures(blocked)["units_neg"] <= 40 * 2 / 3 + 1
    assert "groups are in both samples, and others in one" in blocked.err


def test_fail_above_has_its_own_status(rocarc):
    failed = rocarc(*LABELLED, "--json", "--fail-above", 0.55)
    assert failed.status == 3
    shown = json.loads(failed.out)
    # Between the bound and the estimate, the rows cannot tell.
    undecided = rocarc(*LABELLED, "--fail-above", shown["max_auc_lower"])
    assert (undecided.status, "Too few rows" in undecided.err) == (2, True)
    assert rocarc(*LABELLED, "--fail-above", shown["max_auc"]).status == 0
    assert rocarc(*LABELLED, "--fail-above", 0.95).status == 2


def test_fail_above_is_refused_just_where_disjoint_samples_would_pass(rocarc):
    rng = np.random.default_rng(0)
    for name, centre in (("a.npy", 0), ("b.npy", 0), ("far.npy", 50)):
        np.save(name, rng.normal(centre, size=(100, 1)))
    reach = json.loads(rocarc("a.npy", "far.npy", "--json").out)["max_auc_lower"]
    assert rocarc("a.npy", "b.npy", "--fail-above", reach - 0.01).status == 0
    assert rocarc("a.npy", "b.npy", "--fail-above", reach + 0.01).status == 2


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["absent.csv", "t.csv"], "absent.csv does not exist"),
        (["empty.csv", "t.csv"], "empty.csv is empty"),
        (["blank.csv", "t.csv"], "blank.csv is empty"),
        (["names.csv", "t.csv"], "no rows below"),
        (["other.csv", "t.csv"], "no column in common"),
        (["twice.csv", "t.csv"], 'two columns called "a"'),
        (["bad.parquet", "t.csv"], "not a whole Parquet"),
        (["bad.xlsx", "t.csv"], "not a whole xlsx"),
        (["bad.npy", "t.csv"], "not a whole .npy"),
        (["other.csv", "--label", "b"], "has 1 class only"),
        (["other.csv", "other.csv"], "Too few rows"),
        (["t.csv", "--label", "city"], "has 3 classes"),
        (["t.csv", "--label", "kinds"], 'Did you mean "kind"'),
        (["t.csv"], "--label"),
        (["t.csv", "notes"], "two folders"),
        (["notes", "notes"], "holds no images"),
        ([*LABELLED, "--positive", "x"], 'has no "x"'),
        ([*LABELLED, "--confidence", "95"], "not between 0 and 1"),
        ([*LABELLED, "--confidence", "95%"], "such as 0.95"),
        ([*LABELLED, "--report", "t.csv"], "would overwrite t.csv"),
        ([*LABELLED, "--report", "absent/r.html"], "folder that exists"),
    ],
)
def test_bad_input_gets_one_line(arguments, cause, rocarc):
    if "notes" in arguments:
        pytest.importorskip("torchvision")
    texts = {
        "empty.csv": b"",
        "notes/a.txt": b"a",
        "blank.csv": b"\n\n",
        "names.csv": b"a,b\n",
        "other.csv": b"a,b\n1,2\n",
        "twice.csv": b"a,a\n1,2\n",
    }
    unpack(texts | dict.fromkeys(["bad.parquet", "bad.xlsx", "bad.npy"], b"<html></html>"), Path())
    outcome = rocarc(*arguments)
    assert outcome.refused(cause), outcome


def test_users_text_stays_text_in_the_terminal_the_figures_and_the_page(rocarc, table, browse):
    column, cell = '<img src=x onerror="alert(1)"> $x^2$ {{7*7}}', "</td><script>alert(2)</script>"
    names = ['_a <b>$\\frac$ & "q".csv', "it's $5 [bold] 日本.csv"]
    for name, (_, rows) in zip(names, table.groupby("kind"), strict=True):
        rows.drop(columns="kind").rename(columns={"weight": column}).assign(city=cell).to_csv(
            name, index=False
        )
    outcome = rocarc(*names, "--report", "r.html", "--rows")
    page = browse(Path("r.html").resolve())
    for name in names:
        assert name in outcome.out
        assert name in page.inner_text("h1")
        assert name in "".join(page.locator("#angles svg text").all_text_contents())
    assert column in outcome.out
    assert page.inner_text("#columns tbody td") == column
    assert page.inner_text(".typical").count(cell) == 6
    assert page.locator("script, img, b").count() == 0
    assert page.locator("#roc svg").bounding_box()["height"] > 200


def test_labels_stay_text_and_cannot_command_the_terminal(rocarc, table, browse):
    table.replace({"malade": '$<i>"x"$', "contrôle": "\x1b[2J"}).to_csv("t.csv", index=False)
    outcome = rocarc(*LABELLED, "--report", "r.html")
    assert 'kind = $<i>"x"$' in outcome.out
    assert "\x1b" not in outcome.out
    assert (
        'kind = $<i>"x"$'
        in browse(Path("r.html").resolve()).locator("#angles svg text").all_text_contents()
    )


def test_two_folders_of_images(rocarc, browse, monkeypatch):
    pytest.importorskip("torchvision")
    from rocarc.paper.data.obtain import read_digits

    digits = read_digits().test
    unpack(
        {
            f"{d}/{i}.png": encode(image)
            for d in (0, 1)
            for i, image in enumerate(digits.images[digits.labels == d][:30])
        },
        Path(),
    )
    pd.DataFrame({"file": ["0.png"]}).to_parquet("0/metadata.parquet")
    flags = ("--json", "--model", "linear", "--report", "r.html", "--rows")
    result = json.loads(rocarc("0", "1", *flags).out)
    assert (result["n_pos"], result["max_auc"]) == (30, pytest.approx(1))
    assert (
        browse(Path("r.html").resolve()).evaluate(
            "[...document.images].filter(i => i.naturalWidth).length"
        )
        == 12
    )
    monkeypatch.delattr("rocarc.reading.sources.images.pooled_features")
    Path("0/0.png").write_bytes(b"not a picture")
    assert rocarc("0", "1").refused("Cannot read image 0/0.png")


def test_images_without_the_extra_say_what_to_install(rocarc, monkeypatch):
    monkeypatch.delitem(sys.modules, "rocarc.reading.sources.images", raising=False)
    monkeypatch.setitem(sys.modules, "rocarc.vision.networks", None)
    Path("0.png").touch()
    assert rocarc(".", ".").refused("[vision]")


def test_help_has_examples_and_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "rocarc", "compare", "--help"]
    shown = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "examples:" in shown.stdout
    assert "argparse" in shown.stderr
    assert "numpy" not in shown.stderr


def test_nothing_usable_is_an_error_and_a_lost_column_a_warning(rocarc, table):
    blobs = [np.random.default_rng(row).bytes(12) for row in range(160)]
    table.assign(blob=blobs).to_parquet("t.parquet")
    check = ["t.parquet", "--label", "kind", "--fail-above", 0.6, "--strict", "--columns", "blob"]
    assert rocarc(*check).refused("No column is usable", '"blob"')
    assert rocarc(*check, "height").status == 4
    assert rocarc(*check, "weight").status == 3
    assert rocarc(*check[:-1], "height").status == 0


def test_a_report_is_refused_before_the_analysis(rocarc, monkeypatch):
    monkeypatch.setattr("rocarc.compare", None)
    Path("t.csv").rename("t.html")
    assert rocarc("t.html", "--label", "kind", "--report", "./t.html").refused("is an input")
    assert rocarc(*LABELLED, "--report", "/proc/r.html").refused("cannot be written")


@pytest.mark.parametrize("raised", [RuntimeError, MemoryError])
def test_an_interrupt_or_a_lack_of_memory_gives_no_traceback(raised, rocarc, monkeypatch):
    def read(*arguments, **hints):
        if raised is RuntimeError:
            with contextlib.suppress(KeyboardInterrupt):
                signal.raise_signal(signal.SIGINT)
        raise raised("Query interrupted")

    monkeypatch.setattr("rocarc.compare", read)
    outcome = rocarc(*LABELLED)
    assert outcome == (130, "", "") if raised is RuntimeError else outcome.refused("memory")


def test_few_groups_say_how_many_count_and_still_name_the_columns(rocarc, table):
    table.assign(who=table.kind + (table.index % 10).astype(str)).to_csv("t.csv", index=False)
    text = rocarc(*LABELLED, "--group", "who").out
    assert "7 and 7 independent" in text
    assert "weight" in text


def test_a_columns_auc_alone_is_what_it_would_give_by_itself(rocarc):
    rng, kind = np.random.default_rng(0), np.arange(2000) % 2
    stripes = 2 * rng.integers(0, 10, 2000) + kind + rng.uniform(0.1, 0.9, 2000)
    pd.DataFrame({"v": stripes, "x": rng.normal(kind), "kind": kind}).to_csv("t.csv", index=False)
    alone = {c["name"]: c["alone"] for c in json.loads(rocarc(*LABELLED, "--json").out)["columns"]}
    assert alone == pytest.approx({"v": 0.98, "x": 0.76}, abs=0.03)


def test_a_full_disk_leaves_the_old_report_whole(rocarc, monkeypatch):
    def fill(path, *arguments):
        path.write_bytes(b"<!doc")
        raise OSError(errno.ENOSPC, "No space left on device")

    Path("r.html").write_text("the old report")
    monkeypatch.setattr(Path, "write_text", fill)
    outcome = rocarc(*LABELLED, "--model", "linear", "--report", "r.html")
    assert (outcome.status, Path("r.html").read_text()) == (2, "the old report")
    assert "r.html cannot be written: No space left on device" in outcome.err
    assert sorted(path.name for path in Path().iterdir()) == ["r.html", "t.csv"]


def test_a_reader_that_leaves_early_changes_neither_the_report_nor_the_status(table):
    """With little address space too, as on a cluster's login node."""
    table[80:].to_parquet("b.parquet")
    table[:80].assign(weight=table.weight + 9000).to_csv("a.csv", index=False)
    command = 'ulimit -v 2097152 2>&-; exec "$0" -m rocarc compare a.csv b.parquet "$@"'
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(
        ["bash", "-c", command, sys.executable, "--report", "r.html", "--fail-above", "0.6"],
        stdout=writer,
        stderr=writer,
        timeout=120,
    )
    os.close(writer)
    assert done.returncode == 3
    assert Path("r.html").read_text("utf-8").endswith("</html>")


def test_every_keyword_in_a_remedy_is_one_of_the_library_and_a_flag_of_the_command(capsys):
    """Read from the source, since few of the messages are met in any one run."""
    texts = [
        node.value
        for package in ("reading", "inference", "comparison", "auditing", "monitoring")
        for path in Path(inspect.getfile(compare)).parents[1].glob(f"{package}/**/*.py")
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and "\n" not in node.value
    ]
    keywords = {name for text in texts for name in re.findall(r"(?:^| )([a-z_]+)=", text)}
    keywords -= {"ref", "keep_scores", "unit", "utc"}
    assert len(keywords) > 15
    parameters = (inspect.signature(function).parameters for function in (compare_many, monitor))
    assert keywords <= set(vars(ReadOptions())).union(*parameters)
    assert not [text for text in texts if re.search(r"--(?!fail-)[a-z]", text)]
    for command in ("compare", "monitor"):
        with pytest.raises(SystemExit):
            build_parser().parse_args([command, "--help"])
    flags = {with_flags(Diagnostic("", "", f"{name}=")).remedy for name in keywords}
    assert flags <= set(re.findall(r"--[\w-]+", capsys.readouterr().out))

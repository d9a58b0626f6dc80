"""The files and commands of docs/manuscript.md, and what they should leave behind."""

import json
import re
import shutil

import pytest
from PIL import Image

from rocarc.paper.report import tex
from tests.workflow.conftest import ROOT, rules, shell

pytestmark = pytest.mark.workflow
needs_latex = pytest.mark.skipif(not shutil.which("lualatex"), reason="LaTeX is not on PATH")
PAGE = (ROOT / "docs/manuscript.md").read_text("utf-8")
FIGURES = ["fig6_auc", "fig6_auc_classes", "fig7_timing", "fig8_arctan_ratio"]
DRAWING = {"manuscript_figure", "manuscript", "provenance", "latex", *FIGURES}


def save_files(folder):
    """Save the page's files. It says how to use the demo in place of the published features."""
    for name, content in re.findall(r"```\w+\n[#%] (\S+)\n(.*?)```", PAGE, re.S):
        (folder / name).write_text(content.replace("results/published", "results/demo"))


@needs_latex
def test_the_example_builds_a_two_column_manuscript_and_fits_nothing(checkout, copied):
    save_files(copied)
    draw, typeset = re.findall(r"^    (\./run .*|\w+latex .*)", PAGE, re.M)[:2]
    draw = draw.replace("./run paper", f'"{checkout.folder}/run" demo')
    assert rules(shell(draw, copied)) == DRAWING
    shell(typeset, copied)
    log = (copied / "manuscript.log").read_text("latin-1")
    assert re.findall("Overfull.*|.*too large.*", log) == []
    # A point is 1/72.27 of an inch.
    assert log.count("Requested size: 234.8") == 3
    folder = copied / "results/demo/manuscript"
    assert sorted(path.name for path in folder.iterdir()) == [f"{name}.pdf" for name in FIGURES]
    assert all(b"STIXGeneral" in path.read_bytes() for path in folder.iterdir())
    assert "Liu's method" in (copied / "results/demo/latex/auc.tex").read_text()

    # The style counts by its content, and a format that is no longer asked for goes.
    (copied / "serif.mplstyle").touch()
    assert "Nothing to be done" in shell(draw, copied)
    (folder / "mine.pdf").write_text("the user's own")
    configuration = copied / "manuscript.yaml"
    configuration.write_text(configuration.read_text().replace("3.25", "3.25\n  formats: [png]"))
    shell(draw, copied)
    assert {path.name for path in folder.iterdir()} == {"mine.pdf", *(f"{n}.png" for n in FIGURES)}
    for name in FIGURES[:3]:
        colours = Image.open(folder / f"{name}.png").convert("RGB").getcolors(10**6)
        assert (0xAA, 0x33, 0x77) in {colour for _, colour in colours}
    (copied / "serif.mplstyle").write_text("font.size: 10")
    assert "manuscript_figure" in rules(shell(f"{draw} --dry-run", copied))


@needs_latex
def test_labels_stay_text_in_any_alphabet(checkout, copied):
    labels = {
        "arctan": r"[k]_NN & 5% #1 $x^2$ \input{none} ~é",
        "two_step": "«Dwuetapowa» ąęłż",
        "logistic": "Логистическая регрессия",
    }
    (copied / "c.yaml").write_text(json.dumps({"labels": labels}))
    checkout.run("demo", "latex", "--directory", copied, "--configfile", copied / "c.yaml")
    assert r"5\% \#1 \$x" in (copied / "results/demo/latex/auc.tex").read_text()
    save_files(copied)
    source = (copied / "manuscript.tex").read_text()
    preamble = re.findall(r"```latex\n(.*?)```", PAGE, re.S)[-1]
    source = re.sub(r"\\begin\{figure\}.*", "", source)
    source = re.sub(r"\\usepackage\[T1\].*", lambda _: preamble, source)
    (copied / "manuscript.tex").write_text(source)
    log = shell(re.findall(r"^    (lualatex .*)", PAGE, re.M)[0], copied)
    assert ("Output written" in log, "Overfull" in log) == (True, False)


@needs_latex
def test_two_runs_numbers_stand_in_one_manuscript(tmp_path):
    for run, value in (("one", 11), ("my run", 22)):
        (tmp_path / f"{value}.tex").write_text(tex.macros({"trials": value}, run, "numbers"))
    (tmp_path / "both.tex").write_text(
        r"\documentclass{article}\input{11}\input{22}\begin{document}x"
        r"\typeout{[\rocarc{one/trials} \rocarc{my+20run/trials} \rocarc{trials}]}\end{document}"
    )
    log = shell("pdflatex -halt-on-error both", tmp_path)
    assert "[11 22 22]" in log
    assert log.count("Package rocarc Warning") == 1


def test_runs_repeats_one_simulation_and_coverage_is_only_a_target(checkout, copied):
    plan = ("demo", "--dry-run", "--directory", copied)
    output = checkout.run(*plan, "all", "coverage", "--config", "runs={log_ratio: 6}")
    assert set(re.findall(r"wildcards: simulation=(\w+)", output)) == {"log_ratio", "coverage"}
    assert not (copied / "results/demo/tables/coverage.csv").exists()

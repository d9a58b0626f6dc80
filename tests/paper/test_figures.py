"""A manuscript's figures at every width, and the keys that say how they are drawn."""

from itertools import combinations
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import yaml
from matplotlib.figure import Figure
from matplotlib.text import Text

from maintenance import ROOT
from rocarc.errors import InputError
from rocarc.paper.benchmark.methods import BUILT_IN, TIMED, lines_of
from rocarc.paper.launch.figures import Figures
from rocarc.paper.launch.settings import load_settings
from rocarc.paper.records import read_table, write_table
from rocarc.paper.report.figures import step
from rocarc.paper.report.figures.simulations import fig7_timing

LONG = "A method whose name goes on for far longer than one narrow column is wide"
MINE = {"mine": {"class": "sklearn.svm:SVC", "timed": True}}
FIGURES = ["fig6_auc", "fig6_auc_classes", "fig7_timing", "fig8_arctan_ratio"]


def every(**levels):
    return pd.MultiIndex.from_product(levels.values(), names=levels).to_frame(index=False)


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    """Made-up tables with long names, and with sizes whose labels would touch."""
    folder, rng = tmp_path_factory.mktemp("tables"), np.random.default_rng(0)
    classes = ["cat", "a class with a long name", "$1"]
    draws = {"n_pos": [5, 10, 120, 1000], "trial": [0, 1], "method": [*BUILT_IN, "mine"]}
    auc = every(**{"class": classes}, **draws)
    auc["auc"] = rng.normal(0.9991, 0.0001, len(auc))
    timing = every(method=[*TIMED, "mine"], n=10 ** np.arange(2, 7), repeat=[0, 1])
    timing["seconds"] = timing["n"] * rng.lognormal(-13, 0.3, len(timing))
    own = timing[timing["method"] == "mine"].assign(failure=LONG)
    angles = every(run=range(3), x=np.arange(-3, 4)).eval("truth = arctan(exp(2 * x))")
    pairs = every(dataset=["a", LONG], method=["two_step", "mine"], baseline=["logistic"])
    made = {
        "auc": auc,
        "auc_ceiling": pd.DataFrame({"class": classes, "auc": 0.9999}),
        "metrics": auc[auc["class"] != "cat"].assign(metric="average_precision", value=auc["auc"]),
        "timing": timing[timing["method"] != "mine"].query("method != 'soft' or n < 1e6"),
        "mine": own.assign(seconds=own["seconds"].where(own["n"] < 10**6))[:-1],
        "arctan_ratio": angles.assign(angle=rng.normal(angles["truth"], 0.1)),
        "averaged_ratio": angles.assign(angle=rng.normal(angles["truth"], 0.1)),
        "leaderboard_differences": pairs.assign(
            metric="auc", n_pos="all", mean=-0.0001, low=-0.0003, high=0.0001
        ),
    }
    for name, table in made.items():
        write_table(folder / f"{name}.csv", table)
    return folder


@pytest.fixture
def draw(tables, elsewhere, monkeypatch):
    """Call a step as its rule does. Return the figure's texts, as they were when it was saved."""
    seen = SimpleNamespace()

    def watch(figure, *_, **__):
        texts, draw_text = [], Text.draw
        figure.draw_without_rendering()
        with monkeypatch.context() as patch:
            patch.setattr(Text, "draw", lambda text, r: (texts.append(text), draw_text(text, r)))
            figure.draw_without_rendering()
        shown = [text for text in dict.fromkeys(texts) if text.get_visible() and text.get_text()]
        seen.figure, seen.texts = figure, shown
        seen.boxes = [text.get_window_extent() for text in shown]
        seen.legends = [legend.get_window_extent() for legend in figure.legends]

    monkeypatch.setattr(Figure, "savefig", watch)

    def call(name, is_for_report=False, **configuration):
        given = {"methods": MINE, "metrics": ["average_precision"]} | configuration
        settings = load_settings(given, ROOT)
        figures, wildcards = Figures(settings, ["mine"]), SimpleNamespace(figure=name)
        files = [tables / Path(file).name for file in figures.tables(wildcards)]
        shared = {"function": figures.function(wildcards), "style": figures.style}
        if is_for_report:
            outputs, options = (Path("a.pdf"), Path("a.png")), figures.options(wildcards)
            step.write_figure(files, [], *outputs, options=options, is_simulated=True, **shared)
        else:
            options, colours = figures.manuscript_options(wildcards), settings.figures["colours"]
            step.write_manuscript_figure(
                files, Path("a.pdf"), options=options, colours=colours, **shared
            )
        return seen

    return call


@pytest.mark.parametrize("width", [3, pytest.param(4.5, marks=pytest.mark.slow), 7])
@pytest.mark.parametrize("name", [*FIGURES, "metric_average_precision", "leaderboard_auc"])
def test_at_any_width_text_can_be_read_and_nothing_overlaps(name, width, draw, capsys):
    seen = draw(name, figures={"width": width}, labels={"two_step": LONG})
    figure, page = seen.figure, seen.figure.bbox.padded(1)
    assert (figure.get_figwidth(), figure.get_suptitle(), figure.get_supxlabel()) == (width, "", "")
    assert min(text.get_fontsize() for text in seen.texts) >= 7
    placed = list(zip((text.get_text() for text in seen.texts), seen.boxes, strict=True))
    assert [text for text, box in placed if not all(page.contains(*p) for p in box.corners())] == []
    assert [(a, b) for (a, one), (b, other) in combinations(placed, 2) if one.overlaps(other)] == []
    for axes in figure.axes:
        assert not any(axes.bbox.overlaps(box) for box in [*seen.legends, *seen.boxes])
        assert min(axes.bbox.size) > 0.4 * figure.dpi
    assert capsys.readouterr().out == ""


def colours_of(seen):
    lines = (line for axes in seen.figure.axes for line in axes.lines)
    return {line.get_label().partition(", slope")[0]: line.get_color() for line in lines}


def test_a_method_has_one_label_and_one_colour_in_every_figure(draw):
    keys = {
        "labels": {"two_step": "Liu", "mine": "Mine"},
        "figures": {"colours": {"two_step": "navy"}},
    }
    six, seven = (colours_of(draw(name, **keys)) for name in ("fig6_auc", "fig7_timing"))
    assert six["Liu"] == seven["Liu"] == "navy"
    assert (six["Mine"], six["Soft fit, tuned"]) == (seven["Mine"], seven["Soft fit"])
    assert len(set(seven.values())) == len(seven)
    assert all(TIMED[name].colour == BUILT_IN[name].colour for name in TIMED.keys() & BUILT_IN)


def test_figure_7_promises_no_slope_without_one_and_names_a_failure_at_the_first_size(tables):
    lines = lines_of(TIMED, ["mine"], {}, {})
    timing = read_table(tables / "timing.csv").query("n == 100")
    failed = pd.DataFrame([{"method": "mine", "n": 100, "seconds": np.nan, "failure": "it broke"}])
    (legend,) = fig7_timing(timing, failed, timed_lines=lines, lines=lines).legends
    texts = [text.get_text() for text in (legend.get_title(), *legend.texts)]
    assert ("slope" in " ".join(texts), texts[-1]) == (False, "mine, ends before n = 100: it broke")


def test_a_missing_glyph_is_named_with_the_key_that_sets_the_font(draw, capsys):
    advice = r"no glyph for 步 \(U\+6B65\).*figures.style"
    with pytest.raises(InputError, match=advice):
        draw("fig7_timing", labels={"two_step": "步"})
    # Matplotlib's STIX has this sign, and DejaVu Sans lacks it.
    draw("fig7_timing", is_for_report=True, labels={"two_step": "⌖"})
    assert "no glyph for ⌖" in capsys.readouterr().out
    Path("s").write_text("font.family: STIXGeneral")
    draw("fig7_timing", is_for_report=True, labels={"two_step": "⌖"}, figures={"style": "s"})
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"labels": {"twostep": "x"}}, "labels: there is no method 'twostep'"),
        ({"figures": {"colours": {"x": "red"}}}, "figures.colours: there is no method 'x'"),
        ({"figures": {"colours": {"soft": "redd"}}}, "figures.colours.soft: 'redd' is no colour"),
        ({"figures": {"style": "absent"}}, "figures.style: .*absent is not a file"),
        ({"figures": {"style": "bad"}}, "figures.style: bad: .*big"),
        ({"runs": {"fig8": 99}}, "no repeated simulation 'fig8'.*arctan_ratio"),
        ({"runs": {"roc_area": 99}}, "no repeated simulation 'roc_area'"),
    ],
)
def test_a_bad_key_gets_one_clear_error(keys, cause, draw):
    Path("bad").write_text("font.size: big")
    with pytest.raises(InputError, match=cause):
        draw("fig7_timing", **keys)


def test_a_part_of_the_key_figures_gets_the_defaults_of_the_configuration_file():
    defaults = yaml.safe_load((ROOT / "config/config.yaml").read_bytes())["figures"]
    assert load_settings({"figures": {"width": "4"}}, ROOT).figures == defaults | {"width": 4}

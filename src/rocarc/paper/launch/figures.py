"""The figures that a configuration asks for, and what the rules ask about one."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from rocarc.paper import fingerprints
from rocarc.paper.benchmark.methods import BUILT_IN, TIMED, lines_of
from rocarc.paper.launch.settings import Settings
from rocarc.paper.launch.steps import Wildcards
from rocarc.paper.report.figures import catalogue
from rocarc.paper.report.figures.catalogue import FEATURES, IMAGES, SIMULATED, TABLES


class Figures:
    """The declared figures, and one for each metric. ``timed`` holds the user's timed methods."""

    def __init__(self, settings: Settings, timed: Sequence[str]) -> None:
        self._settings = settings
        metrics = list(settings.metric_functions)
        of_metrics = {f"metric_{metric}": catalogue.METRIC for metric in metrics}
        of_tables = {f"leaderboard_{metric}": catalogue.LEADERBOARD for metric in ["auc", *metrics]}
        first, *others = catalogue.FIGURES.items()
        self.all = dict([first, *of_metrics.items(), *others]) | of_tables
        timing = self.all["fig7_timing"]
        own_timings = (f"own_timing/{word}" for word in timed)
        self.all["fig7_timing"] = timing._replace(tables=(*timing.tables, *own_timings))

        self.in_report = [name for name, figure in self.all.items() if figure.is_in_report]
        self.simulated = [name for name in self.in_report if self.all[name].subject == SIMULATED]
        self.of_leaderboard = [
            name for name, figure in self.all.items() if figure.subject == TABLES
        ]
        self.captions = {name: self.all[name].caption for name in self.in_report}
        self.report_tables = sorted({t for name in self.in_report for t in self.all[name].tables})
        self.timings = [f"<run>/tables/{table}.csv" for table in self.all["fig7_timing"].tables]
        self.optional = [name for name, f in catalogue.FIGURES.items() if not f.is_in_report]
        ours = self._options("fig7_timing", {})["timed_lines"]
        self.timed_labels = [{name: line.label for name, line in ours.items()}]
        self.timed_labels += [settings.labels] * len(timed)
        self.in_manuscript = [
            name
            for name, figure in self.all.items()
            if figure.is_in_manuscript
            and (settings.datasets if figure.subject == TABLES else not settings.is_for_leaderboard)
        ]
        # The style file is known by its content, so its time plays no part.
        style = settings.figures["style"]
        self.style = {style: fingerprints.of_contents(Path(style))} if style else {}

    def tables(self, wildcards: Wildcards) -> list[str]:
        """Return the files of a figure's tables."""
        return [f"<run>/tables/{table}.csv" for table in self.all[wildcards.figure].tables]

    def subject(self, wildcards: Wildcards) -> list[str]:
        """Return the summaries whose titles stand under a figure."""
        of_features = ["images", "backbone", *["head"] * (self._settings.head == "none")]
        names = {IMAGES: ["images"], FEATURES: of_features}
        return [f"<work>/{name}.json" for name in names.get(self.all[wildcards.figure].subject, [])]

    def is_simulated(self, wildcards: Wildcards) -> bool:
        """Say whether a figure rests on made-up rows."""
        return self.all[wildcards.figure].subject == SIMULATED

    def function(self, wildcards: Wildcards) -> str:
        """Return the address of the function that draws a figure."""
        return self.all[wildcards.figure].function

    def options(self, wildcards: Wildcards) -> dict[str, Any]:
        """Return the keywords of a figure's function, for the report."""
        return self._options(wildcards.figure, {})

    def manuscript_options(self, wildcards: Wildcards) -> dict[str, Any]:
        """Return the same for a manuscript, with the user's width and colours."""
        chosen = self._settings.figures
        return self._options(wildcards.figure, chosen["colours"]) | {"width": chosen["width"]}

    def _options(self, name: str, colours: Mapping[str, str]) -> dict[str, Any]:
        settings = self._settings
        # A user's method may have the name of a line that only Figure 7 has.
        ours = [
            {method: value for method, value in given.items() if method not in settings.methods}
            for given in (settings.labels, colours)
        ]
        known = {
            "show": settings.show,
            "labels": settings.labels,
            "lines": lines_of(BUILT_IN, settings.methods, settings.labels, colours),
            "timed_lines": lines_of(TIMED, (), *ours),
        }
        options = {key: known[key] for key in self.all[name].settings}
        return (
            options if name in catalogue.FIGURES else options | {"metric": name.partition("_")[2]}
        )

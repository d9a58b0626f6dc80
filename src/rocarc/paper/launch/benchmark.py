"""Which data sets the benchmark has, and which methods share a job on each.

A data set is known by its folder under ``work/``: ``figure6``, ``study/BACKBONE/seed-SEED`` or
``leaderboard/NAME``. A group is the methods that one job fits to one shard of its draws.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rocarc.errors import InputError
from rocarc.paper import fingerprints
from rocarc.paper.benchmark.methods import BUILT_IN
from rocarc.paper.claims.catalogue import JUDGED_SIMULATIONS
from rocarc.paper.launch.settings import FETCHED, PUBLISHED, Settings
from rocarc.paper.launch.steps import Wildcards

# Keys of a method's entry that change none of its fits.
_PRESENTATION_KEYS = ("timed", "label", "environment")


@dataclass(frozen=True)
class Group:
    """Methods by name. A built-in one is the address of its function, and a user's its entry."""

    methods: dict[str, Any]
    environment: str | Path
    is_tuned: bool
    is_users: bool = False


@dataclass(frozen=True)
class FitRule:
    """The groups that run in one environment, and what the rule that fits them is called."""

    name: str
    environment: str | Path
    groups: str
    label: str = ""


class Benchmark:
    """What the rules ask about a job, whose wildcards are ``dataset``, ``group`` and ``shard``."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.tables = {path_word(name): name for name in settings.datasets}
        self.user_methods = {path_word(name): name for name in settings.methods}
        self._shared = dict(_shared_groups())
        self._groups = self._shared | {name: _built_in([name]) for name in BUILT_IN}
        self._groups |= {word: _users(name, settings) for word, name in self.user_methods.items()}

    def built_in_rules(self) -> list[FitRule]:
        """Return a rule for each environment of the built-in methods, which is named after it."""
        environments = sorted({method.environment for method in BUILT_IN.values()})
        return [FitRule(name, name, self._pattern(name, is_users=False)) for name in environments]

    def user_rules(self, name: str, label: str) -> list[FitRule]:
        """Return a rule for the user's methods, and one more for each file of an environment."""
        words = {self._groups[word].environment: word for word in reversed(self.user_methods)}
        suffixes = {file: f"_{word.replace('-', '_')}" for file, word in words.items()}
        return [
            FitRule(name + suffix, file, self._pattern(file, is_users=True), f"{label}-{{group}}")
            for file, suffix in (suffixes | {"baselines": ""}).items()
        ]

    def timed(self) -> list[str]:
        """Return the groups of the user's methods that join Figure 7."""
        entries = self._settings.methods
        return [word for word, name in self.user_methods.items() if entries[name].get("timed")]

    def ranked(self) -> list[str]:
        """Return the methods of the leaderboard."""
        return self._settings.show or [*BUILT_IN, *self._settings.methods]

    def seed(self, wildcards: Wildcards) -> int:
        """Return a job's seed. In a study, that is in its path."""
        in_dataset = re.fullmatch(r"study/.*/seed-(\d+)", wildcards.get("dataset", ""))
        return int(in_dataset[1] if in_dataset else wildcards.get("seed", self._settings.seed))

    def study_dataset(self, wildcards: Wildcards) -> dict[str, str]:
        """Return the features and the long table of a study's cell, which may be Figure 6's own."""
        backbone, seed = wildcards.backbone, self.seed(wildcards)
        is_main = (backbone, seed) == (self._settings.main_backbone, self._settings.seed)
        dataset = "figure6" if is_main else f"study/{backbone}/seed-{seed}"
        return {"data": f"<work>/{dataset}/data.npz", "values": f"<work>/{dataset}/values.csv"}

    def study_tables(self, wildcards: Wildcards) -> list[str]:
        """Return the other tables that a study judges. One timing serves all seeds."""
        seed = self.seed(wildcards)
        folder = "<run>/tables" if seed == self._settings.seed else f"<work>/study/seed-{seed}"
        return ["<run>/tables/timing.csv", *(f"{folder}/{name}.csv" for name in JUDGED_SIMULATIONS)]

    def metrics(self, wildcards: Wildcards) -> list[tuple[str, str]]:
        """Return the name and the address of each further metric. A study reports none."""
        is_study = wildcards.dataset.startswith("study/")
        return [] if is_study else list(self._settings.metric_functions.items())

    def fits(self, wildcards: Wildcards) -> list[str]:
        """Return the files of all of a data set's fits."""
        is_table = self.is_table(wildcards)
        if not (is_table or self._settings.sizes):
            raise InputError("Configuration key n_pos: Figure 6 needs a number beside whole.")
        wanted = set(self.ranked() if is_table else [*BUILT_IN, *self._settings.methods])
        groups = [name for name, group in self._shared.items() if set(group.methods) <= wanted]
        shared = {method for name in groups for method in self._groups[name].methods}
        groups += [name for name in BUILT_IN if name in wanted - shared]
        groups += [word for word, name in self.user_methods.items() if name in wanted]
        shards = range(1 if is_table else self._settings.shards)
        return [f"<work>/{wildcards.dataset}/fits/{g}/{k}.npz" for g in groups for k in shards]

    def checks(self, wildcards: Wildcards) -> list[str]:
        """Return the trial that a user's method must pass. On a table, a failure is a result."""
        is_tried = self._groups[wildcards.group].is_users and not self.is_table(wildcards)
        return [f"<work>/methods/{wildcards.group}.json"] if is_tried else []

    def methods(self, wildcards: Wildcards) -> dict[str, Any]:
        """Return the methods of a job's group."""
        return self._groups[wildcards.group].methods

    def protocol(self, wildcards: Wildcards) -> dict[str, Any]:
        """Return how a job's rows are drawn, with the keys of tuning only where it tunes."""
        settings, group = self._settings, self._groups[wildcards.group]
        is_table = self.is_table(wildcards)
        protocol: dict[str, Any] = {
            "seed": self.seed(wildcards),
            "n_pos": settings.n_pos if is_table else settings.sizes,
            "n_neg": settings.n_neg,
            "trials": settings.splits if is_table else settings.trials,
            "shards": 1 if is_table else settings.shards,
        }
        if group.is_tuned:
            protocol["folds"] = settings.folds
        if group.is_tuned and not group.is_users:
            protocol["alphas"] = settings.alphas
        return protocol

    def is_table(self, wildcards: Wildcards) -> bool:
        """Say whether a job's data set is one of the leaderboard's."""
        return wildcards.get("dataset", "").startswith("leaderboard/")

    def title(self, wildcards: Wildcards) -> str:
        """Name a job's methods and data set, for a message."""
        dataset = self.tables.get(wildcards.dataset.removeprefix("leaderboard/"), wildcards.dataset)
        return f"the fit of {', '.join(self.methods(wildcards))} to {dataset}"

    def submission(self, wildcards: Wildcards) -> str | None:
        """Return Snakemake's group. On a cluster, a table's short jobs are submitted as one."""
        return "leaderboard" if self.is_table(wildcards) else None

    def mem_mb(self, wildcards: Wildcards, data_mb: float) -> float:
        """Return the memory for a data set. A table's categories become up to 20 columns each."""
        if self.is_table(wildcards):
            return 400 + 60 * data_mb
        # A user's method keeps its scores on the whole test split, and not only coefficients.
        return (1300 if self._settings.methods else 250) + 12 * data_mb

    def runtime(self, wildcards: Wildcards, data_mb: float) -> float:
        """Return the minutes for one shard."""
        if self.is_table(wildcards):
            return 15 + data_mb / 4
        is_slow = self._settings.methods or self._settings.head == "none"
        return 5 + (600 if is_slow else 60) / self._settings.shards

    def entry(self, wildcards: Wildcards) -> dict[str, Any]:
        """Return the entry of the data set ``table``, with its name and its files' hashes."""
        name = self.tables[wildcards.table]
        entry = self._settings.datasets[name]
        files = [entry[key] for key in ("table", "test", "features") if key in entry]
        own = [file for file in files if file != PUBLISHED and not FETCHED.fullmatch(file)]
        hashes = {file: fingerprints.of_contents(Path(file)) for file in own}
        return entry | {"name": name, "sha256": hashes}

    def fetched(self, wildcards: Wildcards) -> list[str]:
        """Return the file of the data set ``table``, if the rule ``rdataset`` fetches it."""
        table = self._settings.datasets[self.tables[wildcards["table"]]].get("table", "")
        return [table.replace("resources", "<resources>", 1)] if FETCHED.fullmatch(table) else []

    def _pattern(self, environment: str | Path, *, is_users: bool) -> str:
        return any_of(
            name
            for name, group in self._groups.items()
            if (group.environment, group.is_users) == (environment, is_users)
        )


def any_of(words: Iterable[str]) -> str:
    """Return a wildcard constraint that allows these words alone."""
    return "|".join(map(re.escape, words)) or "(?!)"


def path_word(name: str) -> str:
    """Return a word that stands for a name in paths, also where those ignore letter case."""
    if re.fullmatch(r"[a-z0-9_]{1,40}", name):
        return name
    digest = fingerprints.of_bytes(name.encode())[:8]
    return f"{re.sub(r'[^a-z0-9]+', '_', name.lower())[:40]}-{digest}"


def _shared_groups() -> Iterator[tuple[str, Group]]:
    """Group the built-in methods by environment. A job costs a second before it starts work."""
    members: dict[str, list[str]] = {}
    for name, method in BUILT_IN.items():
        group = f"{method.environment}.all"
        members.setdefault(group, []).append(name)
    return ((group, _built_in(names)) for group, names in members.items())


def _built_in(names: list[str]) -> Group:
    functions = {name: BUILT_IN[name].function for name in names}
    is_tuned = any(BUILT_IN[name].is_tuned for name in names)
    return Group(functions, BUILT_IN[names[0]].environment, is_tuned)


def _users(name: str, settings: Settings) -> Group:
    entry = settings.methods[name]
    method = {key: value for key, value in entry.items() if key not in _PRESENTATION_KEYS}
    environment = Path(entry["environment"]) if "environment" in entry else "baselines"
    return Group({name: method}, environment, bool(entry.get("grid")), is_users=True)

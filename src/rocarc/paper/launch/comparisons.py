"""The settings that say what is compared: the user's methods, the metrics, contrasts and lines."""

import contextlib
import os
import platform
import symtable
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any

from rocarc.errors import InputError
from rocarc.paper.benchmark.methods import BUILT_IN

# scikit-learn's scorers that take scores. Snakemake's environment has no scikit-learn to ask.
SCORERS = ("average_precision", "roc_auc")
WORDS = {"true": True, "True": True, "false": False, "False": False, "null": None, "None": None}


def checked_comparisons(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Return ``methods`` in the longer form, ``metrics`` with full paths, and lists for null."""
    methods = {
        str(name): _checked_method(str(name), method)
        for name, method in (settings["methods"] or {}).items()
    }
    all_methods, contrasts = [*BUILT_IN, *methods], settings["contrasts"] or []
    check_known("show", settings["show"] or [], "method", all_methods)
    for method, baseline in contrasts:
        check_known("contrasts", (method, baseline), "method", all_methods)
        if method == baseline:
            raise InputError(f"Configuration key contrasts: {method!r} is set against itself.")
    metrics = list(map(_checked_metric, settings["metrics"] or []))
    # Names become those of files, where case may not count.
    names = [metric.rpartition(":")[2].lower() for metric in metrics]
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(f"Configuration key metrics: two are called {twice[0]!r}.")
    return {"methods": methods, "metrics": metrics, "contrasts": contrasts}


def metric_functions(metrics: Iterable[str]) -> dict[str, str]:
    """Map each metric's name to the address of its function."""
    return {
        metric.rpartition(":")[2]: f"sklearn.metrics:{metric}_score"
        if metric in SCORERS
        else metric
        for metric in metrics
    }


def environment_files(file: Path) -> list[Path]:
    """Return an environment's post-deploy script, its pin file and itself, where they exist.

    That is the order in which Snakemake hashes them.
    """
    conda_platform = "linux-64" if platform.machine() == "x86_64" else "linux-aarch64"
    companions = [
        file.with_suffix(".post-deploy.sh"),
        file.with_suffix(f".{conda_platform}.pin.txt"),
    ]
    return [*filter(Path.exists, companions), file]


def check_known(key: str, names: Iterable[str], kind: str, known: Collection[str]) -> None:
    """Raise if a key names a thing of this kind that does not exist."""
    for name in names:
        if name not in known:
            raise InputError(
                f"Configuration key {key}: there is no {kind} {name!r}. "
                f"The {kind}s are {', '.join(known)}."
            )


def _checked_metric(entry: str) -> str:
    if entry in SCORERS:
        return entry
    metric = os.path.expanduser(entry)  # noqa: PTH111
    home, _, function = metric.rpartition(":")
    if not (home.endswith(".py") and function.isidentifier()):
        raise InputError(
            f"Configuration key metrics: {entry!r} is no scorer that takes scores. "
            f"Write {', '.join(SCORERS)} or FILE.py:function."
        )
    _check_defines("metrics", home, function)
    return metric


def _checked_method(name: str, entry: Any) -> dict[str, Any]:
    """Return a method's entry in the longer form, with its files checked."""
    method = {"class": entry} if isinstance(entry, str) else dict(entry)
    if not name.strip() or not name.isprintable():
        raise InputError(f"Configuration key methods: the name {name!r} is blank or unprintable.")
    if name.strip().lower() in BUILT_IN:
        raise InputError(f"Configuration key methods: the name {name!r} is taken by one of ours.")
    for key in method.keys() & {"class", "environment"}:
        method[key] = os.path.expanduser(method[key])  # noqa: PTH111
    home, _, classifier = method["class"].rpartition(":")
    is_module = all(part.isidentifier() for part in home.split("."))
    if not (classifier.isidentifier() and (home.endswith(".py") or is_module)):
        raise InputError(
            f"Configuration key methods.{name}: write FILE.py:Class or package.module:Class, "
            f"not {method['class']!r}."
        )
    if home.endswith(".py"):
        _check_defines(f"methods.{name}", home, classifier)
    if "environment" in method:
        check_exists(f"methods.{name}", method["environment"])
    literals = method.keys() & {"parameters", "grid", "timed"}
    return method | {key: literal(method[key]) for key in literals}


def literal(value: Any) -> Any:
    """Read text that spells a number as one, since a classifier's parameters have no schema."""
    if isinstance(value, dict):
        return {key: literal(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(literal, value))
    if not isinstance(value, str):
        return value
    for kind in (int, float):
        with contextlib.suppress(ValueError):
            return kind(value)
    return WORDS.get(value, value)


def _check_defines(key: str, file: str, name: str) -> None:
    """Raise if a file lacks a name. What only running it can show is left to its first job."""
    check_exists(key, file)
    if not Path(file).is_file():
        raise InputError(f"Configuration key {key}: {file} is not a file.")
    with contextlib.suppress(SyntaxError, UnicodeError):
        source = Path(file).read_text("utf-8-sig")
        names = symtable.symtable(source, file, "exec").get_identifiers()
        if not ({name, "__getattr__", "globals"} & set(names) or "import *" in source):
            raise InputError(f"Configuration key {key}: {file} does not define {name}.")


def check_exists(key: str, path: str, advice: str = "") -> None:
    """Raise if the path that a key gives leads nowhere."""
    if not Path(path).exists():
        raise InputError(
            f"Configuration key {key}: {Path(path).absolute()} does not exist.{advice}"
        )

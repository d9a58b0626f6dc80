"""``python -m rocarc.paper MODULE:FUNCTION [SETTINGS ...] --PARAMETER VALUE ...`` runs one step.

The function's parameters before the ``*`` are flags. The others come from SETTINGS, in JSON.
"""

import argparse
import inspect
import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module  # noqa: TID251 - each rule hashes the module that it names
from pathlib import Path
from typing import Any

from rocarc.errors import InputError
from rocarc.paper.records import Output, describe_environment, write_json


def run_step(step: str, arguments: list[str]) -> None:
    """Run one step, so that each output is either whole or absent."""
    module, _, name = step.partition(":")
    function = getattr(import_module(f"rocarc.paper.{module}"), name)
    flags = _flags(function)
    values = _parse(step, flags, arguments)
    settings = {key: value for part in values.pop("settings") for key, value in part.items()}

    outputs = {flag: values[flag] for flag, kind in flags.items() if kind == Output}
    if environment := values.pop("environment"):
        outputs["environment"] = environment
    with _drafts(outputs) as drafts:
        if environment:
            write_json(drafts.pop("environment"), describe_environment())
        function(**(values | settings | drafts))


def _flags(function: Callable[..., None]) -> dict[str, Any]:
    """Return the name and type of each parameter before the ``*``."""
    parameters = inspect.signature(function).parameters.values()
    return {p.name: p.annotation for p in parameters if p.kind is p.POSITIONAL_OR_KEYWORD}


def _parse(step: str, flags: dict[str, Any], arguments: list[str]) -> dict[str, Any]:
    parser = argparse.ArgumentParser(f"python -m rocarc.paper {step}")
    parser.add_argument("settings", nargs="*", type=json.loads)
    parser.add_argument("--environment", type=Path, help="where to record the environment")
    for name, kind in flags.items():
        if kind == list[Path]:
            parser.add_argument(f"--{name}", type=Path, nargs="*", default=[])
        else:
            parser.add_argument(f"--{name}", type=Path if kind == Output else kind, required=True)
    return vars(parser.parse_args(arguments))


@contextmanager
def _drafts(outputs: dict[str, Path]) -> Iterator[dict[str, Path]]:
    """Yield hidden paths to write to. They get the outputs' names only if nothing is raised."""
    drafts = {name: path.with_name(f".draft.{path.name}") for name, path in outputs.items()}
    try:
        yield dict(drafts)
        for name, draft in drafts.items():
            draft.replace(outputs[name])
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)


if __name__ == "__main__":
    try:
        run_step(sys.argv[1], sys.argv[2:])
    except InputError as error:
        sys.exit(f"rocarc: error: {error}")

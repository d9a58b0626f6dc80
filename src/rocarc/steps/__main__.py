"""``python -m rocarc.steps STEP [SETTINGS] --PARAMETER VALUE ...`` calls that step's ``main``.

Parameters before the ``*`` in its signature are flags. The others come from SETTINGS, in JSON.
"""

import argparse
import inspect
import json
import sys
from importlib import import_module
from pathlib import Path

from rocarc.errors import InputError
from rocarc.steps.environment import describe_environment
from rocarc.steps.files import Output, write_json


def run_step(step: str, arguments: list[str]) -> None:
    """Run one step, so that each output is either whole or absent."""
    main = import_module(f"rocarc.steps.{step}").main
    parser = argparse.ArgumentParser(f"python -m rocarc.steps {step}", description=main.__doc__)
    parser.add_argument("settings", nargs="?", type=json.loads, default={})
    parser.add_argument("--environment", type=Path, help="where to record the environment")
    outputs = ["environment"]
    for name, parameter in inspect.signature(main).parameters.items():
        kind = parameter.annotation
        if parameter.kind is not parameter.POSITIONAL_OR_KEYWORD:
            continue
        if kind == list[Path]:
            parser.add_argument(f"--{name}", type=Path, nargs="*", default=[])
        else:
            parser.add_argument(f"--{name}", type=Path if kind == Output else kind, required=True)
        if kind == Output:
            outputs.append(name)
    values = vars(parser.parse_args(arguments))

    finals = {name: values[name] for name in outputs if values[name]}
    drafts = {name: path.with_name(f".draft.{path.name}") for name, path in finals.items()}
    values |= values.pop("settings") | drafts
    environment = values.pop("environment")
    try:
        main(**values)
        if environment:
            write_json(environment, describe_environment())
        for name, draft in drafts.items():
            draft.replace(finals[name])
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)


if __name__ == "__main__":
    try:
        run_step(sys.argv[1], sys.argv[2:])
    except InputError as error:
        sys.exit(f"rocarc: error: {error}")

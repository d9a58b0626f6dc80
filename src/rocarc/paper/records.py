"""The files in which steps hand on their results. None may hold a secret or a home folder."""

import json
import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeAlias

if TYPE_CHECKING:
    import pandas as pd


# Marks a parameter of a step as a file to write. It gets its real name only on success.
Output: TypeAlias = Annotated[Path, "output"]
# The columns of tables that hold names.
_NAMES = ("class", "method", "baseline", "metric", "dataset", "failure")
# A spreadsheet takes a cell that starts like this for a formula, unless it is a number or has an
# apostrophe in front.
_FORMULA = r"(?!-?[\d.]+$)'*[=+@-]"
# An address, in which only the scheme, the host and the file's name are safe to show.
_ADDRESS = re.compile(
    r"(?P<scheme>\w+://)([^\s\"/]*@)?(?P<host>[^\s\"/?#\\]*)"
    r"([^\s\"?#\\]*(?P<file>/[^\s\"/?#\\]*))?([?#][^\s\"\\]*)?"
)
# The name of a parameter that holds a secret. `max_tokens` and `token_pattern` do not.
_SECRET = re.compile(
    r"pass(word|wd|phrase)|secret|credential|authori[sz]ation|(token|key|pwd|auth)$", re.I
)
_HIDDEN = "hidden"


def with_secrets_hidden(parameters: Any) -> Any:
    """Hide the value of each parameter that is named like a secret, at any depth."""
    if isinstance(parameters, list):
        return list(map(with_secrets_hidden, parameters))
    if not isinstance(parameters, dict):
        return parameters
    return {
        name: _HIDDEN if _SECRET.search(str(name)) else with_secrets_hidden(value)
        for name, value in parameters.items()
    }


def without_secrets_of(parameters: Any, message: str, *, is_secret: bool = False) -> str:
    """Hide what a message repeats of the parameters that are named like secrets."""
    if isinstance(parameters, dict):
        for name, value in parameters.items():
            is_named_so = is_secret or bool(_SECRET.search(str(name)))
            message = without_secrets_of(value, message, is_secret=is_named_so)
    elif isinstance(parameters, list):
        for value in parameters:
            message = without_secrets_of(value, message, is_secret=is_secret)
    elif is_secret and parameters:
        message = re.sub(rf"(?<!\w){re.escape(str(parameters))}(?!\w)", _HIDDEN, message)
    return message


def without_secrets(text: str) -> str:
    """Write ``~`` for the home folder, and drop what may be a password or token from addresses."""
    # Inside an image, HOME is the working folder.
    home = os.environ.get("ROCARC_HOME") or str(Path.home())
    for spelling in {home.rstrip("/"), os.path.realpath(home)} - {"", "/"}:
        text = re.sub(rf"(?<![\w./-]){re.escape(spelling)}(?![\w.-])", "~", text)
    return _ADDRESS.sub(r"\g<scheme>\g<host>\g<file>", text)


def read_json(path: Path) -> Any:
    """Read a record."""
    return json.loads(path.read_bytes())


def write_json(path: Path, record: Any) -> None:
    """Write a record."""
    text = json.dumps(record, indent=2, ensure_ascii=False)
    path.write_text(without_secrets(text) + "\n", "utf-8")


def read_table(path: Path) -> "pd.DataFrame":
    """Read plain CSV back exactly. Whatever a user has called ``007`` or ``NA`` keeps its name."""
    # The steps that handle images have no pandas.
    import pandas as pd

    table = pd.read_csv(path, converters=dict.fromkeys(_NAMES, str), float_precision="round_trip")
    return _with_names_replaced(table, f"^'(?={_FORMULA})", "")


def write_table(path: Path, table: "pd.DataFrame") -> None:
    """Write a table, in which a name stays text when a spreadsheet opens it."""
    guarded = _with_names_replaced(table, f"^(?={_FORMULA})", "'")
    guarded.to_csv(path, index=False, lineterminator="\n")


def _with_names_replaced(table: "pd.DataFrame", pattern: str, text: str) -> "pd.DataFrame":
    changes = {
        column: {name: re.sub(pattern, text, name) for name in names if re.match(pattern, name)}
        for column in table.columns.intersection(_NAMES)
        for names in [table[column].dropna().astype(str).unique()]
    }
    return table.replace({column: names for column, names in changes.items() if names})

"""The files in which steps hand on their results. None may hold a secret or a home folder."""

import json
import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeAlias

from rocarc.paper.privacy import without_secrets

if TYPE_CHECKING:
    import pandas as pd


# Marks a parameter of a step as a file to write. It gets its real name only on success.
Output: TypeAlias = Annotated[Path, "output"]
# The columns of tables that hold names.
_NAMES = ("class", "method", "baseline", "metric", "dataset", "failure")
# A spreadsheet takes a cell that starts like this for a formula, unless it is a number or has an
# apostrophe in front.
_FORMULA = r"(?!-?[\d.]+$)'*[=+@-]"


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

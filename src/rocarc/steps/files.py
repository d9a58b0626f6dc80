"""The formats in which steps hand on small records."""

import json
from pathlib import Path
from typing import Annotated, Any, TypeAlias

# Marks a parameter of ``main`` as a file to write. It gets its real name only on success.
Output: TypeAlias = Annotated[Path, "output"]


def read_json(path: Path) -> Any:
    """Read a record."""
    return json.loads(path.read_bytes())


def write_json(path: Path, record: Any) -> None:
    """Write a record."""
    path.write_text(json.dumps(record, indent=2, ensure_ascii=False) + "\n", "utf-8")

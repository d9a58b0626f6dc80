"""Two samples, as read from a user's files."""

from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd


@dataclass(frozen=True)
class Pair:
    """The positive sample, then the negative. Frames are indexed by row number in their file."""

    names: tuple[str, str]
    frames: tuple[pd.DataFrame, pd.DataFrame]
    # What the user must be told about how the files were read.
    notes: list[str] = field(default_factory=list)
    groups: tuple[pd.Series, pd.Series] | None = None
    # For images, the file behind each row of both frames.
    pictures: list[Path] | None = None

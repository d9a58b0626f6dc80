"""Which periods the user means by ``accept``."""

from collections.abc import Iterable
from datetime import date, datetime
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rocarc.monitoring.periods.calendars import STEPS
from rocarc.reading.api import History


def accepted_periods(accept: Any, history: History) -> dict[str, int | None]:
    """Return each entry of ``accept`` with the position of its period, if the history has it."""
    if accept is None:
        return {}
    is_one = isinstance(accept, str) or not isinstance(accept, Iterable)
    return {str(entry): _position(entry, history) for entry in ([accept] if is_one else accept)}


def _position(entry: Any, history: History) -> int | None:
    """Find a period by its name, by a time that lies in it, or by its file's name."""
    names = [*map(str, history.names)]
    if str(entry) in names:
        return names.index(str(entry))
    if history.starts is None:
        wanted = Path(str(entry))
        found = [
            position
            for position, path in enumerate(map(Path, names))
            if path == wanted or str(entry) in (path.name, path.stem)
        ]
        return found[0] if len(found) == 1 else None

    try:
        time = datetime.fromisoformat(entry) if isinstance(entry, str) else entry
    except ValueError:
        return None
    if not isinstance(time, date | np.datetime64):
        return None
    start = pd.Timestamp(time).tz_localize(None)
    if history.step in STEPS:
        start = start.to_period(STEPS[history.step][0]).start_time
    return int(history.starts.get_loc(start)) if start in history.starts else None

"""Users' names and values inside a sentence."""

import math
import re
from collections.abc import Sequence

# What samples are called when they come with no name.
UNNAMED = ("first sample", "second sample")
AUDITED = ("synthetic table", "training table", "held-out table")


def called(name: str) -> str:
    """A sample's name, with an article if it needs one."""
    return f"the {name}" if name in (*UNNAMED, *AUDITED, "reference", "table") else name


def bare(title: str) -> str:
    """The name without that article."""
    return title[4:] if called(title[4:]) == title else title


def listed(names: Sequence[str], most: int = 8) -> str:
    """The first few, quoted."""
    more = f" and {len(names) - most:,} more" if names[most:] else ""
    return ", ".join(f'"{name}"' for name in names[:most]) + more


def shortened(text: str, most: int = 40) -> str:
    """With an ellipsis where it was cut."""
    return text if len(text) <= most else text[: most - 1] + "…"


def printable(text: str) -> str:
    """Spell out control characters, which could break a line or command a terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda match: repr(match[0])[1:-1], text)


def percent(share: float) -> str:
    """With more digits near the ends, so that a share never looks like none or all."""
    nearest_end = min(share, 1 - share)
    is_plain = nearest_end < 1e-9 or nearest_end > 0.095
    decimals = 0 if is_plain else max(1, -math.floor(math.log10(100 * nearest_end)))
    return f"{100 * share:.{decimals}f}%"

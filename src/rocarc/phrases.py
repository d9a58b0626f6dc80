"""Users' names and values inside a sentence."""

import math
import re
from collections.abc import Sequence

# What samples are called when they come with no name.
UNNAMED = ("first sample", "second sample")
AUDITED = ("synthetic table", "training table", "held-out table")


def with_article(name: str) -> str:
    """Return a sample's name as it stands in a sentence."""
    return f"the {name}" if name in (*UNNAMED, *AUDITED, "reference", "table") else name


def without_article(title: str) -> str:
    """Undo ``with_article``."""
    name = title.removeprefix("the ")
    return name if with_article(name) == title else title


def listed(names: Sequence[str], most: int = 8) -> str:
    """Quote the first few names, and count the rest."""
    more = f" and {len(names) - most:,} more" if names[most:] else ""
    return ", ".join(f'"{name}"' for name in names[:most]) + more


def shortened(text: str, most: int = 40) -> str:
    """Cut a long text, and end it with an ellipsis."""
    return text if len(text) <= most else text[: most - 1] + "…"


def printable(text: str) -> str:
    """Spell out control characters, which could break a line or command a terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda match: repr(match[0])[1:-1], text)


def percent(share: float) -> str:
    """Write a share with more digits near the ends, so that it never looks like none or all."""
    nearest_end = min(share, 1 - share)
    is_plain = nearest_end < 1e-9 or nearest_end > 0.095
    decimals = 0 if is_plain else max(1, -math.floor(math.log10(100 * nearest_end)))
    return f"{100 * share:.{decimals}f}%"

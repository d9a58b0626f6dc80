"""Names and categories: when two are the same, and how to quote them."""

import unicodedata
from collections.abc import Sequence

import pandas as pd


def tidy(text: str) -> str:
    """Without stray spaces, and with accents stored one way."""
    return " ".join(unicodedata.normalize("NFC", text).replace("\ufeff", "").split())


def fold(text: str) -> str:
    """What is left once spaces and letter case are set aside."""
    return tidy(text).casefold()


def listed(names: Sequence[str]) -> str:
    """The first few, quoted, for a message."""
    more = f" and {len(names) - 8:,} more" if names[8:] else ""
    return ", ".join(f'"{name}"' for name in names[:8]) + more


def merge_spellings(columns: Sequence[pd.Series]) -> list[pd.Series]:
    """Give texts that fold alike one spelling, the commonest, in all of these columns."""
    spelling: dict[str, str] = {}
    texts = pd.concat(columns).value_counts().index
    merged = {text: spelling.setdefault(text.casefold(), text) for text in texts}
    return [column.map(merged).astype(object) for column in columns]

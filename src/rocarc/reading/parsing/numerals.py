"""Numbers as people write them, with a decimal point or a decimal comma."""

import math
import re
from collections.abc import Iterable

_OTHER = {".": ",", ",": "."}
_SYMBOLS = str.maketrans("−–－．，", "---.,", "$€£¥%")
_GROUPED = {
    mark: re.compile(rf"[+-]?[1-9]\d{{0,2}}([{other}\s'’]\d{{3}})+([{mark}]\d*)?")
    for mark, other in _OTHER.items()
}
_TRUTH = {"true": 1.0, "false": 0.0}
_PLAIN = re.compile(r"-?\d+(\.\d*)?([eE][+-]?\d+)?", re.ASCII)
AMBIGUOUS = "ambiguous"


def parse_number(text: str, mark: str) -> float:
    """Return the value under this decimal mark, or NaN."""
    if _OTHER[mark] not in text and "_" not in text:
        try:
            return float(text.replace(",", "."))
        except ValueError:
            pass
    text = text.translate(_SYMBOLS).strip()
    if (text[:1], text[-1:]) == ("(", ")") or text[-1:] == "-":
        text = "-" + text.strip("()").removesuffix("-")
    if _GROUPED[mark].fullmatch(text):
        text = re.sub(rf"[{_OTHER[mark]}\s'’]", "", text)
    try:
        return math.nan if _OTHER[mark] in text or "_" in text else float(text.replace(",", "."))
    except ValueError:
        return _TRUTH.get(text.lower(), math.nan)


def is_number(text: str) -> bool:
    """Say whether a text is a number under either decimal mark."""
    return not all(math.isnan(parse_number(text, mark)) for mark in _OTHER)


def decimal_mark(texts: Iterable[str]) -> tuple[str | None, str]:
    """Return the mark that these texts show, and the first that shows it.

    It is ``AMBIGUOUS`` if they have only values like 1,234, and None if it makes no difference.
    """
    found: tuple[str | None, str] = (None, "")
    for text in texts:
        if "." in text or "," in text:
            marks = [mark for mark in _OTHER if not math.isnan(parse_number(text, mark))]
            if len(marks) == 1:
                return marks[0], text
            if marks and not found[0]:
                found = (AMBIGUOUS, text)
    return found


def is_plain_number(text: str) -> bool:
    """Say whether any program would read it the same way, given a decimal point."""
    return _PLAIN.fullmatch(text) is not None

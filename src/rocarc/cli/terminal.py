"""Users' text on its way to a terminal."""

import re
import sys


def printable(text: str) -> str:
    """Spell out control characters, which could break a line or command the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda match: repr(match[0])[1:-1], text)


def complain(kind: str, message: str) -> None:
    """One line on standard error."""
    print(f"rocarc: {kind}: {printable(message)}", file=sys.stderr)

"""What the library tells the user: notes, warnings, and errors that have a remedy."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Self

from rocarc.errors import AssumptionWarning, InputError
from rocarc.phrases import listed


class Diagnostic(str):
    """A note or a warning. It is the string of its cause and its remedy.

    Attributes
    ----------
    code : str
        Its kind, such as ``"rounding"``. Codes stay the same in later releases, and the wording may
        not. The manual lists them all.
    cause, remedy : str
        What was seen, and what to do. The command words the remedy's keywords as flags.
    column : str or None
        The column that it concerns, or the first of several.

    Examples
    --------
    >>> from rocarc import compare
    >>> (note,) = compare(["Bern", "Chur"] * 50, ["BERN", "CHUR"] * 30, block=1).notes
    >>> note.code, note.column, "letter case" in note
    ('spellings-merged', '0', True)
    """

    code: str
    cause: str
    remedy: str
    column: str | None

    def __new__(cls, code: str, cause: str, remedy: str = "", column: str | None = None) -> Self:
        """Join the cause and the remedy. The remedy holds no user's text, so it can be reworded."""
        self = super().__new__(cls, f"{cause} {remedy}".rstrip())
        self.code, self.cause, self.remedy, self.column = code, cause, remedy, column
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.code, self.cause, self.remedy, self.column)


@dataclass
class Remarks:
    """A note tells of a harmless repair; a warning, of a doubt about the result."""

    notes: list[Diagnostic] = field(default_factory=list)
    warnings: list[Diagnostic] = field(default_factory=list)


def refusal(cause: str, remedy: str) -> InputError:
    """Return an error whose remedy names a keyword, which the command rewords as a flag."""
    return InputError(Diagnostic("refused", cause, remedy))


def with_prefix(message: str, prefix: str = "", code: str | None = None) -> Diagnostic:
    """Return a copy whose message starts with ``prefix``. Stored results may hold plain strings."""
    original = message if isinstance(message, Diagnostic) else Diagnostic("other", message)
    cause = prefix + original.cause
    return Diagnostic(code or original.code, cause, original.remedy, original.column)


def merged(messages: Iterable[Diagnostic]) -> tuple[Diagnostic, ...]:
    """Say once what is said more than once, or of many columns."""
    alike: dict[tuple[str, str, str], dict[str, Diagnostic]] = {}
    for message in messages:
        said = message.cause.removeprefix(f'Column "{message.column}": ')
        by_column = alike.setdefault((message.code, said, message.remedy), {})
        by_column[str(message.column)] = message

    kept = []
    for (code, said, remedy), by_column in alike.items():
        columns = list(by_column)
        if len(columns) == 1:
            kept.append(by_column[columns[0]])
        else:
            kept.append(Diagnostic(code, f"Columns {listed(columns)}: {said}", remedy, columns[0]))
    return tuple(kept)


def warn(messages: Iterable[str]) -> None:
    """Raise each as a warning, from the line that called a public function."""
    for message in messages:
        warnings.warn(message, AssumptionWarning, stacklevel=3)

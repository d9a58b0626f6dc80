"""What the library tells the user: notes, warnings, and errors that have a remedy."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Self

from rocarc.errors import InputError
from rocarc.phrases import listed


class Diagnostic(str):
    """A note or a warning. It is the string of its cause and its remedy.

    Attributes
    ----------
    code : str
        Its kind, such as ``"rounding"``. Codes stay the same in later releases; wording may not.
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
        """The remedy holds none of the user's text, so it is safe to reword."""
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
    """An error whose remedy names a keyword."""
    return InputError(Diagnostic("refused", cause, remedy))


def restated(message: str, before: str = "", code: str | None = None) -> Diagnostic:
    """With words in front. A result or a frame that was stored may hold plain strings."""
    own = message if isinstance(message, Diagnostic) else Diagnostic("other", message)
    return Diagnostic(code or own.code, before + own.cause, own.remedy, own.column)


def merged(messages: Iterable[Diagnostic]) -> tuple[Diagnostic, ...]:
    """What is said of many columns is said once."""
    alike: dict[tuple[str, str, str], dict[str, Diagnostic]] = {}
    for one in messages:
        key = (one.code, one.cause.removeprefix(f'Column "{one.column}": '), one.remedy)
        alike.setdefault(key, {})[str(one.column)] = one
    return tuple(
        Diagnostic(code, f"Columns {listed([*own])}: {said}", remedy, next(iter(own)))
        if len(own) > 1
        else own.popitem()[1]
        for (code, said, remedy), own in alike.items()
    )

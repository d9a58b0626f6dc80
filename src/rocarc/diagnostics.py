"""What the library tells the user: notes, refusals and warnings, each with a remedy."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Self

from rocarc.diagnostic_codes import NOTE, REFUSAL, described
from rocarc.errors import AssumptionWarning, InputError
from rocarc.phrases import listed


class Diagnostic(str):
    """A note, a warning or the reason for a refusal. It is the string of its cause and its remedy.

    Attributes
    ----------
    code : str
        What it is about, such as ``"rounding"``. Codes stay the same in later releases, and the
        wording may not. The manual lists them all.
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
    # Every column that it concerns, and its cause in words that hold no cell's value.
    _columns: tuple[str, ...]
    _safe_cause: str

    def __new__(cls, code: str, cause: str, remedy: str = "", column: str | None = None) -> Self:
        """Join the cause and the remedy. The remedy holds no user's text, so it can be reworded."""
        self = super().__new__(cls, f"{cause} {remedy}".rstrip())
        self.code, self.cause, self.remedy, self.column = code, cause, remedy, column
        self._columns = () if column is None else (column,)
        self._safe_cause = _safe_cause(code, cause, self._columns)
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.code, self.cause, self.remedy, self.column), vars(self)

    def _replace(self, **changes: Any) -> "Diagnostic":
        """Return a copy with some attributes changed."""
        state = vars(self) | changes
        copy = Diagnostic(state["code"], state["cause"], state["remedy"], state["column"])
        vars(copy).update(state)
        return copy


def _safe_cause(code: str, cause: str, columns: tuple[str, ...]) -> str:
    if not described(code).quotes_cells:
        return cause
    subject = f"Column{'s' if columns[1:] else ''} {listed(columns)}: " if columns else ""
    return subject + described(code).meaning


@dataclass
class Remarks:
    """What has been said so far. A guess stands among the warnings until an answer rests on it."""

    notes: list[Diagnostic] = field(default_factory=list)
    warnings: list[Diagnostic] = field(default_factory=list)

    def add(self, *messages: Diagnostic) -> None:
        """File each message by the kind of its code."""
        for message in messages:
            is_note = described(message.code).kind == NOTE
            (self.notes if is_note else self.warnings).append(message)


def guesses(messages: Iterable[str]) -> list[Diagnostic]:
    """Return the messages that refuse any answer which rests on what they name."""
    return [one for one in map(with_prefix, messages) if described(one.code).kind == REFUSAL]


def refuse_guesses(messages: Iterable[str]) -> None:
    """Raise the first guess, for a question whose answer rests on every column."""
    if found := guesses(messages):
        raise InputError(found[0])


def gaps(messages: Iterable[str]) -> list[Diagnostic]:
    """Return the messages on what we guessed, left out or misread, which no check may pass."""
    codes = ((one, described(one.code)) for one in map(with_prefix, messages))
    return [one for one, code in codes if code.is_gap or code.kind == REFUSAL]


def without_cells(message: str) -> str:
    """Return a message in words that hold no cell's value."""
    typed = with_prefix(message)
    return f"{typed._safe_cause} {typed.remedy}".rstrip()


def refusal(cause: str, remedy: str) -> InputError:
    """Return an error whose remedy names a keyword, which the command rewords as a flag."""
    return InputError(Diagnostic("refused", cause, remedy))


def with_prefix(message: str, prefix: str = "", code: str | None = None) -> Diagnostic:
    """Return a copy whose message starts with ``prefix``. Stored results may hold plain strings."""
    original = message if isinstance(message, Diagnostic) else Diagnostic("other", message)
    return original._replace(
        code=code or original.code,
        cause=prefix + original.cause,
        _safe_cause=prefix + original._safe_cause,
    )


def merged(messages: Iterable[Diagnostic]) -> tuple[Diagnostic, ...]:
    """Say once what is said more than once, or of many columns."""
    alike: dict[tuple[str, str, str], dict[str, Diagnostic]] = {}
    for message in messages:
        said = message.cause.removeprefix(f'Column "{message.column}": ')
        by_column = alike.setdefault((message.code, said, message.remedy), {})
        by_column[str(message.column)] = message

    kept = []
    for (code, said, _), by_column in alike.items():
        first, *others = by_column.values()
        if others:
            columns = tuple(by_column)
            cause = f"Columns {listed(columns)}: {said}"
            safe_cause = _safe_cause(code, cause, columns)
            first = first._replace(cause=cause, _columns=columns, _safe_cause=safe_cause)
        kept.append(first)
    return tuple(kept)


def warn(messages: Iterable[str]) -> None:
    """Raise each as a warning, from the line that called a public function."""
    for message in messages:
        warnings.warn(message, AssumptionWarning, stacklevel=3)

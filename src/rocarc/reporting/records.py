"""A comparison as plain data: all that text, figures and pages are made from."""

from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass, field, fields, is_dataclass
from typing import Any

import rocarc
from rocarc.compatibility import Renamed
from rocarc.core.arrays import Bools, Floats
from rocarc.diagnostics import Diagnostic, with_prefix
from rocarc.phrases import UNNAMED, listed


@dataclass(frozen=True)
class ColumnRole:
    """A column's AUC by itself, and what the model's AUC loses when the column is shuffled."""

    name: str
    alone: float
    # None under the user's own classifier.
    loss: float | None


@dataclass(frozen=True)
class Breakdown:
    """For each of a finding's columns, its bins and those that meet the rule; and the shares."""

    labels: list[list[str]]
    inside: list[Bools]
    # One axis for the two samples, and one for each column.
    shares: Floats
    # What each axis shows, where that is a measure of the column.
    titles: tuple[str, ...] = ()


@dataclass(frozen=True)
class Clause:
    """One condition of a finding, such as ``("age", "is above", 65.0)``."""

    column: str
    relation: str
    value: str | float | None


@dataclass(frozen=True)
class Finding:
    """A rule on one or two columns, whose share differs between two samples.

    Attributes
    ----------
    text : str
        The rule and its shares, in a sentence.
    columns : tuple of str
        The names of its columns.
    share_pos, share_neg : float
        Of all rows of the first sample, and of the second.
    difference_lower : float
        A lower bound on the true difference. A result's findings all hold together at its level.
    conditions : tuple
        Each has a ``column``, a ``relation`` such as ``"is above"``, and a ``value`` or None.

    Examples
    --------
    >>> from rocarc import compare
    >>> (finding,) = compare(["cash", "card"] * 100, ["card"] * 200, block=1).findings
    >>> finding.conditions[0].value, finding.share_pos, finding.share_neg
    ('cash', 0.5, 0.0)
    """

    text: str
    columns: tuple[str, ...]
    share_pos: float
    share_neg: float
    difference_lower: float
    _breakdown: Breakdown = field(repr=False, compare=False)
    conditions: tuple[Clause, ...] = field(default=(), compare=False)


@dataclass(frozen=True)
class Profile(Renamed):
    """A column in both samples: its typical value, its missing share, and a few bars."""

    name: str
    typical: list[str]
    missing_shares: list[float]
    ends: tuple[str, str]
    shares: Floats


@dataclass(frozen=True)
class Examples:
    """Held-out rows for the page. Each pair of values is for the first sample and the second."""

    angles: tuple[Floats, Floats]
    columns: list[str]
    # The most extreme rows: each one's label, and its cells. An image's label is its path.
    typical: list[list[tuple[str, list[str]]]]
    pictures: bool
    overview: tuple[Profile, ...] = ()


@dataclass(frozen=True)
class Record:
    """The fields of a ``Comparison``. Any that is added needs a default, for stored results."""

    arc_length: float
    max_auc: float
    tv: float
    arc_length_lower: float
    max_auc_lower: float
    tv_lower: float
    p_value: float
    n_pos: int
    n_neg: int
    model: str
    confidence: float
    fpr: Floats = field(repr=False, compare=False)
    tpr: Floats = field(repr=False, compare=False)
    _: KW_ONLY
    units_pos: int | None = field(default=None, compare=False)
    units_neg: int | None = field(default=None, compare=False)
    comparisons: int = field(default=1, compare=False)
    model_auc: float | None = field(default=None, compare=False)
    n_shared: int = field(default=0, compare=False)
    findings: tuple[Finding, ...] = field(default=(), compare=False)
    notes: tuple[str, ...] = field(default=(), compare=False)
    warnings: tuple[str, ...] = field(default=(), compare=False)
    columns: tuple[ColumnRole, ...] = field(default=(), compare=False)
    names: tuple[str, str] = field(default=UNNAMED, compare=False)
    seed: int | None = field(default=None, compare=False)
    effective_size: float | None = field(default=None, compare=False)
    auc_left: float | None = field(default=None, compare=False)
    _scores: Any = field(default=None, repr=False, compare=False)
    _grouped: bool = field(default=False, repr=False, compare=False)
    # Whether the plots name no rare value. Those of a stored result may.
    _is_anonymous: bool = field(default=False, repr=False, compare=False)
    # Whether it has images or vectors, among which no finding is sought.
    _has_dimensions: bool = field(default=False, repr=False, compare=False)
    _examples: Examples | None = field(default=None, repr=False, compare=False)

    @property
    def differs(self) -> bool:
        """Whether the test rejects equal distributions at the result's level."""
        return self.p_value <= 1 - self.confidence


class Records(dict[Any, Any]):
    """Each sample's record against one reference."""

    # Why each of the other samples could not be judged. It is replaced, and never changed.
    unjudged: dict[Any, Diagnostic] = {}  # noqa: RUF012

    @property
    def notes(self) -> list[str]:
        """Each note once, after the names of the samples that it concerns."""
        return [self._naming(note, names) for note, names in self._samples_by("notes").items()]

    @property
    def warnings(self) -> list[str]:
        """One for each sample that could not be judged, and then each kind of doubt once.

        Doubts of one kind about one column differ in their figures, and the first stands for all.
        """
        by_kind: dict[Any, list[tuple[str, list[str]]]] = {}
        for doubt, names in self._samples_by("warnings").items():
            typed = with_prefix(doubt)
            kind = doubt if typed.code == "other" else (typed.code, typed.column, typed.remedy)
            by_kind.setdefault(kind, []).append((doubt, names))

        doubts: list[str] = [*self.unjudged.values()]
        for (doubt, names), *alike in by_kind.values():
            first = self._naming(doubt, names)
            others = dict.fromkeys(name for _, also in alike for name in also if name not in names)
            more = f" There is a like doubt about {listed([*others])}." if others else ""
            doubts.append(
                first._replace(cause=first.cause + more, _safe_cause=first._safe_cause + more)
            )
            # A second doubt about the same sample is about something else.
            doubts += [self._naming(*other) for other in alike if set(other[1]) & set(names)]
        return doubts

    def _samples_by(self, kind: str) -> dict[str, list[str]]:
        """Return each note or each warning, with the names of the samples whose result has it."""
        names: dict[str, list[str]] = {}
        for record in self.values():
            for message in getattr(record, kind):
                names.setdefault(message, []).append(record.names[1])
        return names

    def _naming(self, message: str, names: list[str]) -> Diagnostic:
        return with_prefix(message, "" if len(names) == len(self) else f"{listed(names)}: ")


def with_version(values: dict[str, Any], verdict: str) -> dict[str, Any]:
    """Add the verdict in words, and the version that gave it."""
    return values | {"verdict": verdict, "version": rocarc.__version__}


def codes_of(notes: Iterable[str], warnings: Iterable[str]) -> dict[str, list[str]]:
    """Return the JSON's keys for the code of each note and of each warning, in their order."""
    return {
        "note_codes": [with_prefix(note).code for note in notes],
        "warning_codes": [with_prefix(warning).code for warning in warnings],
    }


def to_jsonable(value: Any) -> Any:
    """Return a record's shown fields, as JSON can hold them."""
    if is_dataclass(value) and not isinstance(value, type):
        return {
            item.name: to_jsonable(getattr(value, item.name)) for item in fields(value) if item.repr
        }
    if isinstance(value, tuple):
        return list(map(to_jsonable, value))
    return str(value) if isinstance(value, str) else value

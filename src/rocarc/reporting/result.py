"""What every question returns. The command needs nothing else of a result."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from rocarc.diagnostics import gaps, with_prefix

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Limits(NamedTuple):
    """What a result may certify and still pass. None sets no limit."""

    auc: float | None = None
    # For a finding's difference of shares, in percentage points.
    points: float | None = None
    copied_share: float | None = None


class Gates(NamedTuple):
    """A sentence for each check that failed, and for each that could not be made."""

    failed: tuple[str, ...] = ()
    unchecked: tuple[str, ...] = ()

    @classmethod
    def of_gaps(cls, check: str, warnings: Iterable[str]) -> "Gates":
        """Say that a check cannot pass, once for each thing that we guessed, dropped or misread."""
        reasons = (with_prefix(gap, f"{check} cannot pass. ") for gap in gaps(warnings))
        return cls(unchecked=tuple(reasons))

    def joined(self, other: "Gates") -> "Gates":
        """Return these outcomes, followed by the other's."""
        return Gates(self.failed + other.failed, self.unchecked + other.unchecked)


class Result(ABC):
    """An answer that can show itself, and be checked against limits.

    A subclass has ``notes`` and ``warnings``, and writes ``to_dict``, ``plot``, ``__str__``,
    ``_page``, ``gates`` and ``reworded``. The last two serve the command, and are not public.
    """

    if TYPE_CHECKING:

        @property
        def notes(self) -> Sequence[str]:
            """The harmless repairs that were made to the input."""

        @property
        def warnings(self) -> Sequence[str]:
            """The doubts about the result."""

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """Return the result's fields, ready for JSON."""

    @abstractmethod
    def plot(self) -> "Figure":
        """Draw the result's main plots in one figure."""

    def to_html(self, *, rows: bool = False) -> str:
        """Return the report, which is one page that needs no other file.

        It holds real rows, and the cells that notes and warnings quote, only with ``rows=True``.
        """
        return self._page(notebook=False, rows=rows)

    @abstractmethod
    def gates(self, limits: Limits) -> Gates:
        """Check the result against those limits that concern it."""

    @abstractmethod
    def reworded(self, reword: Callable[[Any], Any]) -> Self:
        """Return a copy in which this function has been applied to every note and warning."""

    @abstractmethod
    def _page(self, *, notebook: bool, rows: bool) -> str:
        """Return the whole report, or the part of it that a notebook shows."""

    def _repr_html_(self) -> str:
        return self._page(notebook=True, rows=False)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        """Give a notebook the summary. It stores this beside the page, and repr holds cells."""
        printer.text(str(self))

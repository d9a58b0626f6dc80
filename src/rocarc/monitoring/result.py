"""What ``monitor`` returns, and its verdicts in words."""

import copy
import textwrap
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Self

from rocarc.core.arrays import Floats
from rocarc.diagnostics import Diagnostic
from rocarc.phrases import printable
from rocarc.reporting import pages
from rocarc.reporting.records import to_jsonable, with_version
from rocarc.reporting.result import Gates, Limits, Result

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# A fault in every column would fill the terminal. The JSON has them all.
_SHOWN = 10


@dataclass(frozen=True)
class Departure:
    """A finding of ``monitor``: a share of the period's rows, or their number, out of its range."""

    text: str
    columns: tuple[str, ...]
    value: float
    usual_low: float
    usual_high: float
    # In each period of the window.
    _series: Floats = field(repr=False, compare=False)


@dataclass(frozen=True)
class Period:
    """A period that was judged."""

    p_value: float
    unusual: bool
    findings: tuple[Departure, ...]
    n_rows: int
    # The periods that it was judged against, and then itself.
    _window: tuple[Any, ...] = field(repr=False, compare=False)
    # In each of those, how far each column went beyond the others. "" is the number of rows.
    _ratios: dict[str, Floats] = field(repr=False, compare=False)


class Periods(dict[Any, Period], Result):
    """The periods that were judged, oldest first, each under its date or its label.

    Each has a ``p_value``, whether it is ``unusual``, its ``n_rows``, and ``findings``, at most one
    a column. A finding has a ``text``, its ``columns``, its ``value``, and the past's range from
    ``usual_low`` to ``usual_high``.

    Attributes
    ----------
    unusual : bool
        Whether the newest of them is.
    unjudged : dict
        A last period that is unfinished, and the note that says so.
    notes, warnings : tuple of Diagnostic
        Harmless repairs to the input, and doubts about the result.

    Examples
    --------
    >>> from rocarc import monitor
    >>> days = monitor({day: [1.5, 2.5] * (50 if day < 30 else 5) for day in range(31)}, last=2)
    >>> days.unusual, days[29].unusual, days[30].findings[0].text
    (True, False, 'There are 10 rows; in the 30 periods before, always 100.')
    """

    notes: tuple[Diagnostic, ...] = ()
    warnings: tuple[Diagnostic, ...] = ()

    def __init__(self, confidence: float = 0.95, step: str = "period", seed: Any = None) -> None:
        self.confidence, self.step = float(confidence), step
        self.seed = seed if isinstance(seed, int) else None
        self.unjudged: dict[Any, Diagnostic] = {}

    @property
    def unusual(self) -> bool:
        """Whether the newest period that was judged is unusual."""
        return [*self.values()][-1].unusual

    def to_dict(self) -> dict[str, Any]:
        """Return the verdict and every period, ready for JSON."""
        values = {
            "unusual": self.unusual,
            "confidence": self.confidence,
            "seed": self.seed,
            "periods": {str(name): to_jsonable(period) for name, period in self.items()},
            "unjudged": {name: str(reason) for name, reason in self.unjudged.items()},
            "notes": to_jsonable(self.notes),
            "warnings": to_jsonable(self.warnings),
        }
        return with_version(values, _sentence(self))

    def plot(self) -> "Figure":
        """Draw the grid of columns by periods."""
        return pages.plots("periods").grid(self)

    def gates(self, limits: Limits) -> Gates:
        """Fail if the newest period that was judged is unusual. No limit concerns periods."""
        return Gates((f"{[*self][-1]} is unusual.",)) if self.unusual else Gates()

    def reworded(self, reword: Callable[[Any], Any]) -> Self:
        """Return a copy with each note and warning reworded."""
        periods = copy.copy(self)
        periods.notes = tuple(map(reword, self.notes))
        periods.warnings = tuple(map(reword, self.warnings))
        return periods

    def _page(self, *, notebook: bool) -> str:
        values = {"sentence": _sentence(self), "shown": _SHOWN, "drawn": pages.plots("periods")}
        return pages.page("periods", notebook=notebook, periods=self, **values)

    def __str__(self) -> str:
        *earlier, (_, newest) = self.items()
        lines = [textwrap.fill(printable(_sentence(self)), 80), *_finding_lines(newest, _SHOWN)]
        for name, period in reversed(earlier):
            if period.unusual:
                title = printable(f"{name} (p = {period.p_value:.2g})")
                lines += ["", title, *_finding_lines(period, 3)]
        return "\n".join(lines)


def _sentence(periods: Periods) -> str:
    *earlier, (name, newest) = periods.items()
    title = f"Period {name}" if isinstance(name, int) else name
    among = f"against the {len(newest._window) - 1} {periods.step}s before it"
    verdict = "is unusual" if newest.unusual else "is not unusual"
    said = f"{title} {verdict}, {among} (p = {newest.p_value:.2g})."
    if not earlier:
        return said
    count = sum(period.unusual for _, period in earlier)
    allowed = f"{100 * (1 - periods.confidence):g}%"
    return (
        f"{said} Of {len(earlier)} earlier, {count} {'is' if count == 1 else 'are'} unusual; "
        f"chance makes up to {allowed} so."
    )


def _finding_lines(period: Period, most: int) -> list[str]:
    lines = [f"- {printable(finding.text)}" for finding in period.findings]
    return lines if len(lines) <= most else [*lines[:most], f"- and {len(lines) - most} more"]

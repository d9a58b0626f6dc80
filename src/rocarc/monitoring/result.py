"""What ``monitor`` returns, and its verdicts in words."""

import copy
import re
import textwrap
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from rocarc.core.arrays import Floats
from rocarc.diagnostics import Diagnostic
from rocarc.monitoring.quoting import NOT_SHOWN
from rocarc.phrases import listed, printable
from rocarc.reporting.records import codes_of, to_jsonable, with_version
from rocarc.reporting.result import Gates, Limits, Result

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# A fault in every column would fill the terminal. The JSON has them all.
_SHOWN = 10
_WIDTH = 80
# Only such a name is written into advice that may be pasted into a command.
_PLAIN_NAME = re.compile(r"\w[\w./: -]*")
IF_AN_ARCHIVE = 'If it is an archive, say so with until="end".'


class Band(NamedTuple):
    """What was expected of a series in each period, and the range that raises no alarm."""

    expected: Floats
    low: Floats
    high: Floats


class Record(NamedTuple):
    """How many periods set the bands, how many were replayed, and how many began an alarm."""

    n_past: int
    n_replayed: int
    n_alarms: int


@dataclass(frozen=True)
class Departure:
    """A finding of ``monitor``: a share, a median or the number of rows, outside its band."""

    text: str
    columns: tuple[str, ...]
    value: float
    usual_low: float
    usual_high: float
    # In each period of the window.
    _series: Floats = field(repr=False, compare=False)
    since: Any
    _band: Band = field(repr=False, compare=False)
    _unit: str = field(repr=False, compare=False)
    # The text without any value that could point to a person.
    _safe_text: str = field(repr=False, compare=False)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Upgrade a finding of an earlier release. The first had one range for all periods."""
        low, high = state["usual_low"], state["usual_high"]
        edges = (np.full(len(state["_series"]), edge) for edge in ((low + high) / 2, low, high))
        lacking = {
            "since": None,
            "_band": Band(*edges),
            "_unit": "Per cent" if state["columns"] else "Rows",
            "_safe_text": re.sub('".*"', NOT_SHOWN, state["text"]),
        }
        vars(self).update(lacking | state)


@dataclass(frozen=True)
class Period:
    """A period that was judged."""

    unusual: bool
    findings: tuple[Departure, ...]
    n_rows: int
    # The periods that it was judged against, and then itself.
    _window: tuple[Any, ...] = field(repr=False, compare=False)
    # In each of those, each column's largest miss as a multiple of its band. "" is the rows.
    _ratios: dict[str, Floats] = field(repr=False, compare=False)
    _record: Record = field(repr=False, compare=False)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Upgrade a period of an earlier release. The first had no replay, and no onsets."""
        *past, name = state["_window"]
        vars(self).update({"_record": Record(len(past), 0, 0)} | state)
        vars(self).pop("p_value", None)
        if "_record" not in state:
            vars(self)["findings"] = tuple(replace(one, since=name) for one in self.findings)


class Periods(dict[Any, Period], Result):
    """The periods that were judged, oldest first, each under its date or its label.

    Each says whether it is ``unusual``, and has its ``n_rows`` and its ``findings``, the largest
    first and at most one a column. A finding has a ``text``, its ``columns``, its ``value``, the
    expected range from ``usual_low`` to ``usual_high``, and the period ``since`` which it has
    lasted.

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
    (True, False, 'There are 10 rows; expected 44 to 217.')
    """

    notes: tuple[Diagnostic, ...] = ()
    warnings: tuple[Diagnostic, ...] = ()
    _advice: str = ""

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
        periods = {str(name): to_jsonable(period) for name, period in self.items()}
        for period in periods.values():
            for finding in period["findings"]:
                # A mapping's keys, which name its periods, may be of any type.
                if not isinstance(finding["since"], int | None):
                    finding["since"] = str(finding["since"])
        values = {
            "unusual": self.unusual,
            "confidence": self.confidence,
            "seed": self.seed,
            "periods": periods,
            "unjudged": {name: str(reason) for name, reason in self.unjudged.items()},
            "notes": to_jsonable(self.notes),
            "warnings": to_jsonable(self.warnings),
        }
        values |= codes_of(self.notes, self.warnings)
        return with_version(values, f"{_verdict(self)} {_track_record(self)}")

    def plot(self) -> "Figure":
        """Draw the grid of columns by periods."""
        from rocarc.monitoring.plots import grid

        return grid(self)

    def gates(self, limits: Limits) -> Gates:
        """Fail if the newest period is unusual, and do not pass a column that we misread."""
        if self.unusual:
            return Gates((f"{[*self][-1]} is unusual.",))
        return Gates.of_gaps(f"{[*self][-1]}", self.warnings)

    def reworded(self, reword: Callable[[Any], Any]) -> Self:
        """Return a copy with each note and warning reworded."""
        periods = copy.copy(self)
        periods.notes = tuple(map(reword, self.notes))
        periods.warnings = tuple(map(reword, self.warnings))
        periods._advice = reword(self._advice)
        return periods

    def _page(self, *, notebook: bool, rows: bool) -> str:
        from rocarc.monitoring import plots
        from rocarc.reporting.pages import page

        return page(
            "monitoring/page.html",
            notebook=notebook,
            rows=rows,
            periods=self,
            verdict=_verdict(self),
            track_record=_track_record(self),
            shown=_SHOWN,
            plots=plots,
        )

    def __str__(self) -> str:
        *earlier, (_, newest) = self.items()
        lines = [textwrap.fill(printable(_verdict(self)), _WIDTH), *_finding_lines(newest, _SHOWN)]
        lines += filter(None, [_track_record(self), printable(self._advice)])
        for name, period in reversed(earlier):
            if period.unusual:
                lines += ["", printable(str(name)), *_finding_lines(period, 3)]
        return "\n".join(lines)


def title_of(name: Any) -> str:
    """Return a period's name as it stands in a sentence."""
    return f"period {name}" if isinstance(name, int) else str(name)


def advice_on(newest: Period, to_accept: Callable[[], list[Any]], *, is_live: bool) -> str:
    """Say what to do about the newest period's findings, if it has any."""
    if not newest.findings:
        return ""
    if not newest.n_rows and not newest.findings[0].columns:
        check = "Check the job that loads this table."
        return Diagnostic("advice", check, IF_AN_ARCHIVE) if is_live else check
    names = [*map(str, to_accept())]
    quoted = ", ".join(f'"{name}"' for name in names)
    if not all(map(_PLAIN_NAME.fullmatch, names)):
        cause = f"Check the source. If the changes since {listed(names, len(names))} are meant,"
        return Diagnostic("advice", cause, "accept=[PERIOD] makes each the new normal.")
    if len(names) > 1:
        cause = "Check the source. If the changes are meant to last,"
        return Diagnostic("advice", cause, f"accept=[{quoted}] makes them the new normal.")
    cause = "Check the source. If the change is meant to last,"
    return Diagnostic("advice", cause, f"accept={quoted} makes it the new normal.")


def _verdict(periods: Periods) -> str:
    *earlier, (name, newest) = periods.items()
    title = f"Period {name}" if isinstance(name, int) else name
    said = f"{title} {'is unusual' if newest.unusual else 'is not unusual'}"
    count = sum(period.unusual for _, period in earlier)
    others = f" Of {len(earlier)} earlier, {count} {'is' if count == 1 else 'are'} unusual"
    said += f", against the {newest._record.n_past} {periods.step}s before it."
    return f"{said}{others}." if earlier else said


def _track_record(periods: Periods) -> str:
    """Say how often the rule spoke up on this table's own past."""
    record = [*periods.values()][-1]._record
    if not record.n_replayed:
        return (
            f"No earlier {periods.step} was replayed, to show how often this rule raises an alarm."
        )
    alarms = {0: "no alarm", 1: "1 alarm"}.get(record.n_alarms, f"{record.n_alarms} alarms")
    past = f"{record.n_replayed} {periods.step}s" if record.n_replayed > 1 else periods.step
    return f"Replayed on the {past} before, this rule began {alarms}."


def _finding_lines(period: Period, most: int) -> list[str]:
    lines = [f"- {printable(finding.text)}" for finding in period.findings]
    return lines if len(lines) <= most else [*lines[:most], f"- and {len(lines) - most} more"]

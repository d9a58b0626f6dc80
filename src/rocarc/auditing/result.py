"""What ``audit`` returns, and how it shows itself."""

import copy
import textwrap
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Self

import pandas as pd

from rocarc.auditing import statements
from rocarc.comparison import gates, text
from rocarc.comparison.result import Comparison, page_with_plots
from rocarc.core.arrays import Floats
from rocarc.diagnostics import Diagnostic
from rocarc.phrases import printable
from rocarc.reporting.records import codes_of, to_jsonable, with_version
from rocarc.reporting.result import Gates, Limits, Result

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# The code of the warnings under which the copy test does not hold.
UNSOUND = "unsound-split"
_WIDTH = 80


@dataclass(frozen=True)
class Evidence:
    """The distances and the real rows that the page shows."""

    # From each training row, and from each held-out row, to the nearest synthetic one.
    distances: tuple[Floats, Floats]
    columns: list[str]
    # The synthetic row's label and cells, the training row's, and which cells are equal.
    pairs: list[tuple[tuple[str, list[str]], tuple[str, list[str]], list[bool]]]
    pictures: bool


@dataclass(frozen=True, kw_only=True)
class Audit(Result):
    """What synthetic rows give away of the training rows, and how faithful they are.

    Attributes
    ----------
    exact_matches, exact_matches_holdout : int
        How many training rows, and how many held-out rows, are equal to a synthetic row in every
        column, apart from identifiers and from digits that one table lacks. The second count shows
        what chance gives.
    copies : bool
        Whether rows were copied exactly, rare values were reused, or rows left a recognisable
        trace, beyond what chance explains. ``to_dict()["statements"]`` has each of the three.
    copy_p_value : float
        For the hypothesis that the synthetic table tells nothing of single training rows. It
        allows for all three statements.
    copied_share_lower : float
        A lower confidence bound on the share of training rows that were copied or left a trace.
    chance_share : float
        The share of rows that chance can make equal or closest to a synthetic row. The bound on
        traces falls short by about this, or by more.
    split_is_sound : bool
        False if the training and held-out rows differ, overlap or seem to be swapped. No test then
        holds, so ``copies`` is False, the bound is 0 and the p-value is 1.
    fidelity : Comparison
        Compares the held-out rows, as the first sample, with the synthetic ones.
    twins : DataFrame
        The closest pairs, exact matches first: 20, or as many as the bound rests on. ``synthetic``
        and ``train`` are row positions, from 0, and ``equal_share`` is the share of equal cells.
    names, sizes : tuple
        Of the synthetic, the training and the held-out table.
    units, n_units : str, int
        What the shares are of, such as rows or subjects, and how many the training table has.
    notes, warnings : tuple of Diagnostic
        Harmless repairs to the input, and doubts about the result.

    Examples
    --------
    >>> import numpy as np
    >>> from rocarc import audit
    >>> train, holdout = np.random.default_rng(0).normal(size=(2, 200, 3))
    >>> result = audit(train[::-1], train=train, holdout=holdout)
    >>> result.copied_share_lower > 0.9, set(result.twins["synthetic"] + result.twins["train"])
    (True, {199})
    """

    fidelity: Comparison
    copy_p_value: float
    copied_share_lower: float
    chance_share: float
    twins: pd.DataFrame = field(repr=False, compare=False)
    names: tuple[str, str, str]
    sizes: tuple[int, int, int]
    units: str
    n_units: int
    notes: tuple[Diagnostic, ...]
    warnings: tuple[Diagnostic, ...]
    _evidence: Evidence = field(repr=False, compare=False)
    exact_matches: int | None
    exact_matches_holdout: int | None
    _summary: statements.Summary = field(repr=False, compare=False)
    # A sentence for each column that tells synthetic rows from real ones by itself.
    _column_faults: tuple[str, ...] = field(repr=False, compare=False)
    # Those of the warnings that tell of a cell or a column in which a copy could hide.
    _copy_gaps: tuple[Diagnostic, ...] = field(repr=False, compare=False)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Upgrade a result of an earlier release. The first had only the test of traces."""
        lacking = {"exact_matches": None, "exact_matches_holdout": None, "_column_faults": ()}
        vars(self).update(lacking | {"_copy_gaps": ()} | state)
        if "_summary" not in state:
            level = text.level(self.fidelity)
            tables = statements.Tables(self.units, self.sizes, self.split_is_sound, level)
            leaks = vars(self).pop("_leaks", None)
            vars(self)["_summary"] = (
                statements.summary_of(leaks, tables)
                if leaks
                else statements.summary_of_traces(
                    self.copy_p_value, self.copied_share_lower, tables
                )
            )

    @property
    def copies(self) -> bool:
        """Whether any of the three statements found more than chance explains."""
        return self.copied_share_lower > 0

    @property
    def split_is_sound(self) -> bool:
        """Whether nothing speaks against a random split."""
        return all(warning.code != UNSOUND for warning in self.warnings)

    def to_dict(self) -> dict[str, Any]:
        """Return the fields, ready for JSON. Of the twins it holds the positions, and no cell."""
        values = {"copies": self.copies, "split_is_sound": self.split_is_sound}
        values |= to_jsonable(self)
        parts = {
            "statements": copy.deepcopy(self._summary.figures),
            "column_faults": [*self._column_faults],
            "fidelity": self.fidelity.to_dict(),
            "twins": self.twins.to_dict("records"),
            "seed": self.fidelity.seed,
        }
        answers = (self._summary.verdict, statements.of_fidelity(self.fidelity))
        verdict = " ".join(f"{one.heading} {one.answer}." for one in answers)
        return with_version(values | parts | codes_of(self.notes, self.warnings), verdict)

    def plot(self) -> "Figure":
        """Draw how close the synthetic rows come to training rows and to held-out ones."""
        from rocarc.auditing.plots import closeness

        return closeness(self._evidence.distances)

    def gates(self, limits: Limits) -> Gates:
        """Check the fidelity's AUC, and the share of copies."""
        outcome = gates.of_comparisons([self.fidelity], limits)
        if limits.auc is not None:
            others = [warning for warning in self.warnings if warning not in self.fidelity.warnings]
            of_columns = [warning for warning in others if warning.code != UNSOUND]
            outcome = outcome.joined(Gates.of_gaps(f"--fail-above {limits.auc}", of_columns))
        limit = limits.copied_share
        if limit is None:
            return outcome
        if self.copied_share_lower > limit:
            share = f"the certified share of training {self.units} that were copied or left a trace"
            reason = f"{share}, {self.copied_share_lower:.4g}, exceeds {limit}."
            return outcome.joined(Gates(failed=(reason,)))
        if obstacle := self._why_it_cannot_pass(limit):
            reason = f"--fail-copied {limit} cannot pass, since {obstacle}."
            outcome = outcome.joined(Gates(unchecked=(reason,)))
        return outcome.joined(Gates.of_gaps(f"--fail-copied {limit}", self._copy_gaps))

    def reworded(self, reword: Callable[[Any], Any]) -> Self:
        """Return a copy with each note and warning reworded, in the fidelity too."""
        notes, doubts = tuple(map(reword, self.notes)), tuple(map(reword, self.warnings))
        return replace(self, notes=notes, warnings=doubts, fidelity=self.fidelity.reworded(reword))

    def _why_it_cannot_pass(self, limit: float) -> str:
        """Say why a share of copies above this limit might have gone unseen, if it might."""
        if not self.split_is_sound:
            return "the copy test does not hold"
        for share, reason in self._summary.open_shares:
            if share > limit:
                return reason
        if limit and limit >= 1 - self.chance_share:
            reach = f"{1 - self.chance_share:.3f}"
            return f"with so few {self.units} the bound could hardly exceed {reach}"
        return ""

    def _page(self, *, notebook: bool, rows: bool) -> str:
        return page_with_plots(
            "auditing/page.html", notebook=notebook, audit=self, words=statements, rows=rows
        )

    def __str__(self) -> str:
        titles = zip(("Synthetic:", "Training:", "Held out:"), self.names, self.sizes, strict=True)
        lines = [f"{title:11}{printable(name)} ({size:,} rows)" for title, name, size in titles]
        lines += ["", _wrapped(self._summary.verdict)]
        lines += [_wrapped(statement, "- ") for statement in self._summary.statements]
        lines += ["", _wrapped(statements.of_fidelity(self.fidelity))]
        lines += [f"- {printable(fault)}" for fault in self._column_faults]
        return "\n".join([*lines, *text.finding_lines(self.fidelity)])


def _wrapped(statement: statements.Statement, bullet: str = "") -> str:
    indent = " " * len(bullet)
    options: dict[str, Any] = {"subsequent_indent": indent, "break_on_hyphens": False}
    return textwrap.fill(bullet + printable(str(statement)), _WIDTH, **options)

"""What ``audit`` returns, and its two verdicts in words."""

import math
import textwrap
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Self

import pandas as pd

from rocarc.comparison.result import Comparison
from rocarc.core.arrays import Floats
from rocarc.diagnostics import Diagnostic
from rocarc.phrases import printable
from rocarc.reporting import gates, pages, text
from rocarc.reporting.records import Record, to_jsonable, with_version
from rocarc.reporting.result import Gates, Limits, Result

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# The code of the warnings under which the copy test does not hold.
UNSOUND = "unsound-split"
# As many as a reader will look through.
SHOWN_PAIRS = 20
_NO_PROOF = "Finding no copies proves no privacy."


@dataclass(frozen=True)
class Evidence:
    """Real rows, for the page."""

    # From each training row, and from each held-out row, to the nearest synthetic one.
    distances: tuple[Floats, Floats]
    columns: list[str]
    # The synthetic row's label and cells, the training row's, and which cells are equal.
    pairs: list[tuple[tuple[str, list[str]], tuple[str, list[str]], list[bool]]]
    pictures: bool


@dataclass(frozen=True, kw_only=True)
class Audit(Result):
    """Whether synthetic rows are faithful, and whether they copy training rows.

    Attributes
    ----------
    fidelity : Comparison
        Of the held-out rows, as the first sample, with the synthetic ones.
    copy_p_value : float
        For the hypothesis that synthetic rows come no closer to training than to held-out rows.
    copies : bool
        Whether the test rejects that, at the fidelity's level.
    split_is_sound : bool
        False if the training and held-out rows differ or overlap. The copy test then does not hold.
    copied_share_lower : float
        A lower confidence bound on the share of training rows that were copied, closely or exactly.
    chance_share : float
        The share that chance can make the closest. The bound falls short by about this or more.
    twins : DataFrame
        The closest pairs, closest first: 20, or as many as the bound rests on. ``synthetic`` and
        ``train`` are row positions, from 0, and ``equal_share`` is that of the pair's cells.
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

    @property
    def copies(self) -> bool:
        """Whether the copy test rejects."""
        return self.copied_share_lower > 0

    @property
    def split_is_sound(self) -> bool:
        """Whether nothing speaks against a random split."""
        return all(warning.code != UNSOUND for warning in self.warnings)

    def to_dict(self) -> dict[str, Any]:
        """Return the fields, ready for JSON. Of the twins it holds the positions, and no cell."""
        verdicts = {"copies": self.copies, "split_is_sound": self.split_is_sound}
        parts = {"fidelity": self.fidelity.to_dict(), "twins": self.twins.to_dict("records")}
        verdict = " ".join(f"{question} {answer}." for question, answer, _, _ in _verdicts(self))
        return with_version(
            verdicts | to_jsonable(self) | parts | {"seed": self.fidelity.seed}, verdict
        )

    def plot(self) -> "Figure":
        """Draw how close the synthetic rows come to training rows and to held-out ones."""
        return pages.plots().closeness(self._evidence.distances)

    def gates(self, limits: Limits) -> Gates:
        """Check the fidelity's AUC, and the share of copies."""
        copies = gates.of_copies(
            limits.copied_share,
            self.copied_share_lower,
            self.chance_share,
            self.units,
            is_sound=self.split_is_sound,
        )
        return gates.of_comparisons([self.fidelity], limits).joined(copies)

    def reworded(self, reword: Callable[[Any], Any]) -> Self:
        """Return a copy with each note and warning reworded, in the fidelity too."""
        notes, doubts = tuple(map(reword, self.notes)), tuple(map(reword, self.warnings))
        return replace(self, notes=notes, warnings=doubts, fidelity=self.fidelity.reworded(reword))

    def _page(self, *, notebook: bool) -> str:
        return pages.page("audit", notebook=notebook, audit=self, verdicts=_verdicts(self))

    def __str__(self) -> str:
        titles = zip(("Synthetic:", "Training:", "Held out:"), self.names, self.sizes, strict=True)
        lines = [f"{title:11}{printable(name)} ({size:,} rows)" for title, name, size in titles]
        for question, answer, _, detail in _verdicts(self):
            lines += ["", textwrap.fill(f"{question} {answer}. {detail}", 80)]
        return "\n".join([*lines, *text.finding_lines(self.fidelity)])


def _verdicts(audit: Audit) -> list[tuple[str, str, bool, str]]:
    """Return each question, its answer, whether that is an alarm, and the figures."""
    return [("Did it copy?", *_copying(audit)), ("Is it faithful?", *_fidelity(audit.fidelity))]


def _copying(audit: Audit) -> tuple[str, bool, str]:
    units, p_value = f"training {audit.units}", f"p = {audit.copy_p_value:.2g}"
    if not audit.split_is_sound:
        lie = "lie closer" if audit.copies else "lie no closer"
        seen = f"Synthetic rows {lie} to {units} than to held-out ones ({p_value})"
        return "Cannot tell", True, f"{seen}, but the two are no random split. {_NO_PROOF}"
    if not audit.copies:
        few = math.ceil(round(audit.chance_share * audit.n_units, 6))
        seen = f"Synthetic rows lie no closer to {units} than to held-out ones ({p_value})."
        return "None found", False, f"{seen} About {few:,} copies could go unseen. {_NO_PROOF}"
    digits = 10 ** (2 - math.floor(math.log10(audit.copied_share_lower)))
    share = f"{100 * math.floor(round(digits * audit.copied_share_lower, 6)) / digits:.3g}%"
    count = math.floor(round(audit.copied_share_lower * audit.n_units, 6))
    counted = f" ({count:,} of {audit.n_units:,})" if count else ""
    detail = f"At least {share} of the {units}{counted} "
    detail += f"have an exact or near copy ({text.level(audit.fidelity)} confidence, {p_value})."
    return "Yes", True, detail


def _fidelity(result: Record) -> tuple[str, bool, str]:
    return "No" if result.differs else "No fault found", result.differs, text.sentence(result)

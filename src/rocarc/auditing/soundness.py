"""Signs that the training and the held-out rows are no random split, which voids the tests."""

import logging
from dataclasses import replace

import numpy as np

from rocarc.auditing.leaks import Leaks
from rocarc.auditing.result import UNSOUND
from rocarc.comparison import text
from rocarc.comparison.pipeline import Settings, compare_read
from rocarc.core.arrays import Bools, Integers
from rocarc.diagnostics import Diagnostic, Remarks
from rocarc.inference.levels import Level
from rocarc.inference.shared_rows import look_for_copies
from rocarc.phrases import with_article
from rocarc.reading.api import Reading, Sample

# A sound split is doubted once in 100 audits. A shift that passes this can hardly pass for copying.
_SPLIT_CONFIDENCE = 0.99
_VOID = "The copy test does not hold:"
_SPLIT_AT_RANDOM = "Split the real data at random, by subject if it has any, before training."
_log = logging.getLogger("rocarc")


def split_doubts(
    reading: Reading,
    real: Sample,
    is_train: Bools,
    unit: Integers,
    leaks: Leaks,
    settings: Settings,
) -> list[Diagnostic]:
    """Return a warning if the two real tables overlap, differ or seem to be swapped.

    ``reading`` has the two tables, and ``real`` their pooled rows.
    """
    training, holdout = (with_article(sample.name) for sample in reading.samples)
    n_shared, kind = len(np.intersect1d(unit[is_train], unit[~is_train])), "subjects"
    if not n_shared:
        n_shared, kind = look_for_copies(real.values, is_train, unit, Remarks())[0], "rows"
    if n_shared:
        cause = f"{_VOID} {training} and {holdout} share {n_shared:,} {kind}, which hides copies."
        return [Diagnostic(UNSOUND, cause, _SPLIT_AT_RANDOM)]

    _log.info("Checking the split")
    result = compare_read(reading, replace(settings, level=Level(_SPLIT_CONFIDENCE)))
    if result.differs:
        cause = f"{_VOID} {training} and {holdout} differ, so a good fit can pass for copying."
        remedy = f"{_SPLIT_AT_RANDOM} Leave out what was numbered afterwards with ignore=[COLUMN]."
        return [Diagnostic(UNSOUND, f"{cause} {text.lead(result)}", remedy)]
    if leaks.has_seen_holdout:
        cause = f"{_VOID} the synthetic table gives away rows of {holdout}, which was held out."
        remedy = "Check that the generator never saw them, and that the two tables are not swapped."
        return [Diagnostic(UNSOUND, cause, remedy)]
    return []

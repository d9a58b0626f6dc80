"""The public ``audit``."""

import logging
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Unpack

import numpy as np
import pandas as pd

from rocarc.auditing.closeness import Closeness, closeness
from rocarc.auditing.result import SHOWN_PAIRS, UNSOUND, Audit, Evidence
from rocarc.comparison.pipeline import Settings, compare_read, pool_samples
from rocarc.core.arrays import Bools, Floats, Integers
from rocarc.core.copying import count_copies
from rocarc.diagnostics import Diagnostic, Remarks, merged, warn, with_prefix
from rocarc.inference.levels import Level
from rocarc.inference.shared_rows import look_for_copies
from rocarc.inference.units import unit_codes
from rocarc.phrases import AUDITED, shortened, with_article
from rocarc.reading.api import (
    Reading,
    ReadOptions,
    Sample,
    SampleKeywords,
    read_synthetic_and_real,
)
from rocarc.reporting import text

# A sound split is doubted once in 100 audits. A shift that passes this can hardly pass for copying.
_SPLIT_CONFIDENCE = 0.99
# More would make the page's table too wide to read.
_SHOWN_COLUMNS, _SHOWN_DIMENSIONS = 40, 6
_log = logging.getLogger("rocarc")


def audit(
    synthetic: Any,
    *,
    train: Any,
    holdout: Any,
    confidence: float = 0.95,
    random_state: int | None = 0,
    groups: str | None = None,
    block: int | None = None,
    **options: Unpack[SampleKeywords],
) -> Audit:
    """Ask whether synthetic data is faithful, and whether its generator copied training rows.

    The training and the held-out rows must be a random split of the real data. Finding no copies
    proves no privacy.

    Parameters
    ----------
    synthetic : path, data frame, DuckDB relation or array
        All of the generator's rows, since a part of them could hide the copies.
    train, holdout : the same
        The real rows that the generator saw, and some that it never saw. Sizes may differ.
    confidence : float, default=0.95
        The level of each verdict and each bound.
    random_state : int or None, default=0
        Breaks ties, and draws the permutations and the fidelity's split.
    groups : str, optional
        The column of subjects. They are then what is split, and what is counted as copied.
    block, **options
        As in :func:`compare`. ``subsample`` leaves the copy test all the synthetic rows.

    Returns
    -------
    Audit

    Examples
    --------
    >>> import numpy as np
    >>> from rocarc import audit
    >>> train, holdout, synthetic = np.random.default_rng(1).normal(size=(3, 300, 4))
    >>> synthetic[:30] = train[:30]
    >>> result = audit(synthetic, train=train, holdout=holdout)
    >>> result.fidelity.differs, result.copies, 0.03 < result.copied_share_lower < 0.1
    (False, True, True)
    """
    settings = Settings(Level(confidence), "auto", random_state, block)
    keywords = {**options, "groups": groups}
    read_options = ReadOptions.checked("audit", keywords, seed=random_state, block=block)
    reading, drawn, are_subsampled = read_synthetic_and_real(
        [synthetic, train, holdout], AUDITED, read_options
    )
    made, trained, held = reading.samples
    rng, alpha = np.random.default_rng(random_state), settings.level.alpha

    fidelity = compare_read(_pair(reading, held, drawn), settings)
    is_train, real = pool_samples([trained, held])
    subjects = [trained.subjects, held.subjects] if reading.group else None
    unit = unit_codes(is_train, subjects, block, names=(trained.name, held.name))
    doubts = [*_split_doubts(_pair(reading, trained, held), real, is_train, unit, settings)]

    _log.info("Looking for copies")
    made = made.with_columns(real.columns)
    close = closeness(real, made, rng)
    copies = count_copies(close.scores, is_train, unit, alpha, rng, is_part=are_subsampled[0])

    rows = _closest_rows(close, is_train, max(SHOWN_PAIRS, copies.suspects))
    twins: dict[str, Any] = {
        "synthetic": made.positions[close.twin[rows]],
        "train": trained.positions[rows],
    }
    is_equal = _equal_cells(real.values[rows], made.values[close.twin[rows]])
    twins["equal_share"] = is_equal[:, [not c.measure_of for c in real.columns]].mean(axis=1)
    result = Audit(
        fidelity=fidelity,
        copy_p_value=copies.p_value,
        copied_share_lower=copies.share,
        chance_share=copies.by_chance / copies.n_units,
        twins=pd.DataFrame(twins),
        names=(made.name, trained.name, held.name),
        sizes=(len(made.rows), len(trained.rows), len(held.rows)),
        units="subjects" if reading.group else "blocks" if (block or 1) > 1 else "rows",
        n_units=copies.n_units,
        notes=merged([*reading.notes, *map(with_prefix, fidelity.notes)]),
        warnings=merged([*doubts, *reading.warnings, *map(with_prefix, fidelity.warnings)]),
        _evidence=Evidence(
            (close.distance[is_train], close.distance[~is_train]),
            *_side_by_side(reading, rows[:SHOWN_PAIRS], close.twin[rows[:SHOWN_PAIRS]]),
            reading.pictures,
        ),
    )
    warn(result.warnings)
    return result


def _pair(reading: Reading, first: Sample, second: Sample) -> Reading:
    return replace(reading, samples=[first, second], notes=(), warnings=())


def _split_doubts(
    reading: Reading, real: Sample, is_train: Bools, unit: Integers, settings: Settings
) -> Iterator[Diagnostic]:
    """Warn of signs that the training and the held-out rows are no random split."""
    both = " and ".join(with_article(sample.name) for sample in reading.samples)
    remedy = "Split the real data at random, by subject if it has any, before training."
    shared, kind = len(np.intersect1d(unit[is_train], unit[~is_train])), "subjects"
    if not shared:
        shared, kind = look_for_copies(real.values, is_train, unit, Remarks())[0], "rows"
    if shared:
        cause = f"The copy test does not hold: {both} share {shared:,} {kind}, which hides copies."
        yield Diagnostic(UNSOUND, cause, remedy)
        return
    _log.info("Checking the split")
    result = compare_read(reading, replace(settings, level=Level(_SPLIT_CONFIDENCE)))
    if result.differs:
        cause = f"The copy test does not hold: {both} differ, so a good fit can pass for copying."
        yield Diagnostic(UNSOUND, f"{cause} {text.lead(result)}", remedy)


def _closest_rows(close: Closeness, is_train: Bools, count: int) -> Integers:
    """Return the closest training rows, by the product of their ranks under all scores."""
    ranks = pd.DataFrame(close.scores.T).rank().to_numpy()[is_train]
    return np.argsort(np.log(ranks).sum(axis=1), kind="stable")[:count]


def _equal_cells(first: Floats, second: Floats) -> Bools:
    return (first == second) | (np.isnan(first) & np.isnan(second))


def _side_by_side(reading: Reading, rows: Integers, twins: Integers) -> tuple[Any, Any]:
    """Return the columns' names, and for each pair both rows' cells and which are equal."""
    made, trained = reading.samples[0].take(twins), reading.samples[1].take(rows)
    plain = [j for j, c in enumerate(made.columns) if not (c.is_place or c.measure_of)]
    dimensions = [j for j, c in enumerate(made.columns) if c.is_place]
    shown = [*plain[:_SHOWN_COLUMNS], *dimensions[:_SHOWN_DIMENSIONS]]

    def cells(sample: Sample, k: int) -> tuple[str, list[str]]:
        written = (sample.columns[j].shown(sample.values[k, j], 7) for j in shown)
        return str(sample.rows[k]), [shortened(cell, 300) for cell in written]

    is_equal = _equal_cells(made.values, trained.values)[:, shown].tolist()
    pairs = [(cells(made, k), cells(trained, k), is_equal[k]) for k in range(len(rows))]
    return [made.columns[j].name for j in shown], pairs

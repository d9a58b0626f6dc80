"""The public ``audit``."""

import logging
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from rocarc.auditing.closeness import Closeness, closeness
from rocarc.comparison.api import warn
from rocarc.comparison.inference.bounds import Level
from rocarc.comparison.inference.copies import look_for_copies
from rocarc.comparison.inference.units import unit_codes
from rocarc.comparison.pipeline import Settings, compare_read, pool_samples
from rocarc.core.arrays import Bools, Floats, Integers
from rocarc.core.copying import count_copies
from rocarc.diagnostics import Diagnostic, Remarks, merged, refusal, restated
from rocarc.phrases import AUDITED, called, shortened
from rocarc.reading.api import Reading, check_paths, open_source, read_tables
from rocarc.reading.hints import Hints
from rocarc.reading.parsing.spelling import fold
from rocarc.reading.sample import Sample
from rocarc.reading.sources.table import RawTable
from rocarc.reporting import text
from rocarc.reporting.audit import SHOWN_PAIRS, UNSOUND, Audit, Evidence

# A sound split is doubted once in 100 audits. A shift that passes this can hardly pass for copying.
_SPLIT_CONFIDENCE = 0.99
# More would make the page's table too wide to read.
_SHOWN_COLUMNS, _SHOWN_PLACES = 40, 6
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
    **hints: Any,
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
    block, **hints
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
    reading, tables = read_three(
        [synthetic, train, holdout], Hints.of(random_state, block, groups, **hints)
    )
    made, trained, held = reading.samples
    rng, risk = np.random.default_rng(random_state), settings.level.risk

    fidelity = compare_read(_pair(reading, held, _drawn(made, tables[0], reading)), settings)
    is_train, real = pool_samples([trained, held])
    subjects = [trained.subjects, held.subjects] if reading.group else None
    unit = unit_codes(is_train, subjects, block, names=(trained.name, held.name))
    doubts = [*_split_doubts(_pair(reading, trained, held), real, is_train, unit, settings)]

    _log.info("Looking for copies")
    close = closeness(real, made := made.with_columns(real.columns), rng)
    is_part = bool(tables[1].drawn and tables[1].drawn.n_rows > len(tables[1].rows))
    copies = count_copies(close.scores, is_train, unit, risk, rng, is_part=is_part)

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
        notes=merged([*reading.notes, *map(restated, fidelity.notes)]),
        warnings=merged([*doubts, *reading.warnings, *map(restated, fidelity.warnings)]),
        _evidence=Evidence(
            (close.distance[is_train], close.distance[~is_train]),
            *_side_by_side(reading, rows[:SHOWN_PAIRS], close.twin[rows[:SHOWN_PAIRS]]),
            reading.pictures,
        ),
    )
    warn(result.warnings)
    return result


def read_three(sources: list[Any], hints: Hints) -> tuple[Reading, list[RawTable]]:
    """The three samples, and their tables. The synthetic one is always whole."""
    if hints.label is not None or hints.positive is not None:
        raise refusal("An audit takes three tables:", "label=COLUMN is for a comparison.")
    check_paths(sources, hints)
    each = (replace(hints, subsample=None), hints, hints)
    tables = [open_source(*own) for own in zip(sources, AUDITED, each, strict=True)]
    remarks = Remarks()
    if hints.group and fold(hints.group) not in map(fold, tables[0].names):
        tables[0] = _with_row_numbers(tables[0], hints.group)
        cause = f'{tables[0].title} has no column "{hints.group}", so each row is its own subject.'
        remarks.notes.append(Diagnostic("no-subjects", cause))
    reading = read_tables(tables, hints, remarks)
    if (subjects := reading.samples[0].subjects) is not None:
        # A generator's subject 7 is not the real one.
        own = subjects.cat.rename_categories(lambda label: f"synthetic {label}")
        reading.samples[0] = replace(reading.samples[0], subjects=own)
    return reading, tables


def _drawn(made: Sample, table: RawTable, reading: Reading) -> Sample:
    """The synthetic rows whose fidelity is measured."""
    if not (reading.schema and reading.schema.hints.subsample):
        return made
    from rocarc.reading.drawing import draw_table

    drawn = draw_table(table, reading.schema.hints, None)
    return made.take(np.flatnonzero(np.isin(made.positions, drawn.positions)))  # type: ignore[arg-type]


def _with_row_numbers(table: RawTable, name: str) -> RawTable:
    numbers, last = pd.Series(range(len(table.rows)), table.rows), len(table.names)
    return replace(
        table,
        names=[*table.names, name],
        column=lambda j: numbers if j == last else table.column(j),
    )


def _pair(reading: Reading, first: Sample, second: Sample) -> Reading:
    return replace(reading, samples=[first, second], notes=(), warnings=())


def _split_doubts(
    reading: Reading, real: Sample, is_train: Bools, unit: Integers, settings: Settings
) -> Iterator[Diagnostic]:
    """Signs that the training and the held-out rows are no random split."""
    both = " and ".join(called(sample.name) for sample in reading.samples)
    remedy = "Split the real data at random, by subject if it has any, before training."
    shared = len(np.intersect1d(unit[is_train], unit[~is_train]))
    kind = "subjects" if shared else "rows"
    if shared := shared or look_for_copies(real.values, is_train, unit, Remarks())[0]:
        cause = f"The copy test does not hold: {both} share {shared:,} {kind}, which hides copies."
        yield Diagnostic(UNSOUND, cause, remedy)
        return
    _log.info("Checking the split")
    result = compare_read(reading, replace(settings, level=Level(_SPLIT_CONFIDENCE)))
    if result.differs:
        cause = f"The copy test does not hold: {both} differ, so a good fit can pass for copying."
        yield Diagnostic(UNSOUND, f"{cause} {text.lead(result)}", remedy)


def _closest_rows(close: Closeness, is_train: Bools, count: int) -> Integers:
    """Training rows, by the product of their ranks under all scores."""
    ranks = pd.DataFrame(close.scores.T).rank().to_numpy()[is_train]
    return np.argsort(np.log(ranks).sum(axis=1), kind="stable")[:count]


def _equal_cells(first: Floats, second: Floats) -> Bools:
    return (first == second) | (np.isnan(first) & np.isnan(second))


def _side_by_side(reading: Reading, rows: Integers, twins: Integers) -> tuple[Any, Any]:
    """The columns' names; and for each pair both rows' labels and cells, and which are equal."""
    made, trained = reading.samples[0].take(twins), reading.samples[1].take(rows)
    plain = [j for j, c in enumerate(made.columns) if not (c.is_place or c.measure_of)]
    places = [j for j, c in enumerate(made.columns) if c.is_place]
    shown = [*plain[:_SHOWN_COLUMNS], *places[:_SHOWN_PLACES]]

    def cells(sample: Sample, k: int) -> tuple[str, list[str]]:
        written = (sample.columns[j].shown(sample.values[k, j], 7) for j in shown)
        return str(sample.rows[k]), [shortened(cell, 300) for cell in written]

    is_equal = _equal_cells(made.values, trained.values)[:, shown].tolist()
    pairs = [(cells(made, k), cells(trained, k), is_equal[k]) for k in range(len(rows))]
    return [made.columns[j].name for j in shown], pairs

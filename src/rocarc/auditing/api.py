"""The public ``audit``."""

import logging
from dataclasses import replace
from typing import Any, Unpack

import numpy as np

from rocarc.auditing.coverage import check_holdout, copy_gaps
from rocarc.auditing.fidelity import fidelity_of
from rocarc.auditing.leaks import find_leaks
from rocarc.auditing.numbering import columns_to_check, subjects_as_values
from rocarc.auditing.pairs import closest_pairs
from rocarc.auditing.result import Audit
from rocarc.auditing.sides import Sides
from rocarc.auditing.soundness import split_doubts
from rocarc.auditing.statements import Tables, summary_of
from rocarc.comparison import text
from rocarc.comparison.pipeline import Settings
from rocarc.comparison.pooling import pool_samples
from rocarc.diagnostics import Remarks, merged, warn, with_prefix
from rocarc.inference.levels import Level
from rocarc.inference.units import unit_codes
from rocarc.phrases import AUDITED
from rocarc.reading.api import (
    Reading,
    ReadOptions,
    Sample,
    SampleKeywords,
    read_synthetic_and_real,
)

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
    """Ask what synthetic data gives away of its training rows, and how faithful it is.

    The result has three statements: rows that were copied exactly, rare values that were reused,
    and rows that left a recognisable trace. The training and the held-out rows must be a random
    split of the real data, or else there is no bound. Finding no copies proves no privacy.

    Parameters
    ----------
    synthetic : path, data frame, DuckDB relation or array
        All of the generator's rows, since a part of them could hide the copies.
    train, holdout : path, data frame, DuckDB relation or array
        The real rows that the generator saw, and some that it never saw. Sizes may differ.
    confidence : float, default=0.95
        The level of the three statements together, and of each bound on the fidelity.
    random_state : int or None, default=0
        Breaks ties, and draws the permutations and the fidelity's split.
    groups : str, optional
        The column of subjects. They are then what is split, and what is counted as copied.
    block : int, optional
        So many consecutive rows count as one unit, as in :func:`compare`.
    **options
        The reading options. ``subsample`` leaves the three statements all the synthetic rows.
        ``as_written`` names a column that is no identifier, though its values never repeat.

    Returns
    -------
    Audit

    Examples
    --------
    >>> import numpy as np
    >>> from rocarc import audit
    >>> train, holdout, synthetic = np.random.default_rng(1).normal(size=(3, 300, 4))
    >>> synthetic[:3] = train[:3]
    >>> result = audit(synthetic, train=train, holdout=holdout)
    >>> result.copies, result.exact_matches, result.exact_matches_holdout
    (True, 3, 0)
    """
    settings = Settings(Level(confidence), "auto", random_state, block)
    keywords = {**options, "groups": groups}
    read_options = ReadOptions.checked("audit", keywords, seed=random_state, block=block)
    reading, drawn, are_subsampled = read_synthetic_and_real(
        [synthetic, train, holdout], AUDITED, read_options
    )
    schema, remarks = reading.schema, Remarks()
    assert schema
    check_holdout(schema.left_out, reading.samples[2].name)
    if len(columns := columns_to_check(reading, remarks)) < len(drawn.columns):
        drawn, *samples = (one.with_columns(columns) for one in (drawn, *reading.samples))
        reading = replace(reading, samples=samples)
    made, trained, held = reading.samples
    fidelity, column_faults = fidelity_of(_pair(reading, held, drawn), settings)

    is_train, real = pool_samples([trained, held])
    subjects = [trained.subjects, held.subjects] if reading.group else None
    unit = unit_codes(is_train, subjects, block, names=(trained.name, held.name))
    sides = Sides.of(is_train, unit, is_subsample=are_subsampled[0])

    _log.info("Looking for copies")
    rng = np.random.default_rng(random_state)
    leaks, closeness, order = find_leaks(
        real,
        made.with_columns(real.columns),
        sides,
        settings.level.alpha,
        rng,
        subjects=subjects_as_values(reading, remarks),
        measurements=schema.options.as_written,
    )
    doubts = split_doubts(_pair(reading, trained, held), real, is_train, unit, leaks, settings)
    if doubts:
        leaks = leaks.without_bounds()

    units = "subjects" if reading.group else "blocks" if (block or 1) > 1 else "rows"
    sizes = (len(made.rows), len(trained.rows), len(held.rows))
    twins, evidence = closest_pairs(reading, closeness, order[is_train[order]], leaks)
    result = Audit(
        fidelity=fidelity,
        copy_p_value=leaks.p_value,
        copied_share_lower=leaks.share,
        chance_share=max(leaks.trace.by_chance / sides.n_train, leaks.exact.chance_share),
        exact_matches=leaks.exact.training,
        exact_matches_holdout=leaks.exact.holdout,
        twins=twins,
        names=(made.name, trained.name, held.name),
        sizes=sizes,
        units=units,
        n_units=sides.n_train,
        notes=merged([*reading.notes, *remarks.notes, *map(with_prefix, fidelity.notes)]),
        warnings=merged([*doubts, *reading.warnings, *map(with_prefix, fidelity.warnings)]),
        _evidence=evidence,
        _summary=summary_of(leaks, Tables(units, sizes, not doubts, text.level(fidelity))),
        _copy_gaps=copy_gaps(reading.warnings, schema.left_out),
        _column_faults=column_faults,
    )
    warn(result.warnings)
    return result


def _pair(reading: Reading, first: Sample, second: Sample) -> Reading:
    return replace(reading, samples=[first, second], notes=(), warnings=())

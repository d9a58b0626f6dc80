"""The public ``compare_many``: several samples against one reference."""

import logging
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Unpack

from rocarc.comparison.api import compare_sources
from rocarc.comparison.pipeline import Settings
from rocarc.comparison.result import Comparisons
from rocarc.diagnostics import refusal, warn, with_prefix
from rocarc.errors import InputError
from rocarc.inference.levels import Level
from rocarc.inference.units import check_count
from rocarc.reading.api import (
    MOST_PARTS,
    ReadOptions,
    SampleKeywords,
    check_paths,
    label_meant,
    open_once,
    open_parts,
)

_log = logging.getLogger("rocarc")


def compare_many(
    reference: Any,
    samples: Any = None,
    *,
    by: str | None = None,
    reference_part: Any = None,
    confidence: float = 0.95,
    model: Any = "auto",
    random_state: int | None = 0,
    groups: str | None = None,
    block: int | None = None,
    **options: Unpack[SampleKeywords],
) -> Comparisons:
    """Compare each of several samples with one reference, which is read and embedded once.

    The significance level is divided among the comparisons. With probability ``confidence``, no
    sample of the reference's distribution is said to differ, and all the bounds on one quantity
    hold together.

    Parameters
    ----------
    reference : path, data frame, DuckDB relation or array
        The first sample of every comparison. With ``by`` and no ``samples``, the table to cut up.
    samples : mapping of names to samples; or, with ``by``, one table
        Up to 500.
    by : str, optional
        The column whose values name the parts. Numbers, months and dates with the year first are
        sorted, and others stay as they appear.
    reference_part : optional
        The value of ``by`` whose rows are the reference. The default is the first.
    confidence, model, random_state, groups, block, **options
        As in :func:`compare`, but ``groups`` can only be a column's name.

    Returns
    -------
    dict of names to Comparison
        It prints as a row each, and has ``to_dict()``, ``plot()`` and ``to_html()`` too. A
        sample that cannot be judged gets a warning, and its reason stands under ``unjudged``.

    Examples
    --------
    >>> import numpy as np
    >>> from rocarc import compare_many
    >>> january, february, march = np.random.default_rng(0).normal([[0], [0], [1]], 1, (3, 300))
    >>> results = compare_many(january, {"February": february, "March": march})
    >>> [name for name, result in results.items() if result.p_value <= 0.05]
    ['March']
    """
    settings = Settings(Level(confidence), model, random_state, block)
    keywords = {**options, "groups": groups}
    read_options = ReadOptions.checked("compare_many", keywords, seed=random_state, block=block)
    if reference_part is not None and not (by and samples is None):
        raise refusal("Only one table has parts:", "reference_part=VALUE goes with by=COLUMN.")
    if by and isinstance(samples, Mapping):
        raise refusal("One table is cut up:", "give by=COLUMN one, or a reference and one.")
    if not by and not (isinstance(samples, Mapping) and 1 <= len(samples) <= MOST_PARTS):
        raise InputError(f"samples must map names to samples, from 1 to {MOST_PARTS} of them.")
    check_paths([reference, *([samples] if by else samples.values())], read_options)
    if by:
        reference, samples = _parts(reference, samples, by, reference_part, read_options)
        read_options = replace(read_options, ignore=(*read_options.ignore, by))
    reference = open_once(reference, "reference", read_options)

    # Each sample is typed with the reference alone, so that a fault in one changes no other.
    settings = replace(settings, level=Level(confidence, len(samples)))
    results, unjudged = Comparisons(), {}
    for number, (name, sample) in enumerate(samples.items(), 1):
        _log.info("Comparing %d of %d", number, len(samples))
        try:
            names = ("reference", str(name))
            results[name] = compare_sources(reference, sample, names, read_options, settings)
        except InputError as error:
            prefix = f"{sample.title if by else name} could not be judged. "
            unjudged[name] = with_prefix(error.args[0], prefix, "unjudged")
    if not results:
        raise InputError(next(iter(unjudged.values())))
    results.unjudged = unjudged
    warn(results.warnings)
    return results


def _parts(
    reference: Any, other: Any, by: str, chosen: Any, options: ReadOptions
) -> tuple[Any, dict[str, Any]]:
    """Cut up the other table, or else the only one. Return the reference and the other parts."""
    is_one_table = other is None
    source = reference if is_one_table else other
    parts = open_parts(source, by, options, hold_reference=is_one_table)
    if len(parts) < (2 if is_one_table else 1):
        raise InputError(f'Column "{by}" has too few values to compare: {len(parts)}.')
    if not is_one_table:
        return reference, parts
    name = next(iter(parts)) if chosen is None else label_meant(chosen, [*parts], "reference_part")
    check_count("rows", f"the reference {parts[name].title}", len(parts[name].rows))
    return parts.pop(name), parts

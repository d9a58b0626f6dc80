"""The public ``compare_many``: several samples against one reference."""

import logging
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from rocarc.comparison.api import compare_sources, warn
from rocarc.comparison.inference.bounds import Level
from rocarc.comparison.inference.units import check_count
from rocarc.comparison.pipeline import Settings
from rocarc.comparison.result import Comparisons
from rocarc.diagnostics import refusal, restated
from rocarc.errors import InputError
from rocarc.reading.api import check_paths, is_path, open_source
from rocarc.reading.hints import Hints
from rocarc.reading.labels import MOST_PARTS, named, split_in_parts, strata
from rocarc.reading.sources.memory import loaded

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
    **hints: Any,
) -> Comparisons:
    """Compare each of several samples with one reference, which is read and embedded once.

    The risk is divided among the comparisons. With probability ``confidence``, no sample of the
    reference's distribution is said to differ, and all the bounds on one quantity hold together.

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
    confidence, model, random_state, groups, block, **hints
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
    reading = Hints.of(random_state, block, groups, **hints)
    if reading.label is not None or reading.positive is not None:
        raise refusal("A label makes two samples.", "For more, use by= alone.")
    if reference_part is not None and not (by and samples is None):
        raise refusal("Only one table has parts:", "reference_part=VALUE goes with by=COLUMN.")
    if by and isinstance(samples, Mapping):
        raise refusal("One table is cut up:", "give by=COLUMN one, or a reference and one.")
    if not by and not (isinstance(samples, Mapping) and 1 <= len(samples) <= MOST_PARTS):
        raise InputError(f"samples must map names to samples, from 1 to {MOST_PARTS} of them.")
    check_paths([reference, *([samples] if by else samples.values())], reading)
    if by:
        reference, samples = _parts(reference, samples, by, reference_part, reading)
        reading = replace(reading, ignore=(*reading.ignore, by))
    is_opened = is_path(reference) or reading.subsample
    first = open_source(reference, "reference", reading) if is_opened else loaded(reference)

    # Each sample is typed with the reference alone, so that a fault in one changes no other.
    results, settings = Comparisons(), replace(settings, level=Level(confidence, len(samples)))
    errors = {}
    for number, (name, sample) in enumerate(samples.items(), 1):
        _log.info("Comparing %d of %d", number, len(samples))
        try:
            names = ("reference", str(name))
            results[name] = compare_sources(first, sample, names, reading, settings)
        except InputError as error:
            title = sample.title if by else name
            errors[name] = restated(error.args[0], f"{title} could not be judged. ", "unjudged")
    if not results:
        raise InputError(next(iter(errors.values())))
    results.unjudged = errors
    warn(results.warnings)
    return results


def _parts(reference: Any, other: Any, by: str, chosen: Any, hints: Hints) -> tuple[Any, Any]:
    """The reference and the rest."""
    # As text, "NA" and long codes stay the names that they are.
    each = strata(by, "by", lambda keys: split_in_parts(keys, by, hints).values())
    source = reference if other is None else other
    whole = open_source(source, "table", replace(hints, label=by), each)
    parts = split_in_parts(whole, by, hints)
    if len(parts) < 1 + (other is None):
        raise InputError(f'Column "{by}" has too few values to compare: {len(parts)}.')
    if other is None:
        name = next(iter(parts)) if chosen is None else named(chosen, [*parts], "reference_part")
        check_count("rows", f"the reference {parts[name].title}", len(parts[name].rows))
        return parts.pop(name), parts
    return reference, {name: replace(part, is_part=False) for name, part in parts.items()}

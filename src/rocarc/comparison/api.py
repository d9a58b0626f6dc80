"""The public ``compare``."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Unpack

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse

from rocarc.comparison.pipeline import Settings
from rocarc.comparison.result import Comparison
from rocarc.comparison.safeguards import compare_soundly
from rocarc.diagnostics import refusal, warn, with_prefix
from rocarc.errors import InputError
from rocarc.inference.levels import Level
from rocarc.phrases import UNNAMED
from rocarc.reading.api import (
    PairKeywords,
    Reading,
    ReadOptions,
    Sample,
    fold,
    is_in_memory,
    loaded,
    read_by,
    read_two,
    written,
)

# The notes on repairs that a user's classifier does not see, if it gets the rows as given.
_REPAIRS = ("precision", "spellings-merged", "truth-values")


def compare(
    x_pos: Any,
    x_neg: Any = None,
    *,
    confidence: float = 0.95,
    model: Any = "auto",
    random_state: int | None = 0,
    groups: str | Sequence[ArrayLike] | None = None,
    block: int | None = None,
    keep_scores: bool = False,
    **options: Unpack[PairKeywords],
) -> Comparison:
    """Estimate how well any classifier could tell two samples apart, with certified lower bounds.

    Half of each sample trains a score, and the other half measures it. The bounds and the
    p-value hold in finite samples for any model and any distributions, provided that rows
    (or groups) are independent and identically distributed within each sample. Where the rows
    show subjects, repeats or a memory, they are grouped, or the samples are refused. Running
    numbers and times of sampling are left out, unless ``as_written`` names them.

    Parameters
    ----------
    x_pos, x_neg : path, data frame, DuckDB relation or array
        At least 10 rows each, in any units; or one table and a ``label``. Columns are matched by
        name, and typed as in :func:`read_samples`. Missing values count as information.
    confidence : float, default=0.95
        The level of each lower bound.
    model : {"auto", "linear", "quadratic", "kernel", "boosting"} or classifier, default="auto"
        ``"auto"`` stacks the four, and adds a permutation test on all rows. A scikit-learn
        classifier or pipeline is cloned, and a frozen one is refused. It sees the rows as given;
        or, with a path or one of ``options``, as :func:`read_samples` gives them. A column that
        is left out reaches it as a constant.
    random_state : int or None, default=0
        Draws the split. Trying several and keeping the best voids the bounds.
    groups : column name, or pair of array-likes, optional
        Each row's subject, in ``x_pos`` and in ``x_neg``. Equal labels mean the same subject.
        The quantities then describe a random row of a random subject.
    block : int, optional
        Count this many consecutive rows as one unit. By default, and if it is too few, the number
        is estimated. 1 says that the order of the rows, or of the groups, means nothing.
    keep_scores : bool, default=False
        Fit again on all rows, and keep that model, each row's angle, and importance weights.
    **options
        The reading options, such as ``label``, ``ignore`` and ``subsample``.

    Returns
    -------
    Comparison

    Warns
    -----
    AssumptionWarning
        Once for each of the result's ``warnings``.

    Examples
    --------
    >>> import numpy as np
    >>> from rocarc import compare
    >>> rng = np.random.default_rng(0)
    >>> result = compare(rng.normal(0, 2, 3000), rng.normal(0, 1, 3000))
    >>> 0.67 < result.max_auc_lower < 0.705  # the truth is 0.705
    True
    """
    column, labels = (groups, None) if isinstance(groups, str) else (None, groups)
    settings = Settings(Level(confidence), model, random_state, block, labels, keep_scores)
    keywords = {**options, "groups": column}
    read_options = ReadOptions.checked("compare", keywords, seed=random_state, block=block)
    if read_options.subsample and labels is not None:
        raise refusal("Arrays of groups cannot be drawn from:", "give subsample= groups=COLUMN.")
    result = compare_sources(x_pos, x_neg, UNNAMED, read_options, settings)
    warn(result.warnings)
    return result


def compare_sources(
    first: Any, second: Any, names: Sequence[str], options: ReadOptions, settings: Settings
) -> Comparison:
    """Read two samples, and give a user's classifier the rows in the form that it expects."""
    # Another library's frame may be readable only once. A relation is drawn from as it is.
    sources = [source if options.subsample else loaded(source) for source in (first, second)]
    has_no_options = options == ReadOptions(group=options.group)
    if any(map(sparse.issparse, sources)):
        if settings.is_built_in or not has_no_options or options.group:
            raise InputError("Sparse samples have no columns, and need a model of your own.")
        return _compare_sparse([sparse.csr_matrix(source) for source in sources], names, settings)

    reading = read_two(sources[0], sources[1], options, names)
    if settings.is_built_in:
        return compare_soundly(reading, settings)
    if not (has_no_options and all(map(is_in_memory, sources))):
        frames = [replace(sample, subjects=None).to_frame() for sample in reading.samples]
        return compare_soundly(
            reading, settings, pd.concat(frames), partial(_frame, reading.schema)
        )

    # The model does not see the repairs, so it may find the difference that they remove.
    repairs = [note for note in reading.notes if note.code in _REPAIRS]
    unseen = "Your model sees the rows as given, without this repair. "
    doubts = [with_prefix(note, unseen, "unrepaired") for note in repairs]
    notes = tuple(note for note in reading.notes if note not in repairs)
    reading = replace(reading, notes=notes, warnings=(*reading.warnings, *doubts))
    raw_rows = _raw_rows(sources, reading.group)
    return compare_soundly(reading, settings, raw_rows, partial(_like, raw_rows[:0].copy()))


def _compare_sparse(matrices: list[Any], names: Sequence[str], settings: Settings) -> Comparison:
    shapes = [matrix.shape for matrix in matrices]
    if shapes[0][1] != shapes[1][1]:
        raise InputError(f"The columns differ: the shapes are {shapes[0]} and {shapes[1]}.")
    samples = [
        Sample(name, pd.RangeIndex(n_rows), [], np.empty((n_rows, 0)))
        for name, (n_rows, _) in zip(names, shapes, strict=True)
    ]
    raw_rows = sparse.vstack(matrices, "csr")
    return compare_soundly(Reading(samples), settings, raw_rows, sparse.csr_matrix)


def _frame(schema: Any, rows: Any) -> pd.DataFrame:
    """Read new rows as the samples were read."""
    return read_by(schema, rows).to_frame()


def _like(raw_rows: Any, rows: Any) -> Any:
    """Bring new rows into the columns that the model was given."""
    if not isinstance(raw_rows, pd.DataFrame):
        return pd.DataFrame(loaded(rows)).to_numpy()
    return _raw_rows([raw_rows, loaded(rows)], None).astype(raw_rows.dtypes, errors="ignore")


def _raw_rows(sources: list[Any], group: str | None) -> Any:
    """Stack the samples. Frames keep their common columns, less the subjects, as first named."""
    frames = [pd.DataFrame(source, copy=False) for source in sources]
    named = [source for source in sources if isinstance(source, pd.DataFrame)]
    if not named:
        return np.concatenate([frame.to_numpy() for frame in frames])
    names = named[0].columns
    spellings = {fold(written(name)): name for name in names} | dict(zip(names, names, strict=True))

    def first_spelling(name: Any) -> Any:
        return spellings.get(name, spellings.get(fold(written(name))))

    if len(named) > 1:
        frames = [frame.rename(columns=first_spelling) for frame in frames]
    else:
        frames = [frame.set_axis(names, axis=1) for frame in frames]
    kept = [name for name in names if name in frames[1] and written(name) != group]
    return pd.concat([frame[kept] for frame in frames])

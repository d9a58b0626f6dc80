"""What stands between a difference and its certificate.

Counters are left out beforehand. If the samples then differ, each safeguard in turn looks for a
doubt, and the samples are compared again without what is in doubt. That only ever lowers a bound.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from rocarc.comparison.bounds import no_stronger_than
from rocarc.comparison.checks import is_identifier
from rocarc.comparison.dependence import in_blocks, joined, remembering
from rocarc.comparison.pipeline import Attempt, Settings, attempted, finished, pooled_from
from rocarc.comparison.pooling import Pooled
from rocarc.comparison.result import Comparison
from rocarc.core.arrays import Floats
from rocarc.diagnostics import Diagnostic, Remarks, guesses, with_prefix
from rocarc.errors import InputError
from rocarc.inference.counters import counts_of, is_in_order
from rocarc.inference.memory import (
    HARMLESS_MEMORY,
    Strand,
    by_place_in_cycle,
    is_merely_sorted,
    strands,
)
from rocarc.inference.shared_rows import repeated_rows
from rocarc.inference.subjects import subject_columns, subject_ids
from rocarc.inference.units import MIN_ROWS
from rocarc.phrases import listed
from rocarc.reading.api import CATEGORIES, Reading

# Besides the score's memory, that of so many columns counts: those that differ most.
_TELLING_COLUMNS = 3
# Once some columns are known to drift, so many standard errors cast doubt on another.
_SUSPECT = 2
_IF_SUBJECTS = (
    "If they are subjects, use groups=COLUMN; if the new values are the difference, "
    "as_written=[COLUMN]."
)
_IF_SORTED = "If independent rows are merely sorted, say so with block=1."


@dataclass(frozen=True)
class _Retry:
    """The rows without what is in doubt, and what to tell the user."""

    rows: Pooled
    note: Diagnostic
    # Raised if no bound is then left. Without it, finding no difference is an answer.
    refusal: Diagnostic | None = None


def compare_soundly(
    reading: Reading, settings: Settings, raw_rows: Any = None, prepare: Any = None
) -> Comparison:
    """Compare as ``compare_read`` does, but certify no counter, guess or dependence."""
    remarks = Remarks([*reading.notes], [*reading.warnings])
    as_written = reading.schema.options.as_written if reading.schema else ()
    rows = pooled_from(reading, settings, remarks, raw_rows, prepare)
    rows = _without_counters(rows, as_written, remarks)
    open_guesses = guesses(reading.warnings)
    attempt = attempted(rows, settings)

    def settle(safeguard: Callable[[Attempt], _Retry | None]) -> bool:
        """Compare again if the safeguard has a doubt, and say whether it had."""
        nonlocal attempt
        if not attempt.result.differs or not (retry := safeguard(attempt)):
            return False
        again = attempted(retry.rows, settings) if _can_be_compared(retry.rows, rows) else None
        if again is None or (retry.refusal and not _has_a_bound(again.result)):
            raise InputError(retry.refusal or _too_few_units(retry.note))
        attempt = replace(again, result=no_stronger_than(again.result, attempt.result))
        if retry.note.code == "blocks":
            # Longer blocks replace shorter ones.
            remarks.notes = [note for note in remarks.notes if note.code != "blocks"]
        remarks.add(retry.note)
        return True

    settle(lambda attempt: _of_guesses(attempt.rows, open_guesses))
    settle(lambda attempt: _of_repeated_rows(attempt.rows, as_written, remarks))
    settle(lambda attempt: _of_subjects(attempt.rows, as_written))
    if settings.block != 1:
        while settle(lambda attempt: _of_memory(attempt, as_written)):
            pass
    return finished(attempt, settings, remarks)


def _without_counters(rows: Pooled, as_written: Collection[str], remarks: Remarks) -> Pooled:
    """Leave out running numbers and times of sampling. They still give the rows an order."""
    counts = _counts(rows, as_written)
    if not counts:
        return rows
    with_gaps = [name for name, values in counts.items() if np.isnan(values).any()]
    rest = rows.without(counts, but_gaps_in=with_gaps)
    names, remedy = listed([*counts]), "To compare such a column, use as_written=[COLUMN]."
    if not _can_be_compared(rest, rows):
        cause = f"Nothing is left to compare beside {names}, which only count rows or time."
        raise InputError(Diagnostic("only-counters", cause, remedy, next(iter(counts))))
    cause = f"Left out as a running number or a time of sampling: {names}."
    remarks.add(Diagnostic("counter", cause, remedy, next(iter(counts))))
    sides = (rows.positive, ~rows.positive)
    shuffled = [one for one in counts.values() if not all(is_in_order(one[side]) for side in sides)]
    return replace(rest, orders=(*rest.orders, *shuffled))


def _counts(rows: Pooled, as_written: Collection[str]) -> dict[str, Floats]:
    """Return what each counter counts. It may number the rows, or the groups."""
    counts: dict[str, Floats] = {}
    sides = (rows.positive, ~rows.positive)
    leaders = rows.leaders if rows.grouped else None
    for column, values in zip(rows.pool.columns, rows.pool.values.T, strict=True):
        if column.name in as_written:
            continue
        if found := counts_of(column, [values[side] for side in sides]):
            counts[column.name] = np.concatenate(found)
        elif leaders is not None and counts_of(
            column, [values[leaders[side[leaders]]] for side in sides]
        ):
            counts[column.name] = values
    return counts


def _of_guesses(rows: Pooled, open_guesses: Sequence[Diagnostic]) -> _Retry | None:
    """Leave out the columns that were read by a guess, and the rows that may be padding."""
    compared = {column.source for column in rows.pool.columns}
    in_use = [one for one in open_guesses if not one._columns or compared & {*one._columns}]
    if not in_use:
        return None
    names = [name for guess in in_use for name in guess._columns if name in compared]
    what = [listed([*dict.fromkeys(names)])] if names else []
    if any(guess.code == "empty-rows" for guess in in_use):
        rows = rows.only_rows(~np.isnan(rows.pool.values).all(axis=1))
        what.append("the empty rows")
    cause = f"The result is without {' and '.join(what)}, so that it rests on no guess."
    refusal = with_prefix(
        in_use[0], "No difference can be certified apart from what we had to guess. "
    )
    return _Retry(rows.without(names), Diagnostic("left-out", cause), refusal)


def _of_repeated_rows(rows: Pooled, as_written: Collection[str], remarks: Remarks) -> _Retry | None:
    """Put equal rows in one group, even if each has been given an identifier of its own."""
    pool = rows.pool
    usable = [j for j, one in enumerate(pool.columns) if not is_identifier(one, pool.values[:, j])]
    values = pool.values if len(usable) == len(pool.columns) else pool.values[:, usable]
    if not (found := repeated_rows(values, rows.positive, rows.unit)):
        return None
    groups, note = found
    # The copies have hidden any running number.
    grouped = _without_counters(rows.in_groups(joined(rows.unit, groups)), as_written, remarks)
    return _Retry(grouped, note)


def _of_subjects(rows: Pooled, as_written: Collection[str]) -> _Retry | None:
    """Group by the column that shows subjects, or by the coarsest of several."""
    pool = rows.pool
    positions = subject_columns(pool, rows.positive)
    if positions and rows.grouped:
        # What recurs only within the units has been allowed for.
        leaders = rows.leaders
        positions = subject_columns(pool.take(leaders), rows.positive[leaders])
    ids = {
        pool.columns[j].name: subject_ids(pool.values[:, j])
        for j in positions
        if pool.columns[j].name not in as_written
    }
    if not ids:
        return None
    groups = {name: joined(rows.unit, subjects) for name, subjects in ids.items()}
    name = min(groups, key=lambda name: groups[name].max())
    sign = (
        f'The values of "{name}" recur within each sample and hardly in the other, as subjects do.'
    )
    cause = f"{sign} Each one's rows count as a group, and {listed([*ids])} was not compared."
    note = Diagnostic("subjects", cause, _IF_SUBJECTS, name)
    cause = f"{sign} No difference can be certified apart from that."
    refusal = Diagnostic("new-labels", cause, _IF_SUBJECTS, name)
    return _Retry(rows.without(ids).in_groups(groups[name]), note, refusal)


def _of_memory(attempt: Attempt, as_written: Collection[str]) -> _Retry | None:
    """Cut blocks that are longer than the memory, or else leave out the columns that have it."""
    rows, pool = attempt.rows, attempt.rows.pool
    position = {column.name: j for j, column in enumerate(pool.columns)}
    telling = [position[role.name] for role in attempt.result.columns if role.name in position]
    columns = [_signal(rows, j) for j in telling[:_TELLING_COLUMNS]]
    signals, spreads = [attempt.ranks, *columns], [*map(_spread, columns)]
    vouched = [position[name] for name in as_written if name in position]
    for order in (*rows.orders, *by_place_in_cycle(attempt.ranks, rows.positive)):
        memories = remembering(strands(rows.positive, rows.unit, order), signals + spreads)
        memories = [
            pair for pair in memories if not _is_sorted(rows, pair[0], signals, telling, vouched)
        ]
        if memories:
            break
    else:
        return None
    blocks = in_blocks(rows.unit, memories)
    drifting = [] if blocks else _drifting(rows, [strand for strand, _ in memories])
    if not (blocks or drifting) and pool.columns:
        # Only the score drifts so slowly, and its ranks may magnify what hardly matters.
        longest = [(strand, min(memory, strand.longest_memory)) for strand, memory in memories]
        if all(memory > HARMLESS_MEMORY for _, memory in longest):
            blocks = in_blocks(rows.unit, longest)
    if blocks:
        unit, note = blocks
        return _Retry(rows.in_groups(unit), note._replace(remedy=_IF_SORTED))

    where = f", in {listed(drifting, 3)}" if drifting else ""
    cause = (
        f"Neighbouring rows are alike{where}, over stretches so long that too few are independent."
    )
    remedy = f"Name each row's subject or period with groups=COLUMN. {_IF_SORTED}"
    refusal = Diagnostic("serial-correlation", cause, remedy, next(iter(drifting), None))
    # Where most columns drift, the others may only be standing still for a whole stretch.
    if not drifting or 2 * len(drifting) > len({column.source for column in pool.columns}):
        raise InputError(refusal)
    cause = (
        f"The result is without {listed(drifting)}, whose values drift too slowly to be compared."
    )
    return _Retry(rows.without(drifting), Diagnostic("left-out", cause, _IF_SORTED), refusal)


def _drifting(rows: Pooled, in_doubt: Sequence[Strand]) -> list[str]:
    """Return the columns whose memory is too long for blocks, or half as long.

    Among several that drift alike, some seem to drift less by chance, and must not be left in.
    """
    names = []
    for j, column in enumerate(rows.pool.columns):
        values = rows.pool.values[:, j]
        # Labels that separate the samples have one signal, so their own codes count too.
        has_codes = column.kind == CATEGORIES and not is_identifier(column, values)
        for strand, signal in product(in_doubt, [_signal(rows, j), *[values] * has_codes]):
            if strand.memory(signal, _SUSPECT) > max(HARMLESS_MEMORY, strand.longest_memory / 2):
                names.append(column.source)
    return [*dict.fromkeys(names)]


def _signal(rows: Pooled, position: int) -> Floats:
    """Return a column's values. A category stands for the first sample's share of its rows."""
    values = rows.pool.values[:, position]
    if rows.pool.columns[position].labels is None:
        return values
    codes = pd.factorize(values, use_na_sentinel=False)[0]
    return (np.bincount(codes, rows.positive) / np.bincount(codes))[codes]


def _spread(values: Floats) -> Floats:
    """Return the distance from the median. Returns on shares remember that, and nothing else."""
    return np.abs(values / 2 - pd.Series(values[np.isfinite(values)]).median() / 2)


def _is_sorted(
    rows: Pooled, strand: Strand, signals: list[Floats], telling: list[int], vouched: list[int]
) -> bool:
    """Say whether a strand's memory comes from sorting. One sample's part of it may have none."""
    if not rows.pool.columns:
        return False
    is_label = [column.labels is not None for column in rows.pool.columns]
    parts = [strand.rows[side] for side in (strand.positive, ~strand.positive) if side.any()]
    unsorted = [
        part
        for part in parts
        if not is_merely_sorted([*rows.pool.values[part].T], is_label, telling, vouched)
    ]
    alone = [Strand(part, rows.positive[part], rows.unit[part]) for part in unsorted]
    return len(unsorted) < len(parts) and not remembering(alone, signals)


def _has_a_bound(result: Comparison) -> bool:
    return result.max_auc_lower > 0.5 or bool(result.findings)


def _can_be_compared(rows: Pooled, original: Pooled) -> bool:
    """Say whether enough units are left, and a column if there was one."""
    sides = (rows.positive, ~rows.positive)
    n_units = min(np.count_nonzero(np.bincount(rows.unit[side])) for side in sides)
    pool = rows.pool
    has_column = not all(map(is_identifier, pool.columns, pool.values.T))
    return bool(n_units >= MIN_ROWS) and (has_column or not original.pool.columns)


def _too_few_units(note: Diagnostic) -> Diagnostic:
    cause = f"{note.cause} That leaves fewer than {MIN_ROWS} in a sample."
    return Diagnostic("too-few", cause, note.remedy)

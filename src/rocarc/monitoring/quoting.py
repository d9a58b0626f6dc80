"""A column's values inside a finding, of which a page without rows leaves out the personal ones."""

import re
from typing import Any

from rocarc.monitoring.columns import ColumnCounts
from rocarc.phrases import shortened

# A value that fewer rows have could point to a person, and so could one among very many labels.
_FEWEST_ANONYMOUS, _MANY_LABELS = 10, 100
# Unicode keeps this character for a program's own use. It encloses a value that may be personal.
_MARK = "\ufdd0"
_MARKED = re.compile(f"{_MARK}[^{_MARK}]*{_MARK}")
NOT_SHOWN = "(not shown)"


def quoted_limit(counted: ColumnCounts, code: Any) -> str:
    """Write one of a column's values, as the limit of a range."""
    column = counted.column
    text = shortened(column.shown(float(counted.values[code]), 6)).replace(_MARK, "")
    return text if column.labels is None else f'"{text}"'


def quoted_cell(counted: ColumnCounts, code: Any) -> str:
    """Write a value that some rows have, and mark it if it could point to a person."""
    n_rows = counted.counts.data[counted.counts.indices == code].sum()
    is_a_name = counted.column.labels is not None or counted.is_identifier
    is_personal = n_rows < _FEWEST_ANONYMOUS or (is_a_name and len(counted.values) > _MANY_LABELS)
    text = quoted_limit(counted, code)
    return f"{_MARK}{text}{_MARK}" if is_personal else text


def with_and_without_cells(sentence: str) -> tuple[str, str]:
    """Return a sentence in full, and without the values that were marked."""
    return sentence.replace(_MARK, ""), _MARKED.sub(NOT_SHOWN, sentence)

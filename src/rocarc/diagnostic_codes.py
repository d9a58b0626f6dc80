"""What each code means, and which of three kinds it is. The manual's table is made from this.

A note tells of a doubt that we settled safely. A refusal stops an answer that would rest on a
guess of ours, or on an assumption that the data contradicts. A warning explains an answer that is
true of the files as they are.

A code stays the same in later releases. A test fails if the source uses one that is not here.
"""

from dataclasses import KW_ONLY, dataclass

NOTE, REFUSAL, WARNING = "note", "refusal", "warning"


@dataclass(frozen=True)
class Code:
    """A code's kind, and its meaning in a sentence that holds none of the user's data."""

    kind: str
    meaning: str
    _: KW_ONLY
    # Whether its message may hold a cell's value. A page without rows then gives the meaning.
    quotes_cells: bool = False
    # Whether we left out or misread something that the user gave. No check passes then.
    is_gap: bool = False


OF_FILES = {
    "by-position": Code(NOTE, "A table has no column names, so columns are matched by position."),
    "empty-rows": Code(
        REFUSAL, "Some rows hold no value at all. They may be missing values or padding."
    ),
    "encoding": Code(
        NOTE, "A file is read as Windows-1252, or as the Unicode that it shows itself to be."
    ),
    "extra-column": Code(
        WARNING, "A column is in only one of the tables, and is left out.", is_gap=True
    ),
    "missing-label": Code(
        WARNING, "A value of the label's column may stand for a missing label.", quotes_cells=True
    ),
    "no-subjects": Code(
        NOTE, "A table lacks the column of groups, so each of its rows is a group."
    ),
    "ragged-rows": Code(NOTE, "Rows with too few or too many cells were skipped, filled or cut."),
    "row-order": Code(
        NOTE, "A query may not fix the order of its rows, so a subsample may not repeat."
    ),
    "skipped": Code(
        NOTE,
        "Something that is no part of the table, such as a title or a total, was skipped.",
        quotes_cells=True,
    ),
    "subsample": Code(NOTE, "Only a random part of the rows was used."),
    "unused-option": Code(NOTE, "An option concerns a format that none of the tables has."),
}
OF_COLUMNS = {
    "century": Code(
        REFUSAL, "A year has two digits, so its century is in doubt.", quotes_cells=True
    ),
    "currency": Code(
        WARNING,
        "The tables have different currency signs, and only the amounts are compared.",
        is_gap=True,
    ),
    "date-order": Code(
        REFUSAL, "Either the day or the month could come first in a date.", quotes_cells=True
    ),
    "decimal-comma": Code(
        NOTE, "A comma is read as the table's other columns show.", quotes_cells=True
    ),
    "decimal-mark": Code(
        REFUSAL, "A comma or a point could mark either decimals or thousands.", quotes_cells=True
    ),
    "guessed-letters": Code(
        REFUSAL,
        "Some letters rest on a guessed encoding, and no other table confirms them.",
        quotes_cells=True,
    ),
    "long-numbers": Code(
        WARNING, "Numbers differ only beyond the 16 digits that are compared.", is_gap=True
    ),
    "missing-code": Code(
        WARNING,
        "One table has a value, such as -999, that may stand for a missing one.",
        quotes_cells=True,
    ),
    "per-cent": Code(REFUSAL, "Only some cells of a column have a per-cent sign."),
    "precision": Code(
        NOTE, "Numbers are compared in the coarsest precision in which they were stored."
    ),
    "read-as-codes": Code(
        NOTE,
        "A column is read as categories, since codes stand among its numbers.",
        quotes_cells=True,
    ),
    "read-as-text": Code(
        WARNING,
        "A column is read as text, because some cells are no numbers or dates.",
        quotes_cells=True,
        is_gap=True,
    ),
    "rounding": Code(
        WARNING, "One table is rounded more coarsely, and a model could tell it by that."
    ),
    "slight-rounding": Code(NOTE, "One table is rounded more coarsely, but too little to matter."),
    "spelling": Code(
        WARNING, "The tables may spell the same categories in different ways.", quotes_cells=True
    ),
    "spellings-merged": Code(
        NOTE, "Values that differ only in letter case or spaces count as one.", quotes_cells=True
    ),
    "stray-cells": Code(
        WARNING,
        "A few cells are not of their column's type, and count as missing.",
        quotes_cells=True,
        is_gap=True,
    ),
    "truth-values": Code(NOTE, "Words such as yes and no are read as true and false."),
    "two-digit-year": Code(
        NOTE, "A year has two digits, and is put in the century of the others.", quotes_cells=True
    ),
    "unit": Code(
        WARNING, "One table's values are a multiple of the other's, as if the unit had changed."
    ),
    "zone": Code(
        REFUSAL, "Only some timestamps have a time zone, and the others are taken as UTC."
    ),
}
OF_COMPARISONS = {
    "below-chance": Code(
        WARNING, "A score ranks the samples backwards, as near copies across them can cause."
    ),
    "blocks": Code(NOTE, "Neighbouring rows are alike, so blocks of them count as units."),
    "copy": Code(WARNING, "One sample is a copy of the other."),
    "counter": Code(NOTE, "A running number or a time of sampling was left out."),
    "fitted-beforehand": Code(
        REFUSAL, "Your model was fitted already, so it may have seen the held-out rows."
    ),
    "left-out": Code(
        NOTE, "What was guessed, or drifts too slowly to be compared, was left out.", is_gap=True
    ),
    "little-overlap": Code(
        WARNING,
        "Weights cannot make the second sample like the whole of the first.",
        quotes_cells=True,
    ),
    "new-labels": Code(REFUSAL, "The samples differ only in labels that may be those of subjects."),
    "not-compared": Code(WARNING, "A column whose values never repeat was not compared."),
    "only-counters": Code(REFUSAL, "Every column is a running number or a time of sampling."),
    "repeated-rows": Code(
        NOTE, "Rows repeat more than coarse values explain, so equal rows count as one group."
    ),
    "separating-column": Code(WARNING, "One column alone separates the samples."),
    "serial-correlation": Code(
        REFUSAL, "Neighbouring rows are alike over so long a stretch that too few blocks are left."
    ),
    "shared-groups": Code(WARNING, "Some groups are in both samples, and others in one alone."),
    "shared-rows": Code(NOTE, "Some rows are in both samples, and count for no difference."),
    "subjects": Code(
        NOTE, "A column shows subjects, so each one's rows count as a group.", is_gap=True
    ),
    "too-few": Code(REFUSAL, "A sample has fewer than ten rows, groups or blocks."),
    "unjudged": Code(REFUSAL, "One of several samples could not be compared with the reference."),
    "unrepaired": Code(
        WARNING,
        "Your model sees a difference in spelling or precision that ours would not.",
        quotes_cells=True,
    ),
    "unsound-split": Code(
        REFUSAL,
        "An audit's training and held-out rows differ, overlap or seem swapped.",
        quotes_cells=True,
    ),
}
OF_PERIODS = {
    "advice": Code(NOTE, "This is what to do about a finding. It is part of the text."),
    "clock-change": Code(
        NOTE, "An empty or a doubly full hour is taken for a change of the clocks."
    ),
    "counts-time": Code(NOTE, "A column counts time or rows, so its level is not watched."),
    "dropped-rows": Code(
        REFUSAL,
        "Many rows that may be among the newest have no usable period.",
        quotes_cells=True,
    ),
    "file-order": Code(NOTE, "The periods were put in the order of the dates in their names."),
    "future-rows": Code(
        WARNING, "Rows that are dated in the future were set aside.", quotes_cells=True
    ),
    "last-with-rows": Code(
        NOTE, "The newest periods are empty as usual, so the last one with rows is judged."
    ),
    "nothing-to-accept": Code(NOTE, "No recent alarm began in a period that was accepted."),
    "now-usual": Code(NOTE, "A change has lasted so long that it now counts as usual."),
    "one-row-periods": Code(
        WARNING, "Most periods have one row, so the column may not hold periods."
    ),
    "overdue": Code(REFUSAL, "The newest period is too old for live data."),
    "period-order": Code(REFUSAL, "It is in doubt which period is the newest."),
    "too-early": Code(NOTE, "Some periods were not judged, because too few came before them."),
    "unfinished": Code(NOTE, "The last period was not judged, because it is not over."),
}
OF_ANY_QUESTION = {
    "flattened-fit": Code(
        WARNING,
        "A few extreme rows have flattened a fit that keeps the angle in range at every row.",
    ),
    "other": Code(WARNING, "The message has no code of its own.", quotes_cells=True),
    "refused": Code(REFUSAL, "The input was refused.", quotes_cells=True),
}
CODES_BY_SUBJECT = {
    "Files and tables": OF_FILES,
    "Columns": OF_COLUMNS,
    "Comparisons and audits": OF_COMPARISONS,
    "Periods": OF_PERIODS,
    "Others": OF_ANY_QUESTION,
}
CODES = {name: code for codes in CODES_BY_SUBJECT.values() for name, code in codes.items()}


def described(name: str) -> Code:
    """Return a code's entry. A stored result may hold a code that is no longer used."""
    return CODES.get(name, CODES["other"])

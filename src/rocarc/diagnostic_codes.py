"""What each code of a note, a warning or an error means. The manual's table is made from this.

A code stays the same in later releases. A test fails if the source uses one that is not here.
"""

OF_FILES = {
    "by-position": "A table has no column names, so columns are matched by position.",
    "empty-rows": "Some rows hold no value at all. They may be missing values or padding.",
    "encoding": "A file is not UTF-8, and is read as Windows-1252.",
    "extra-column": "A column is in only one of the tables, and is left out.",
    "missing-label": "A value of the label's column may stand for a missing label.",
    "no-subjects": "A table lacks the column of groups, so each of its rows is a group.",
    "ragged-rows": "Rows with too few or too many cells were skipped, filled or cut.",
    "row-order": "A query may not fix the order of its rows, so a subsample may not repeat.",
    "skipped": "Something that is no part of the table, such as a title or a total, was skipped.",
    "subsample": "Only a random part of the rows was used.",
    "unused-option": "An option concerns a format that none of the tables has.",
}
OF_COLUMNS = {
    "century": "A year has two digits, so its century is in doubt.",
    "currency": "The tables have different currency signs, and only the amounts are compared.",
    "date-order": "Either the day or the month could come first in a date.",
    "decimal-mark": "A comma or a point could mark either decimals or thousands.",
    "long-numbers": "Numbers differ only beyond the 16 digits that are compared.",
    "missing-code": "One table has a value, such as -999, that may stand for a missing one.",
    "per-cent": "Only some cells of a column have a per-cent sign.",
    "precision": "Numbers are compared in the coarsest precision in which they were stored.",
    "read-as-text": "A column is read as text, because some cells are no numbers or dates.",
    "rounding": "One table is rounded more coarsely, and a model could tell it by that.",
    "slight-rounding": "One table is rounded more coarsely, but too little to matter.",
    "spelling": "The tables may spell the same categories in different ways.",
    "spellings-merged": "Values that differ only in letter case or spaces count as one.",
    "stray-cells": "A few cells are not of their column's type, and count as missing.",
    "truth-values": "Words such as yes and no are read as true and false.",
    "unit": "One table's values are a multiple of the other's, as if the unit had changed.",
    "zone": "Only some timestamps have a time zone, and the others are taken as UTC.",
}
OF_COMPARISONS = {
    "below-chance": "A score ranks the samples backwards, as near copies across them can cause.",
    "copy": "One sample is a copy of the other.",
    "fitted-beforehand": "Your model was fitted already, so it may have seen the held-out rows.",
    "little-overlap": "Weights cannot make the second sample like the whole of the first.",
    "not-compared": "A column whose values never repeat was not compared.",
    "repeated-rows": "Rows repeat more than coarse values explain, so they are not independent.",
    "separating-column": "One column alone separates the samples, as a row number would.",
    "serial-correlation": "Consecutive rows or blocks are correlated, so they are not independent.",
    "shared-groups": "Some groups are in both samples, and others in one alone.",
    "shared-rows": "Some rows are in both samples, and count for no difference.",
    "unjudged": "One of several samples could not be compared with the reference.",
    "unsound-split": "An audit's training and held-out rows differ, overlap or seem swapped.",
}
OF_PERIODS = {
    "advice": "This is what to do about a finding. It is part of the text, and is no warning.",
    "clock-change": "An empty or a doubly full hour is taken for a change of the clocks.",
    "counts-time": "A column counts time or rows, so only its missing values and type are watched.",
    "file-order": "The files were put in the order of the dates in their names.",
    "future-rows": "Rows that are dated in the future were set aside.",
    "nothing-to-accept": "No recent alarm began in a period that was accepted.",
    "now-usual": "A change has lasted so long that it now counts as usual.",
    "one-row-periods": "Most periods have one row, so the column may not hold periods.",
    "period-order": "It is in doubt which period is the newest.",
    "too-early": "Some periods were not judged, because too few came before them.",
    "unfinished": "The last period was not judged, because it is not over.",
}
OF_ANY_QUESTION = {
    "other": "A result of an earlier release stored this message without a code.",
    "refused": "The input was refused, and the message names a keyword or a flag that helps.",
}
CODES_BY_SUBJECT = {
    "Files and tables": OF_FILES,
    "Columns": OF_COLUMNS,
    "Comparisons and audits": OF_COMPARISONS,
    "Periods": OF_PERIODS,
    "Others": OF_ANY_QUESTION,
}

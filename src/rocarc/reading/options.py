"""The one table of reading options, from which the flags, the checks and the docs are made.

The table is written as the annotations of three typed dictionaries, so that editors and type
checkers show the keywords too. A function takes the options of the dictionary that its signature
names. This module imports nothing heavy, because ``rocarc --help`` needs it.
"""

import difflib
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from numbers import Integral
from os import PathLike
from typing import Annotated, Any, Literal, NamedTuple, Self, TypeAlias, TypedDict, get_type_hints
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from rocarc.diagnostics import refusal
from rocarc.errors import InputError
from rocarc.phrases import listed

# The formats that only some options concern.
DELIMITED, WORKBOOK, IMAGES = "delimited text", "a workbook", "a folder of images"
# The headings under which the flags are listed.
SAMPLES, DEPENDENCE, ANALYSIS, REPAIRS = (
    "samples",
    "dependent rows",
    "analysis",
    "only if a message asks",
)
_SPELLED_OUT = {"tab": "\t", "\\t": "\t", "space": " ", "point": ".", "comma": ","}

Texts: TypeAlias = str | float | Iterable[Any] | None


@dataclass(frozen=True)
class Option:
    """What one keyword means, and which values it takes."""

    help: str
    # The word that stands for the value in the command's help. A switch has none.
    metavar: str | None = None
    section: str = REPAIRS
    # A "character" may be spelled out, as in "tab".
    kind: Literal["text", "texts", "count", "character", "zone", "device", "path", "switch"] = (
        "text"
    )
    choices: tuple[str, ...] = ()
    largest: int = 0
    # The formats that it concerns. If there are none, it concerns all.
    formats: tuple[str, ...] = ()

    @property
    def placeholder(self) -> str:
        """What follows the flag in the help: a word, the choices, or nothing for a switch."""
        return f"{{{','.join(self.choices)}}}" if self.choices else self.metavar or ""

    def checked(self, name: str, value: Any) -> Any:
        """Return the value in the one form that the reader uses, or refuse it."""
        if self.kind == "texts":
            return tuple(map(str, [value] if isinstance(value, str | int | float) else value))
        meant = _SPELLED_OUT.get(str(value), value) if self.kind == "character" else value
        if allowed := self._unmet_requirement(meant):
            raise refusal(f"{value!r} cannot be used:", f"{name}=VALUE takes {allowed}.")
        return str(meant) if self.kind == "text" else meant

    def _unmet_requirement(self, value: Any) -> str | None:
        """Say what the option takes, if this value is not among it."""
        if self.choices and value not in [_SPELLED_OUT.get(word, word) for word in self.choices]:
            return listed(self.choices)
        if self.kind == "count":
            is_in_range = isinstance(value, Integral) and 1 <= int(value) <= self.largest
            return None if is_in_range else f"a number from 1 to {self.largest}"
        if self.kind == "character":
            is_character = isinstance(value, str) and len(value) == 1 and value not in '"\r\n'
            return None if is_character else "a character, tab or space"
        if self.kind == "device" and not re.fullmatch(
            r"auto|(cpu|cuda|mps|xpu)(:\d+)?", str(value)
        ):
            return "auto, cpu, cuda or mps"
        if self.kind == "zone" and value:
            try:
                ZoneInfo(value)
            except (ZoneInfoNotFoundError, ValueError, TypeError, OSError):
                return "UTC, or a zone like Europe/Paris"
        return None


class TableKeywords(TypedDict, total=False):
    """The options that every question takes."""

    columns: Annotated[Texts, Option("Use only these columns.", "COLUMN", ANALYSIS, "texts")]
    ignore: Annotated[Texts, Option("Leave these columns out.", "COLUMN", ANALYSIS, "texts")]
    subsample: Annotated[
        int | None,
        Option(
            "Draw at most so many random rows of each sample or period.",
            "ROWS",
            ANALYSIS,
            "count",
            largest=10**7,
        ),
    ]
    device: Annotated[
        str,
        Option(
            "Where the network for images runs: auto, cpu, cuda or mps.",
            "DEVICE",
            ANALYSIS,
            "device",
            formats=(IMAGES,),
        ),
    ]
    weights: Annotated[
        str | PathLike[str] | None,
        Option(
            "Your own ResNet-18 weights for images.", "FILE", ANALYSIS, "path", formats=(IMAGES,)
        ),
    ]

    encoding: Annotated[
        str | None,
        Option(
            "The encoding, such as cp1251 or shift_jis, of the files that are not Unicode.",
            "NAME",
            formats=(DELIMITED,),
        ),
    ]
    delimiter: Annotated[
        str | None,
        Option(
            "What separates the fields: one character, tab or space.",
            "CHAR",
            kind="character",
            formats=(DELIMITED,),
        ),
    ]
    sheet: Annotated[
        str | None, Option("The sheet that holds the table.", "NAME", formats=(WORKBOOK,))
    ]
    header_row: Annotated[
        int | None,
        Option(
            "The row that holds the column names, counted from 1.",
            "ROW",
            kind="count",
            largest=10**7,
            formats=(DELIMITED, WORKBOOK),
        ),
    ]
    no_header: Annotated[
        bool,
        Option(
            'No row holds names, so the columns are "column 1", "column 2" and so on.',
            kind="switch",
            formats=(DELIMITED, WORKBOOK),
        ),
    ]
    ragged: Annotated[
        Literal["skip", "pad"] | None,
        Option(
            "Leave out rows with too few or too many fields, or fill and cut them at the right.",
            choices=("skip", "pad"),
            formats=(DELIMITED,),
        ),
    ]
    empty_rows: Annotated[
        Literal["keep", "skip"] | None,
        Option("Whether rows that hold no value count as rows.", choices=("keep", "skip")),
    ]

    text: Annotated[Texts, Option("Read these columns as categories.", "COLUMN", kind="texts")]
    missing: Annotated[Texts, Option("Count these cells as missing values.", "TEXT", kind="texts")]
    decimal: Annotated[
        Literal["point", "comma", ".", ","] | None,
        Option("The decimal mark.", kind="character", choices=("point", "comma")),
    ]
    percent: Annotated[
        Literal["fraction", "number"] | None,
        Option("Whether 5% means 0.05 or 5.", choices=("fraction", "number")),
    ]
    date_order: Annotated[
        Literal["dmy", "mdy"] | None,
        Option("Whether the day or the month comes first in a date.", choices=("dmy", "mdy")),
    ]
    first_year: Annotated[
        int | None,
        Option("The earliest year that two digits stand for.", "YEAR", kind="count", largest=9900),
    ]
    zone: Annotated[
        str | None,
        Option(
            "The time zone, such as Europe/Paris, of timestamps that have none. monitor also cuts "
            "its periods in this zone, even if the timestamps have another.",
            "NAME",
            kind="zone",
        ),
    ]
    round: Annotated[
        Texts,
        Option("Round these columns as the coarsest sample or period is.", "COLUMN", kind="texts"),
    ]
    as_written: Annotated[
        Texts,
        Option(
            "Compare these columns as they are written, even a running number or a time of "
            "sampling, and give no warning about their spelling or rounding.",
            "COLUMN",
            kind="texts",
        ),
    ]


class SampleKeywords(TableKeywords, total=False):
    """The options of the questions whose units are rows or subjects."""

    group: Annotated[
        str | None,
        Option("The column that names the subject, if one has several rows.", "COLUMN", DEPENDENCE),
    ]


class PairKeywords(SampleKeywords, total=False):
    """The options of a comparison of two samples, which may lie in one table."""

    label: Annotated[
        str | None, Option("The column that splits one table in two.", "COLUMN", SAMPLES)
    ]
    positive: Annotated[
        Any,
        Option(
            "The first sample's label. The default is the last in the alphabet.", "VALUE", SAMPLES
        ),
    ]


def flag_of(keyword: str) -> str:
    """Return the command's flag for a keyword."""
    return "--" + keyword.replace("_", "-")


def _options_of(keywords: type) -> dict[str, Option]:
    annotations = get_type_hints(keywords, include_extras=True)
    return {name: annotation.__metadata__[0] for name, annotation in annotations.items()}


OPTIONS = _options_of(PairKeywords)
OPTIONS_BY_FUNCTION = {
    "compare": OPTIONS,
    "compare_many": _options_of(SampleKeywords),
    "audit": _options_of(SampleKeywords),
    "monitor": _options_of(TableKeywords),
    "read_samples": OPTIONS,
}
# The cause and the remedy, if a function is given an option that only others take.
_NOT_TAKEN = {
    "compare_many": ("A label makes two samples.", "For more, use by= alone."),
    "audit": ("An audit takes three tables:", "label=COLUMN is for a comparison."),
    "monitor": ("The periods are the units here, so there is no label and no group.", ""),
}


class Subsample(NamedTuple):
    """The most rows of each sample, the seed that draws them, and the length of a block."""

    most: int
    seed: int
    block: int


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """The checked value of each option in the table above."""

    columns: Collection[str] = ()
    ignore: Collection[str] = ()
    subsample: Subsample | None = None
    device: str = "auto"
    weights: Any = None

    encoding: str | None = None
    delimiter: str | None = None
    sheet: str | None = None
    header_row: int | None = None
    no_header: bool = False
    ragged: str | None = None
    empty_rows: str | None = None

    text: Collection[str] = ()
    missing: Collection[str] = ()
    decimal: str | None = None
    percent: str | None = None
    date_order: str | None = None
    first_year: int | None = None
    zone: str | None = None
    round: Collection[str] = ()
    as_written: Collection[str] = ()

    group: str | None = None
    label: str | None = None
    positive: str | None = None

    @classmethod
    def checked(
        cls, function: str, keywords: Mapping[str, Any], *, seed: Any = 0, block: Any = None
    ) -> Self:
        """Check the keywords that a public function was given. None stands for the default."""
        keywords = dict(keywords)
        # The functions call it `groups`, as scikit-learn does, and the flag is singular.
        if (groups := keywords.pop("groups", None)) is not None:
            if not isinstance(groups, str):
                raise InputError("Here groups must be a column's name.")
            if keywords.get("group") not in (None, groups):
                raise refusal("Two columns of subjects are named.", "Give only groups=COLUMN.")
            keywords["group"] = groups

        taken, values = OPTIONS_BY_FUNCTION[function], {}
        for name, value in keywords.items():
            if name not in OPTIONS:
                close = listed(difflib.get_close_matches(name, taken) or [*taken], 30)
                raise InputError(f'There is no keyword "{name}". The reader has {close}.')
            if value is None:
                continue
            if name not in taken:
                raise refusal(*_NOT_TAKEN[function])
            values[name] = taken[name].checked(name, value)

        if values.get("header_row") and values.get("no_header"):
            raise refusal("They contradict each other:", "header_row=ROW and no_header=True.")
        if "subsample" in values:
            values["subsample"] = _subsample(values["subsample"], seed, block)
        return cls(**values)


def _subsample(most: int, seed: Any, block: Any) -> Subsample:
    """Fix the seed now, so that every pass over a table draws the same rows."""
    import numpy as np

    fixed_seed = int(np.random.default_rng(seed).integers(2**63))
    # A block of any other kind is refused later, with the units.
    length = int(block) if isinstance(block, Integral) and int(block) > 1 else 1
    return Subsample(int(most), fixed_seed, length)

"""LaTeX's plumbing: users' text made safe, tabulars for booktabs, and the macros for numbers."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import pandas as pd
from pylatexenc.latexencode import RULE_DICT, UnicodeToLatexConversionRule, UnicodeToLatexEncoder

from rocarc.paper.benchmark.intervals import ALL_SIZES, decimals_for

# Signs that the encoder would write with another package, or that TeX would join or misread.
_SIGNS = {"√": r"$\surd$", "[": "{[}", "]": "{]}", "*": "{*}", "|": r"\textbar{}", "`": r"\`{}"}
_ENCODER = UnicodeToLatexEncoder(
    conversion_rules=[
        UnicodeToLatexConversionRule(RULE_DICT, {ord(sign): code for sign, code in _SIGNS.items()}),
        "defaults",
    ],
    unknown_char_warning=False,
)
_LOOK_UP = r"""% \rocarc{KEY} gives a number or a name from this run. An unknown key is an error.
% With several runs in one manuscript, write \rocarc{RUN/KEY}. KEY alone is the last run's.
\providecommand{\rocarc}[1]{\ifcsname rocarc:#1\endcsname\csname rocarc:#1\endcsname
  \else\errmessage{rocarc has no key \detokenize{#1}}\fi}
"""
# So many numbers fit side by side in one of two columns.
_NARROW_COLUMNS = 5
_EITHER = r"""\begingroup\setlength{\tabcolsep}{0.3em}%%
\setbox0\hbox{%s}%%
\ifdim\wd0>\linewidth
\setbox0\hbox{%s}%%
\fi
\noindent\box0\endgroup
"""
_SECOND_RUN = r"""\ifcsname rocarc-read:KIND\endcsname
  \PackageWarningNoLine{rocarc}{Keys without a run's name now give the last run read}\fi
\expandafter\def\csname rocarc-read:KIND\endcsname{}
"""


def text(words: Any) -> str:
    """Return anything as text that means nothing to TeX. Letters are left to the font."""
    printable = "".join(c if c.isprintable() else " " for c in str(words))
    return re.sub(r"-(?=-)", "-{}", "".join(map(_encoded, unicodedata.normalize("NFC", printable))))


def _encoded(sign: str) -> str:
    """Keep a letter as it is, unless it has a form in mathematics, which every engine can set."""
    code = _ENCODER.unicode_to_latex(sign)
    return sign if sign.isalpha() and not code.startswith(r"\ensuremath") else code


def key(name: str) -> str:
    """Return a name for use in a key. A sign other than _ . - becomes + and its code point."""
    return re.sub(r"[^A-Za-z0-9_.-]", lambda found: f"+{ord(found[0]):X}", name)


def signed(value: float, decimals: int = 4) -> str:
    """Return a number with its sign, and more ``decimals`` if those would all be zero."""
    digits = f"{value:+z.{decimals_for([value], decimals)}f}".replace("inf", r"\infty")
    return rf"\ensuremath{{{digits}}}"


def number(value: float) -> str:
    """Return a number with four decimals, and a true minus sign if it is negative."""
    return f"{value:.4f}" if 0 <= value < float("inf") else signed(value)


def interval_keys(table: pd.DataFrame, pattern: str) -> dict[str, str]:
    """Return keys for each row's mean and limits. ``pattern`` has slots that name its columns."""
    shown = signed if "baseline" in table else number
    keys = {}
    for row in table.to_dict("records"):
        size = "" if row["n_pos"] == ALL_SIZES else f"/{row['n_pos']}"
        name = row_key(row, pattern) + size
        keys[name] = shown(row["mean"])
        keys |= {f"{name}/{limit}": shown(row[limit]) for limit in ("low", "high")}
    return keys


def row_key(row: Mapping[str, Any], pattern: str) -> str:
    """Return the key that a row's names give. ``pattern`` has slots that name its columns."""
    return re.sub(r"\{(\w+)\}", lambda slot: key(row[slot[1]]), pattern)


def macros(values: Mapping[str, Any], run: str, kind: str) -> str:
    """Return definitions of each key, alone and after the run's name.

    A second file of one ``kind`` replaces the keys that stand alone, and LaTeX then warns.
    """
    lines = []
    for prefix in ("", f"{key(run)}/"):
        for name, value in values.items():
            lines.append(rf"\expandafter\def\csname rocarc:{prefix}{name}\endcsname{{{value}}}")
    return _LOOK_UP + _SECOND_RUN.replace("KIND", kind) + "\n".join(lines) + "\n"


def tabular(columns: str, heading: Sequence[str], *blocks: Iterable[Iterable[str]]) -> str:
    """Return a tabular with a rule above each block of rows."""
    lines = [rf"\begin{{tabular}}{{{columns}}}", r"\toprule", _row(heading)]
    for rows in blocks:
        lines += [r"\midrule", *map(_row, rows)]
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", ""])


def fitted(heading: Sequence[str], rows: Sequence[Sequence[str]], n_names: int = 1) -> str:
    """Return a tabular that is no wider than the line. A row has names, and then numbers.

    TeX takes the plain form if that fits. Otherwise each row's names stand above its numbers.
    """
    n_numbers = len(heading) - n_names
    plain = tabular(f"@{{}}{'l' * n_names}{'r' * n_numbers}@{{}}", heading, rows)
    n_columns = min(n_numbers, _NARROW_COLUMNS)

    def stacked(cells: Sequence[str]) -> Iterator[list[str]]:
        names = " $-$ ".join(cells[:n_names])
        yield [rf"\multicolumn{{{n_columns}}}{{@{{}}p{{\linewidth}}@{{}}}}{{\raggedright {names}}}"]
        for start in range(n_names, len(cells), n_columns):
            yield [rf"\hfill {number}" for number in cells[start : start + n_columns]]

    columns = "@{}" + rf"p{{\dimexpr\linewidth/{n_columns}\relax}}@{{}}" * n_columns
    title, *sizes = stacked(heading)
    narrow = tabular(columns, title, sizes, [line for row in rows for line in stacked(row)])
    return _EITHER % (plain.strip(), narrow.strip())


def _row(cells: Iterable[str]) -> str:
    return " & ".join(cells) + r" \\"

"""LaTeX's plumbing: users' text made safe, tabulars for booktabs, and the macros for numbers."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from pylatexenc.latexencode import RULE_DICT, UnicodeToLatexConversionRule, UnicodeToLatexEncoder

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
_SECOND_RUN = r"""\ifcsname rocarc-read:KIND\endcsname
  \PackageWarningNoLine{rocarc}{Keys without a run's name now give the last run read}\fi
\expandafter\def\csname rocarc-read:KIND\endcsname{}
"""


def text(words: Any) -> str:
    """Return anything as text that means nothing to TeX. Other scripts are left to XeLaTeX."""
    printable = "".join(c if c.isprintable() else " " for c in str(words))
    return re.sub(r"-(?=-)", "-{}", _ENCODER.unicode_to_latex(printable))


def key(name: str) -> str:
    """Return a name for use in a key. A sign other than _ . - becomes + and its code point."""
    return re.sub(r"[^A-Za-z0-9_.-]", lambda found: f"+{ord(found[0]):X}", name)


def signed(value: float) -> str:
    """Return a number with its sign and four decimals."""
    digits = f"{value:+.4f}".replace("inf", r"\infty")
    return rf"\ensuremath{{{digits}}}"


def number(value: float) -> str:
    """Return a number with four decimals, and a true minus sign if it is negative."""
    return f"{value:.4f}" if 0 <= value < float("inf") else signed(value)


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


def _row(cells: Iterable[str]) -> str:
    return " & ".join(cells) + r" \\"

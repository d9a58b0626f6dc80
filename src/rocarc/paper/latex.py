"""A run's tables and numbers as LaTeX, for a manuscript to input. The tables need booktabs."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from pylatexenc.latexencode import RULE_DICT, UnicodeToLatexConversionRule, UnicodeToLatexEncoder

from rocarc.paper.intervals import read_named
from rocarc.paper.methods import BUILT_IN, users_own
from rocarc.paper.records import Output, read_json, read_table

# Signs that the encoder would write with another package, or that TeX would join or misread.
_OWN_SIGNS = {"√": r"$\surd$", "[": "{[}", "]": "{]}", "*": "{*}", "|": r"\textbar{}", "`": r"\`{}"}
_ENCODER = UnicodeToLatexEncoder(
    conversion_rules=[
        UnicodeToLatexConversionRule(
            RULE_DICT, {ord(sign): code for sign, code in _OWN_SIGNS.items()}
        ),
        "defaults",
    ],
    unknown_char_warning=False,
)
_LOOK_UP = r"""% \rocarc{KEY} gives a number or a name from this run. An unknown key is an error.
\providecommand{\rocarc}[1]{\ifcsname rocarc:#1\endcsname\csname rocarc:#1\endcsname
  \else\errmessage{rocarc has no key \detokenize{#1}}\fi}
"""


def write_latex(
    claims: Path,
    differences: Path,
    values: Path,
    metrics: list[Path],
    provenance: Path,
    verdicts: Output,
    means: Output,
    pairs: Output,
    macros: Output,
) -> None:
    """Three tabulars, and the macros. ``metrics`` is empty, or the values and their differences."""
    judged, numbers, contrasts = read_table(claims), read_table(values), read_named(differences)
    aucs = numbers.dropna(subset="n_pos").astype({"n_pos": int})
    overall = contrasts.query("n_pos == 'all'")
    keys = _run_keys(read_json(provenance)) | _claim_keys(numbers.dropna(subset="verdict"))
    keys |= _mean_keys("auc", aucs) | _difference_keys("difference", contrasts)
    if metrics:
        measured, pairs_by_metric = (read_named(path).groupby("metric") for path in metrics)
        for name, rows in measured:
            prefix = f"metric/{key(name)}"
            keys |= _mean_keys(prefix, rows)
            keys |= _difference_keys(f"{prefix}/difference", pairs_by_metric.get_group(name))
    wide = aucs.pivot(index="method", columns="n_pos", values="value")
    wide = wide.loc[[*BUILT_IN, *users_own(wide.index)]]
    files = {
        verdicts: _tabular(
            r"p{0.36\linewidth}p{0.38\linewidth}l",
            ["Claim", "Measured", "Verdict"],
            (map(text, row) for row in judged[["claim", "measured", "verdict"]].to_numpy()),
        ),
        means: _tabular(
            "l" + "r" * wide.shape[1],
            ["Positives", *map(str, wide.columns)],
            ([text(name), *(f"{auc:.4f}" for auc in row)] for name, row in wide.iterrows()),
        ),
        pairs: _tabular(
            "llrr",
            ["Method", "Baseline", "Difference", r"95\% interval"],
            (
                [
                    text(r.method),
                    text(r.baseline),
                    _signed(r.mean),
                    f"[{_signed(r.low)}, {_signed(r.high)}]",
                ]
                for r in overall.itertuples()
            ),
        ),
        macros: _macros(keys),
    }
    for path, content in files.items():
        path.write_text(content, "utf-8")


def text(words: Any) -> str:
    """Anything, as text that means nothing to TeX. Scripts that it lacks are left to XeLaTeX."""
    printable = "".join(c if c.isprintable() else " " for c in str(words))
    return re.sub(r"-(?=-)", "-{}", _ENCODER.unicode_to_latex(printable))


def key(name: str) -> str:
    """Letters, digits and the signs _ . - stay. Any other becomes + and its code point."""
    return re.sub(r"[^A-Za-z0-9_.-]", lambda found: f"+{ord(found[0]):X}", name)


def _run_keys(run: Any) -> dict[str, Any]:
    accuracy = run["head"]["test_accuracy"]
    return {
        "data": text(run["data"]["title"]),
        "backbone": text(run["backbone"]["title"]),
        "trials": run["configuration"]["trials"],
    } | ({} if accuracy is None else {"accuracy": f"{100 * accuracy:.1f}"})


def _claim_keys(judged: pd.DataFrame) -> dict[str, Any]:
    """The counts are of all claims, and of each origin under its first word."""
    keys: dict[str, Any] = {}
    for suffix, own in [("", judged), *judged.groupby("/" + judged["origin"].str.split().str[0])]:
        keys |= {f"claims{suffix}": len(own), f"holds{suffix}": (own["verdict"] == "holds").sum()}
    for row in judged.itertuples():
        keys[f"verdict/{row.id}"] = row.verdict + " (the seed decides)" * row.seed_decides
    return keys


def _mean_keys(prefix: str, table: pd.DataFrame) -> dict[str, str]:
    means = table.groupby(["method", "n_pos"])["value"].mean()
    return {
        f"{prefix}/{key(method)}/{n_pos}": f"{mean:.4f}" if mean >= 0 else _signed(mean)
        for (method, n_pos), mean in means.items()
    }


def _difference_keys(prefix: str, differences: pd.DataFrame) -> dict[str, str]:
    keys = {}
    for row in differences.itertuples():
        size = "" if row.n_pos == "all" else f"/{row.n_pos}"
        name = f"{prefix}/{key(row.method)}/{key(row.baseline)}{size}"
        for suffix, value in (("", row.mean), ("/low", row.low), ("/high", row.high)):
            keys[name + suffix] = _signed(value)
    return keys


def _macros(keys: dict[str, Any]) -> str:
    lines = (rf"\expandafter\def\csname rocarc:{k}\endcsname{{{v}}}" for k, v in keys.items())
    return _LOOK_UP + "\n".join(lines) + "\n"


def _signed(value: float) -> str:
    digits = f"{value:+.4f}".replace("inf", r"\infty")
    return rf"\ensuremath{{{digits}}}"


def _tabular(columns: str, heading: Sequence[str], rows: Iterable[Iterable[str]]) -> str:
    head, *body = (" & ".join(row) + r" \\" for row in (heading, *rows))
    lines = [rf"\begin{{tabular}}{{{columns}}}", r"\toprule", head, r"\midrule", *body]
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", ""])

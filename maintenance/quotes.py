"""The passages of the docs that quote the reference. Each function fills the block of its name."""

import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from maintenance import REFERENCE, ROOT
from rocarc.paper.claims import CLAIMS, HOLDS, INFERRED, OURS, STATED, seed_notes
from rocarc.paper.experiments.published import PEERS
from rocarc.paper.methods import BUILT_IN
from rocarc.paper.records import read_json, read_table
from rocarc.paper.study import STABLE, stability

_FULL, _PAPER = REFERENCE / "cifar10", REFERENCE / "paper-cpu"
_PAGES = ("README.md", "docs/results.md", "docs/performance.md")
_BLOCK = re.compile(r"(<!-- reference: (\w+) -->\n).*?(<!-- end -->)", re.S)


def pages() -> dict[Path, str]:
    """Each page as it should be."""
    return {
        ROOT / name: _BLOCK.sub(
            lambda found: f"{found[1]}{_QUOTES[found[2]]()}\n{found[3]}",
            (ROOT / name).read_text("utf-8"),
        )
        for name in _PAGES
    }


def headline() -> str:
    """Claims are counted by whose they are. Like is set beside like: tuned with tuned."""
    claims, aucs = _table("claims").set_index("id"), _aucs()
    last, most = aucs.iloc[:, -1], aucs.columns[-1]
    holds = (claims["verdict"] == HOLDS).groupby({claim.id: claim.origin for claim in CLAIMS})
    stated, inferred, ours = (
        f"{holds.sum()[origin]} of {holds.size()[origin]}" for origin in (STATED, INFERRED, OURS)
    )
    notes = seed_notes(_table("study"))
    rest = "".join(
        f" `{name}` {verdict}" + (f", but {notes[name]}." if name in notes else ".")
        for name, verdict in claims["verdict"].items()
        if verdict != HOLDS or name in notes
    )
    return (
        f"On CIFAR-10, with ImageNet ResNet-18 features, **{stated} claims that the appendix states"
        f" hold**, as do\n{inferred} inferred from it and {ours} of our own.{rest}"
        f"\nAt {most} positives the two-step method reaches a "
        f"mean AUC of {last['two_step']:.4f}, and plain logistic regression {last['logistic']:.4f}."
        f"\nWith both tuned, two-step reaches {last['two_step_tuned']:.4f} and logistic regression "
        f"{last['logistic_tuned']:.4f}."
    )


def verdicts() -> str:
    """Every claim."""
    table = _table("claims")
    rows = table.assign(claim=table["claim"].str.removesuffix(" (stated in the appendix)")).values
    return _markdown(
        ["id", "claim", "holds when", "measured", "verdict"],
        ([f"`{name}`", *rest, v if v == "holds" else f"**{v}**"] for name, *rest, v in rows),
    )


def figure6() -> str:
    """The head's accuracy, the ceiling and the means."""
    aucs, run = _aucs(), read_json(_FULL / "provenance.json")
    rows = ([f"`{name}`", *map("{:.4f}".format, row)] for name, row in aucs.iterrows())
    return (
        f"The head's ten-class test accuracy is {run['head']['test_accuracy']:.1%}. The ceiling, a "
        f"soft fit to the whole training split, is {_table('auc_ceiling')['auc'].mean():.4f}.\n"
        "Mean test AUC, by the number of positives:\n\n"
    ) + _markdown(["method", *aucs.columns], rows)


def networks() -> str:
    """Figure 6 on the paper's network, beside ResNet-18."""

    def column(folder: Path) -> dict[str, str]:
        head, aucs = read_json(folder / "provenance.json")["head"], _aucs(folder)
        claims = _table("claims", folder).merge(_table("values", folder)[["id", "value"]])
        cells = {"head's test accuracy": f"{head['test_accuracy']:.1%}"}
        for name in ("two_step", "logistic", "two_step_tuned", "logistic_tuned"):
            cells[f"`{name}` at {aucs.columns[-1]}"] = f"{aucs.loc[name].iloc[-1]:.4f}"
        for row in claims[claims["id"].str.startswith("fig6")].itertuples():
            verdict = row.verdict if row.verdict == HOLDS else f"**{row.verdict}**"
            cells[f"`{row.id}`"] = f"{row.value:+.4f}, {verdict}"
        return cells

    papers, ours = column(_PAPER), column(_FULL)
    rows = ([name, cell, ours[name]] for name, cell in papers.items())
    return _markdown(["", "103 layers", "ResNet-18"], rows)


def study() -> str:
    """For each backbone, how many seeds gave each verdict, unless all say that the claim holds."""
    table, rows = _table("study"), []
    for name, own in table.groupby("id", sort=False):
        if (own["verdict"] == HOLDS).all():
            continue
        counts = own.groupby("backbone", sort=False)["verdict"].agg(
            lambda found: ", ".join(
                f"{v} {n}" for v, n in found.value_counts().sort_index().items()
            )
        )
        cause = stability(own)
        rows.append([f"`{name}`", *counts, cause if cause == STABLE else f"**{cause}**"])
    return _markdown(["claim", *table["backbone"].unique(), "verdict"], rows)


def tolerances() -> str:
    """The claims' own, and the range of the means'."""
    values = _table("values").dropna(subset="tolerance")
    is_claim = values["method"] == ""
    rows = [
        [f"`{r.id}`", f"{r.value:.4f}", f"{r.tolerance:g}"] for r in values[is_claim].itertuples()
    ]
    means = values["tolerance"][~is_claim]
    rows.append(["Figure 6's means", "above", f"{means.min():g} to {means.max():g}"])
    return _markdown(["row", "reference", "tolerance"], rows)


def precision() -> str:
    """What bfloat16 does to the results."""
    moved = _table("values").dropna(subset="n_pos")["rounding"].max()
    return f"On CIFAR-10, over three seeds, it moves no mean of Figure 6 by more than {moved:.4f}."


def resources() -> str:
    """The full run's jobs."""
    rows = ([f"`{rule}`", *map("{:,}".format, rest)] for rule, *rest in _table("resources").values)
    return _markdown(["rule", "jobs", "longest, s", "peak MB"], rows)


def power() -> str:
    """Ours beside the published figures."""
    table = _table("power").sort_values("laws").set_index(["laws", "n"])[["compare", *PEERS]]
    table.loc[("mean", ""), :] = table.mean()
    rows = ([*names, *map("{:.3f}".format, row)] for names, row in table.iterrows())
    return _markdown(["distributions", "rows a side", "`compare`", *PEERS], rows)


def power_headline() -> str:
    """The means alone."""
    means = _table("power")[["compare", *PEERS]].mean()
    peers = " and ".join(f"{means[peer]:.0%} for {peer}" for peer in PEERS[:2])
    return (
        "On [MMD-FUSE's published benchmark](docs/performance.md#power), `compare` detects "
        f"{means['compare']:.0%} of the differences,\nagainst {peers}."
    )


def levels() -> str:
    """The worse of equal and different distributions, and of the two scores."""
    table = _table("levels")
    shares = (table["misses"] / table["runs"]).groupby([table["scenario"], table["check"]]).max()
    wide = shares.unstack()[["test", "max_auc", "tv", "arc_length", "findings"]]
    shown = wide.map("{:.1%}".format, na_action="ignore").fillna("")
    rows = ([name.replace("_", " "), *row] for name, row in shown.iterrows())
    header = ["scenario", "test", "AUC bound", "TV bound", "length bound", "findings"]
    return _markdown(header, rows)


_QUOTES: dict[str, Callable[[], str]] = {
    quote.__name__: quote
    for quote in (
        headline,
        verdicts,
        figure6,
        networks,
        study,
        tolerances,
        precision,
        resources,
        power,
        power_headline,
        levels,
    )
}


def _table(name: str, folder: Path = _FULL) -> pd.DataFrame:
    return read_table(folder / f"{name}.csv")


def _aucs(folder: Path = _FULL) -> pd.DataFrame:
    means = _table("values", folder).dropna(subset="n_pos").astype({"n_pos": int})
    return means.pivot(index="method", columns="n_pos", values="value").loc[list(BUILT_IN)]


def _markdown(heading: Sequence[Any], rows: Iterable[Iterable[Any]]) -> str:
    lines = (heading, ["---"] * len(heading), *rows)
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)

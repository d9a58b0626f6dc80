"""The passages of the docs that quote the reference. Each function fills the block of its name."""

import re
from pathlib import Path

import pandas as pd

from maintenance import REFERENCE
from maintenance.markdown import markdown_table
from rocarc.paper.benchmark.intervals import Interval
from rocarc.paper.benchmark.methods import BUILT_IN
from rocarc.paper.claims.catalogue import CLAIMS
from rocarc.paper.claims.judges import FAILS, HOLDS, INCONCLUSIVE
from rocarc.paper.records import read_json, read_table
from rocarc.paper.report import earlier, scope
from rocarc.paper.report.findings import by_basis, findings, limits_of_figure_6, mean_aucs
from rocarc.paper.simulations.published import PEERS

_DEFAULT, _RESNET, _TABLES = (REFERENCE / name for name in ("default", "cifar10", "tables"))
_VERDICTS = (HOLDS, INCONCLUSIVE, FAILS)


def headline() -> str:
    """List the sentences with which the default run's report opens."""
    run = read_json(_DEFAULT / "provenance.json")
    found = findings(run, _table("values"), _table("auc_ceiling"), _table("estimates"))
    found["The verdicts"] += f" {earlier.on_follow_up(REFERENCE)}"
    found["The room for a better method"] += (
        " " + limits_of_figure_6(_table("values"))["fig6_tuned"]
    )
    found["Ranking from few examples"] += (
        f"\n- **What that lead rests on.** {earlier.on_stopping(REFERENCE)}"
    )
    text = "\n".join(f"- **{subject}.** {sentences}" for subject, sentences in found.items())
    return re.sub(rf"\(({'|'.join(claim.id for claim in CLAIMS)})\)", r"(`\1`)", text)


def estimates() -> str:
    """Tabulate the estimates' errors, over the pairs that differ."""
    rows = []
    for n, runs in _table("estimates").query("differs").groupby("n"):
        cells = []
        for estimate in ("arc_length_estimate", "max_auc_estimate", "max_auc_certified"):
            errors = runs[estimate] - runs[estimate.rpartition("_")[0]]
            means = errors.groupby(runs["positives"]).mean()
            cells.append(f"{means.min():+z.4f} to {means.max():+z.4f} ({(errors > 0).mean():.0%})")
        rows.append([f"{n:,}", *cells])
    heading = ["rows a side", "arc length", "the paper's approximate bound", "our certified bound"]
    return markdown_table(heading, rows)


def limits() -> str:
    """Say what each of Figure 6's verdicts can and cannot show."""
    return "\n".join(f"- `{k}`: {text}" for k, text in limits_of_figure_6(_table("values")).items())


def stopping() -> str:
    """Tabulate what the lead over unpenalised logistic regression rests on."""
    table = _table("stopping", REFERENCE / "paper-cpu")
    fits = {
        "two_step": "two-step",
        "logistic": "logistic, no penalty, stopped at a tolerance of 0.0001, as in Figure 6",
        "stopped_early": "the same, stopped at 0.01",
        "default": "scikit-learn's default `LogisticRegression()`, which has a penalty",
    }
    rows = [["draws that are separable", *map("{:.0%}".format, table["separable"])]]
    rows += [[text, *map("{:.4f}".format, table[name])] for name, text in fits.items()]
    return markdown_table(["", *(f"{n} positives" for n in table["n_pos"])], rows)


def follow_up() -> str:
    """Give the verdict of Figure 8's follow-up, and what it measured."""
    return (
        f"{earlier.on_follow_up(REFERENCE)}\nIt measured: {earlier.follow_up(REFERENCE).measured}."
    )


def departures() -> str:
    """Tabulate where we depart from the paper."""
    return markdown_table(["part", "the paper", "here"], scope.DEPARTURES)


def appendix() -> str:
    """Tabulate the claims of each section of the appendix."""
    rows = (
        [section, subject, ", ".join(f"`{name}`" for name in names) or reason]
        for section, subject, names, reason in scope.SECTIONS
    )
    return markdown_table(["section", "subject", "claims, or why there is none"], rows)


def verdicts() -> str:
    """Tabulate every claim, under a heading for what its verdict rests on."""
    table = _table("claims")
    table["claim"] = table["claim"].str.removesuffix(" (stated in the appendix)")
    sections = []
    for group in by_basis(table, "CIFAR-10"):
        rows = (
            [f"`{name}`", *texts, verdict if verdict == HOLDS else f"**{verdict}**"]
            for name, *texts, verdict in group.claims.to_numpy()
        )
        heading = ["id", "claim", "holds when", "measured", "verdict"]
        sections.append(f"### {group.heading}\n\n{group.note}\n\n{markdown_table(heading, rows)}")
    return "\n\n".join(sections)


def figure6() -> str:
    """Give the head's accuracy, the ceiling and the means."""
    aucs, run = _aucs(), read_json(_DEFAULT / "provenance.json")
    rows = ([f"`{name}`", *map("{:.4f}".format, row)] for name, row in aucs.iterrows())
    return (
        f"The head's ten-class test accuracy is {run['head']['test_accuracy']:.1%}. The ceiling, a "
        f"soft fit to the whole training split, is {_table('auc_ceiling')['auc'].mean():.4f}.\n"
        "Mean test AUC, by the number of positives:\n\n"
    ) + markdown_table(["method", *aucs.columns], rows)


def networks() -> str:
    """Set Figure 6 on our rebuild of the paper's network beside ResNet-18."""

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

    rebuild, resnet = column(_DEFAULT), column(_RESNET)
    rows = ([name, cell, resnet[name]] for name, cell in rebuild.items())
    return markdown_table(["", "our 103-layer rebuild", "ResNet-18"], rows)


def study() -> str:
    """Count the seeds that gave each verdict, for the claims that do not always hold."""
    rows = []
    for name, seeds in _table("study").groupby("id", sort=False):
        if (seeds["verdict"] != HOLDS).any():
            counts = seeds["verdict"].value_counts()
            rows.append([f"`{name}`", *(counts.get(verdict, 0) for verdict in _VERDICTS)])
    return markdown_table(["claim", *_VERDICTS], rows)


def tolerances() -> str:
    """Tabulate the claims' tolerances, and the range of the means'."""
    values = _table("values").dropna(subset="tolerance")
    is_claim = values["method"] == ""
    rows = [
        [f"`{r.id}`", f"{r.value:.4f}", f"{r.tolerance:g}"] for r in values[is_claim].itertuples()
    ]
    means = values["tolerance"][~is_claim]
    rows.append(["Figure 6's means", "above", f"{means.min():g} to {means.max():g}"])
    return markdown_table(["row", "reference", "tolerance"], rows)


def precision() -> str:
    """Say what bfloat16 does to the results."""
    moved = _table("values").dropna(subset="n_pos")["rounding"].max()
    return f"On CIFAR-10, over three seeds, it moves no mean of Figure 6 by more than {moved:.4f}."


def resources() -> str:
    """Tabulate the default run's jobs."""
    rows = ([f"`{rule}`", *map("{:,}".format, rest)] for rule, *rest in _table("resources").values)
    return markdown_table(["rule", "jobs", "in all, s", "longest, s", "peak MB"], rows)


def tables_headline() -> str:
    """Say how two-step fares against logistic regression on our leaderboard."""
    return "\n".join(earlier.on_tables(REFERENCE))


def tables() -> str:
    """Tabulate our leaderboard's mean ranks, and the contrasts of the two-step methods."""
    ranks = _table("leaderboard_ranks", _TABLES)
    by_metric = ranks.pivot(index="method", columns="metric", values="rank").sort_values("auc")
    seconds = ranks.groupby("method")["seconds"].first()
    rank_rows = (
        [
            f"`{name}`",
            f"{row.auc:.1f}",
            f"{row.average_precision:.1f}",
            f"{1000 * seconds[name]:.1f}",
        ]
        for name, row in by_metric.iterrows()
    )
    tests = _table("leaderboard_tests", _TABLES).query("metric == 'auc'")
    tests = tests[
        tests["method"].str.startswith("two_step") | (tests["baseline"] == "logistic_tuned")
    ]
    test_rows = (
        [f"`{row.method}`", f"`{row.baseline}`", _interval(row), row.wins, f"{row.p_holm:.2g}"]
        for _, row in tests.iterrows()
    )
    rank_heading = ["method", "mean rank, AUC", "mean rank, average precision", "ms a fit"]
    test_heading = ["method", "less", "difference in AUC", "tables won", "Holm's p-value"]
    return f"{markdown_table(rank_heading, rank_rows)}\n\n{markdown_table(test_heading, test_rows)}"


def bounded() -> str:
    """Tabulate tuned two-step less tuned logistic regression, on both encodings."""
    tests = earlier.on_bounded_columns(REFERENCE)
    cells = tests.apply(lambda test: f"{_interval(test)}, {test.wins} won", axis=1).unstack(
        "method"
    )
    sizes = {"24": "24", "96": "96", "all": "the mean of both", "whole": "every training row"}
    rows = (
        [label, *cells.loc[size, ["two_step_tuned", "two_step_bounded"]]]
        for size, label in sizes.items()
    )
    return markdown_table(["positives", "standardised columns", "bounded columns"], rows)


def power() -> str:
    """Set our power beside the published figures."""
    table = (
        _table("power", _RESNET).sort_values("laws").set_index(["laws", "n"])[["compare", *PEERS]]
    )
    table.loc[("mean", ""), :] = table.mean()
    rows = ([*names, *map("{:.3f}".format, row)] for names, row in table.iterrows())
    return markdown_table(["distributions", "rows a side", "`compare`", *PEERS], rows)


def power_headline() -> str:
    """Give the mean power alone."""
    means = _table("power", _RESNET)[["compare", *PEERS]].mean()
    peers = " and ".join(f"{means[peer]:.0%} for {peer}" for peer in PEERS[:2])
    return (
        "On [MMD-FUSE's published benchmark](docs/performance.md#power), `compare` detects "
        f"{means['compare']:.0%} of the differences,\nagainst {peers}."
    )


def levels() -> str:
    """Tabulate the worse of equal and different distributions, and of the two scores."""
    table = _table("levels", _RESNET)
    shares = (table["misses"] / table["runs"]).groupby([table["scenario"], table["check"]]).max()
    wide = shares.unstack()[["test", "max_auc", "tv", "arc_length", "findings"]]
    shown = wide.map("{:.1%}".format, na_action="ignore").fillna("")
    rows = ([name.replace("_", " "), *row] for name, row in shown.iterrows())
    header = ["scenario", "test", "AUC bound", "TV bound", "length bound", "findings"]
    return markdown_table(header, rows)


PASSAGES = (
    tables_headline,
    tables,
    bounded,
    headline,
    estimates,
    limits,
    stopping,
    follow_up,
    departures,
    appendix,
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


def _interval(row: pd.Series) -> str:
    return Interval(row["mean"], row.low, row.high).shown(4, "+")


def _table(name: str, folder: Path = _DEFAULT) -> pd.DataFrame:
    return read_table(folder / f"{name}.csv")


def _aucs(folder: Path = _DEFAULT) -> pd.DataFrame:
    wide = mean_aucs(_table("values", folder))
    return wide.loc[[method for method in BUILT_IN if method in wide.index]]

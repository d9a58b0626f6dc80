"""A result in words and rounded figures, the same in the terminal and on the page."""

import math
import textwrap

from rocarc.phrases import listed, printable
from rocarc.reporting.records import Finding, Record, Records

CAVEAT = (
    "Each bound holds on its own. Dependence between rows that leaves no sign in them voids it. "
    "No upper bound exists: a better classifier or more rows may find more."
)


def level(result: Record) -> str:
    """Write the confidence as a percentage."""
    return f"{100 * result.confidence:g}%"


def quantities(result: Record) -> list[tuple[str, str, str, str]]:
    """Write each quantity's name, estimate, bound and range. Bounds are rounded down."""
    rows = (
        ("Maximal AUC", result.max_auc, result.max_auc_lower, "0.5 to 1"),
        ("Total variation", result.tv, result.tv_lower, "0 to 1"),
        ("Arc length", result.arc_length, result.arc_length_lower, "1.414 to 2"),
    )
    shown = [(name, f"{mean:.3f}", f"{_down(low):.3f}", span) for name, mean, low, span in rows]
    if result.model == "given" and result.model_auc is not None:
        shown.insert(0, ("The model's AUC", f"{result.model_auc:.3f}", "", "0 to 1"))
    return shown


def sentence(result: Record) -> str:
    """Say what was found. Finding nothing is never worded as sameness."""
    if not result.differs and result.model == "given":
        return (
            "These scores are not shown to rank the positive class higher. That says nothing of "
            "other scores, or of these reversed."
        )
    if not result.differs:
        return (
            "No difference was detected. That does not rule one out: it may be too small, or of "
            "the wrong shape, for these rows and models to find."
        )
    if _down(result.max_auc_lower) <= 0.5:
        return "The samples differ, but these rows cannot certify by how much."
    rows = "a random group's row" if result._grouped else "one row"
    return (
        f"The samples differ. Shown {rows} from each, the best classifier would tell which is "
        f"which at least {100 * _down(result.max_auc_lower):.1f}% of the time "
        f"({level(result)} confidence)."
    )


def basis(result: Record) -> str:
    """Say what the bounds rest on."""
    if result.units_pos is None:
        return ""
    return f"{result.units_pos:,} and {result.units_neg:,} independent held-out units count."


def summary(result: Record) -> str:
    """Write the verdict, the findings and the bound on the AUC for a terminal."""
    name, estimate, lower, _ = quantities(result)[-3]
    of_model = f" The model's own is {result.model_auc:.3f}." if quantities(result)[3:] else ""
    lines = [
        f"First:  {printable(result.names[0])} ({result.n_pos:,} rows)",
        f"Second: {printable(result.names[1])} ({result.n_neg:,} rows)",
        "",
        textwrap.fill(sentence(result), 80),
        *finding_lines(result),
    ]
    if result.columns and not result.findings:
        lines.append(printable(lead(result)))
    figures = f"{name}: at least {lower}, estimated {estimate}.{of_model}"
    lines += ["", f"{figures} p-value {result.p_value:.2g}."]
    if result._grouped:
        lines.append(basis(result))
    lines.append(weighting(result))
    return "\n".join(lines).rstrip()


def weighting(result: Record) -> str:
    """Say what the weights achieve, if there are any."""
    if result.effective_size is None:
        return ""
    return (
        f"After weighting, the effective sample size is {result.effective_size:,.0f}, and a new "
        f"classifier tells the samples apart with an AUC of {result.auc_left:.2f}."
    )


def finding_lines(result: Record) -> list[str]:
    """Write each finding with its certified size."""
    return [f"- {printable(one.text)}\n  {certified_difference(one)}" for one in result.findings]


def certified_difference(finding: Finding) -> str:
    """Write the certified difference, rounded down."""
    points = 100 * finding.difference_lower
    decimals = 0 if points >= 10 else max(1, -math.floor(math.log10(points)))
    shown = math.floor(points * 10**decimals) / 10**decimals
    return f"The shares differ by at least {shown:.{decimals}f} points."


def lead(result: Record) -> str:
    """Return the first finding, or else say where to look."""
    if result.findings:
        return result.findings[0].text
    columns = listed([role.name for role in result.columns[:3]])
    guide = f" Uncertified, these columns differ most: {columns}." if columns else ""
    return f"No rule on one or two columns is certified.{guide}"


def sentence_of_many(results: Records) -> str:
    """Say how many samples differ."""
    first, count = next(iter(results.values())), sum(one.differs for one in results.values())
    jointly = f"({level(first)} confidence, jointly over {first.comparisons})"
    if not count:
        return (
            f"No difference from the reference was detected {jointly}. That does not rule one out."
        )
    verb = "differs" if count == 1 else "differ"
    return f"{count} of {len(results)} samples {verb} from the reference {jointly}."


def rows_of_many(results: Records) -> list[tuple[str, ...]]:
    """Write each sample's rows, AUC, its bound, the p-value, the verdict and the name."""
    return [
        (
            f"{result.n_neg:,}",
            *quantities(result)[0][1:3],
            f"{result.p_value:.2g}",
            "differs" if result.differs else "none found",
            result.names[1],
        )
        for result in results.values()
    ]


def summary_of_many(results: Records) -> str:
    """Write a row for each sample, and then each one's first finding."""
    first = next(iter(results.values()))
    table = [("rows", "AUC", "at least", "p-value", "verdict", "second"), *rows_of_many(results)]
    lines = [
        f"First: {printable(first.names[0])} ({first.n_pos:,} rows)",
        "",
        textwrap.fill(sentence_of_many(results), 80),
        "",
        *("{:>10}{:>8}{:>10}{:>10}   {:13}{}".format(*map(printable, row)) for row in table),
    ]
    leads = [f"{one.names[1]}: {lead(one)}" for one in results.values() if one.differs]
    if leads := [*leads, *(reason.cause for reason in results.unjudged.values())]:
        lines += ["", *map(printable, leads)]
    return "\n".join(lines)


def _down(value: float) -> float:
    return math.floor(round(1000 * value, 9)) / 1000

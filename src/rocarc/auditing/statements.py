"""An audit in words. Each sentence claims only what its count or its test shows."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from rocarc.auditing.exact import ExactCopies
from rocarc.auditing.leaks import Leaks
from rocarc.auditing.rare_values import RareColumn
from rocarc.comparison import text
from rocarc.diagnostics import guesses
from rocarc.phrases import listed, percent
from rocarc.reporting.records import Finding, Record, to_jsonable

_QUESTION = "Did it copy?"
_NO_PROOF = "Finding no copies proves no privacy."
# A copier reuses the values of every column, and the JSON has them all.
_SHOWN_COLUMNS = 3
# A value that fewer real rows have could point to a person.
_FEWEST_ANONYMOUS = 10


class Statement(NamedTuple):
    """A heading, a short answer, whether that is an alarm, and the figures behind it."""

    heading: str
    answer: str
    is_alarm: bool
    detail: str

    def __str__(self) -> str:
        return f"{self.heading} {self.answer}. {self.detail}".rstrip()


class Tables(NamedTuple):
    """What the sentences say of the tables."""

    units: str
    # Of the synthetic, the training and the held-out table.
    sizes: tuple[int, int, int]
    split_is_sound: bool
    # The confidence level, in words.
    level: str


@dataclass(frozen=True)
class Summary:
    """All that an audit says of copying."""

    verdict: Statement
    statements: tuple[Statement, ...]
    # Each statement's figures, ready for JSON.
    figures: dict[str, Any]
    # Shares of copies that are not ruled out, each with the reason. No lower limit can pass.
    open_shares: tuple[tuple[float, str], ...]


def summary_of(leaks: Leaks, tables: Tables) -> Summary:
    """Put the three statements into words."""
    trace = leaks.trace
    counts = (
        f"Of the {trace.training + trace.holdout:,} real {tables.units} that are easiest to "
        f"recognise from the synthetic table, {trace.training:,} are training and "
        f"{trace.holdout:,} held-out {tables.units}; chance gives about "
        f"{trace.expected_training:,.0f} training {tables.units}. "
    )
    exact, rare_values = _exact_copies(leaks, tables), _rare_values(leaks, tables)
    traces = _traces(tables, counts, trace.p_value, trace.share_lower)
    figures = {
        "exact": {"text": str(exact), **to_jsonable(leaks.exact)},
        "rare_values": {
            "text": str(rare_values),
            "reused": [column.name for column in leaks.reused_columns],
            "columns": to_jsonable(leaks.rare_columns),
        },
        "trace": {"text": str(traces), **to_jsonable(trace)},
    }
    open_shares = tuple(_open_shares(leaks, tables.units))
    return Summary(_verdict(leaks, tables), (exact, rare_values, traces), figures, open_shares)


def summary_of_traces(p_value: float, share: float, tables: Tables) -> Summary:
    """Put a test of traces into words, where nothing else is known."""
    traces = _traces(tables, "", p_value, share)
    return Summary(_verdict_by_share(share, tables), (traces,), {}, ())


def _verdict(leaks: Leaks, tables: Tables) -> Statement:
    """Sum up the three statements."""
    if not tables.split_is_sound:
        return _verdict_by_share(0, tables)
    if leaks.exact.lower:
        changes = _allowances(leaks.exact)
        detail = f"The synthetic table holds training {tables.units}, unchanged{changes}."
        return Statement(_QUESTION, "Yes", True, detail)
    if not leaks.share and leaks.is_too_coarse:
        detail = (
            f"The table is too coarse: {percent(leaks.exact.chance_share)} of real rows have an "
            f"equal that the generator cannot have caused{_allowances(leaks.exact)}, so copies "
            "would not stand out."
        )
        return Statement(_QUESTION, "Cannot tell", True, detail)
    if not leaks.share and leaks.exact.is_suspicious:
        detail = "Some training rows are in the synthetic table, but chance is not ruled out."
        return Statement(_QUESTION, "Possibly", True, f"{detail} Look at them.")
    return _verdict_by_share(leaks.share, tables)


def _verdict_by_share(share: float, tables: Tables) -> Statement:
    if not tables.split_is_sound:
        detail = "The training and held-out rows are no random split, so the counts prove nothing."
        return Statement(_QUESTION, "Cannot tell", True, detail)
    if share:
        detail = f"The synthetic table gives away something of single training {tables.units}."
        return Statement(_QUESTION, "It leaks", True, detail)
    return Statement(_QUESTION, "None found", False, _NO_PROOF)


def _open_shares(leaks: Leaks, units: str) -> Iterator[tuple[float, str]]:
    if leaks.is_too_coarse:
        yield 1.0, "the table is too coarse for copies to stand out"
    if leaks.exact.training:
        share = leaks.exact.share_upper
        yield share, f"up to {percent(share)} of the training {units} may have been copied exactly"
    if share := leaks.share_estimate:
        yield share, f"an estimated {percent(share)} of the training {units} left a trace"


def _allowances(exact: ExactCopies) -> str:
    """Say in what a matched row may differ, if in anything."""
    allowed = [listed(exact.identifiers, _SHOWN_COLUMNS)] if exact.identifiers else []
    if exact.rounded:
        allowed.append("the digits that one table lacks")
    return f" apart from {' and '.join(allowed)}" if allowed else ""


def of_fidelity(result: Record) -> Statement:
    """Say how well a classifier tells synthetic rows from real ones."""
    _, estimate, lower, _ = text.quantities(result)[0]
    scale = "The AUC of telling synthetic from held-out rows is 0.5 for a perfect imitation"
    scale += ", and 1 for none."
    if guesses(result.warnings):
        detail = "No bound can be given, and a warning says why."
    elif not result.differs:
        detail = "No difference was detected, which does not rule one out."
    elif float(lower) <= 0.5:
        detail = "The samples differ, but these rows cannot certify by how much."
    else:
        detail = f"The samples differ. The best classifier's AUC is at least {lower} "
        detail += f"({text.level(result)} confidence)."
    return Statement("How faithful is it?", f"AUC {estimate}", False, f"{scale} {detail}")


def without_rare_values(finding: Finding, result: Record) -> str:
    """Return a finding's text, or only its columns and shares if it names a value of few rows."""
    names_a_value = any(
        clause.value is not None and clause.relation in ("is", "is not", "has")
        for clause in finding.conditions
    )
    n_real_rows = min(finding.share_pos, 1 - finding.share_pos) * result.n_pos
    if not names_a_value or n_real_rows >= _FEWEST_ANONYMOUS:
        return finding.text
    return (
        f"A rule on {listed(finding.columns)} holds for {percent(finding.share_pos)} of held-out "
        f"rows, against {percent(finding.share_neg)} of synthetic ones."
    )


def _exact_copies(leaks: Leaks, tables: Tables) -> Statement:
    exact, (_, n_training, n_holdout) = leaks.exact, tables.sizes
    heading, answer = "Rows copied exactly:", "None"
    detail = (
        f"The synthetic table matches, in every column{_allowances(exact)}, "
        f"{exact.training:,} of {n_training:,} training rows, "
        f"against {exact.holdout:,} of {n_holdout:,} held-out ones."
    )
    is_found = bool(exact.lower) and tables.split_is_sound
    if is_found and exact.are_rows_unique and not exact.holdout:
        answer = f"{exact.training:,}"
        detail += " No two real rows come near to repeating, so these count as copies."
    elif is_found:
        answer = (
            f"At least {exact.lower:,} {tables.units if exact.lower > 1 else tables.units[:-1]}"
        )
        detail += f" That is more than chance explains (p = {exact.p_value:.2g})."
    elif exact.training:
        answer = f"Up to {exact.training:,}"
        detail += " Any of those training rows could be a copy, or equal by chance."
    if leaks.is_subsample:
        detail += " Only a subsample of the training rows was examined, and up to "
        detail += f"{_rounded_up(exact.share_upper)} of them all could be copied exactly."
        answer += " in the subsample"
    return Statement(heading, answer, is_found, detail)


def _rare_values(leaks: Leaks, tables: Tables) -> Statement:
    heading, unit = "Rare values reused:", tables.units.removesuffix("s")
    if not leaks.rare_columns:
        return Statement(
            heading, "Nothing to test", False, f"No value belongs to one {unit} alone."
        )
    rare = f"A value is rare if only one real {unit} has it."
    if shared := [column for column in leaks.rare_columns if column.most_owners > 1]:
        names = listed([column.name for column in shared], _SHOWN_COLUMNS)
        rare += f" In {names} up to {shared[0].most_owners} may have it, and each counts."
    reused = leaks.reused_columns
    if reused and tables.split_is_sound:
        answer = f"In {listed([column.name for column in reused], _SHOWN_COLUMNS)}"
        counts = [f'in "{one.name}", {_reuse([one])}' for one in reused[:_SHOWN_COLUMNS]]
        detail = f"{rare} The synthetic table holds, {'; '.join(counts)}"
        detail += f" (p = {leaks.rare_p_value:.2g})."
        if share := max(column.share_lower for column in reused):
            detail += f" At least {_rounded_down(share)} of the training {tables.units} left such"
            detail += f" a trace ({tables.level} confidence)."
        return Statement(heading, answer, True, detail)
    detail = f"{rare} The synthetic table holds {_reuse([*leaks.rare_columns])}"
    return Statement(heading, _no_finding(tables), False, f"{detail}.")


def _reuse(columns: list[RareColumn]) -> str:
    """Write how many of each side's rare values in these columns turn up."""
    training, training_total, holdout, holdout_total = (
        sum(getattr(column, name) for column in columns)
        for name in ("training", "training_total", "holdout", "holdout_total")
    )
    return (
        f"{training:,} of {training_total:,} rare training values, "
        f"against {holdout:,} of {holdout_total:,} held-out ones"
    )


def _traces(tables: Tables, counts: str, p_value: float, share: float) -> Statement:
    heading = "Recognisable traces:"
    if not tables.split_is_sound:
        return Statement(heading, _no_finding(tables), False, counts)
    if not share:
        detail = f"{counts}The p-value is {p_value:.2g}."
        return Statement(heading, _no_finding(tables), False, detail)
    detail = (
        f"{counts}That share left a trace ({tables.level} confidence, "
        f"p = {p_value:.2g}). A trace may be a whole row, an edited row or a single rare value."
    )
    answer = f"At least {_rounded_down(share)} of the training {tables.units}"
    return Statement(heading, answer, True, detail)


def _no_finding(tables: Tables) -> str:
    return "No more than chance explains" if tables.split_is_sound else "Cannot tell"


def _rounded_down(share: float) -> str:
    """Write a lower bound as a percentage with three digits."""
    scale = 10 ** (2 - math.floor(math.log10(share)))
    return f"{100 * math.floor(round(scale * share, 6)) / scale:.3g}%"


def _rounded_up(share: float) -> str:
    """Write an upper bound as a percentage with two decimals."""
    return f"{math.ceil(round(10_000 * share, 6)) / 100:g}%"

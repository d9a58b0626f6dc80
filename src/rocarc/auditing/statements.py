"""An audit in words. Each sentence claims only what its count or its test shows."""

import math
from typing import TYPE_CHECKING, NamedTuple

from rocarc.auditing.leaks import Leaks
from rocarc.auditing.rare_values import RareColumn
from rocarc.phrases import listed, percent
from rocarc.reporting import text
from rocarc.reporting.records import Finding, Record

if TYPE_CHECKING:
    from rocarc.auditing.result import Audit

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


def verdict(audit: "Audit") -> Statement:
    """Sum up the three statements."""
    leaks, question = audit._leaks, "Did it copy?"
    if not audit.split_is_sound:
        detail = "The training and held-out rows are no random split, so the counts prove nothing."
        return Statement(question, "Cannot tell", True, detail)
    if leaks and leaks.exact.lower:
        detail = f"The synthetic table holds training {audit.units}, unchanged."
        return Statement(question, "Yes", True, detail)
    if audit.copies:
        detail = f"The synthetic table gives away something of single training {audit.units}."
        return Statement(question, "It leaks", True, detail)
    if leaks and leaks.is_too_coarse:
        detail = (
            f"The table is too coarse: {percent(leaks.exact.chance_share)} of real rows have an "
            "equal that the generator cannot have caused, so copies would not stand out."
        )
        return Statement(question, "Cannot tell", True, detail)
    if leaks and leaks.exact.is_suspicious:
        detail = "Some training rows are in the synthetic table, but chance is not ruled out."
        return Statement(question, "Possibly", True, f"{detail} Look at them.")
    return Statement(question, "None found", False, _NO_PROOF)


def of_leaks(audit: "Audit") -> list[Statement]:
    """Return the three statements. A stored result of an earlier release has only the last."""
    if audit._leaks is None:
        return [_traces(audit, "", audit.copy_p_value, audit.copied_share_lower)]
    leaks, trace = audit._leaks, audit._leaks.trace
    counts = (
        f"Of the {trace.training + trace.holdout:,} real {audit.units} that are easiest to "
        f"recognise from the synthetic table, {trace.training:,} are training and "
        f"{trace.holdout:,} held-out {audit.units}; chance gives about "
        f"{trace.expected_training:,.0f} training {audit.units}. "
    )
    traces = _traces(audit, counts, trace.p_value, trace.share_lower)
    return [_exact_copies(audit, leaks), _rare_values(audit, leaks), traces]


def of_fidelity(result: Record) -> Statement:
    """Say how well a classifier tells synthetic rows from real ones."""
    _, estimate, lower, _ = text.quantities(result)[0]
    scale = "The AUC of telling synthetic from held-out rows is 0.5 for a perfect imitation"
    scale += ", and 1 for none."
    if not result.differs:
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


def _exact_copies(audit: "Audit", leaks: Leaks) -> Statement:
    exact, (_, n_training, n_holdout) = leaks.exact, audit.sizes
    heading, answer = "Rows copied exactly:", "None"
    detail = (
        f"The synthetic table matches, in every column, {exact.training:,} of {n_training:,} "
        f"training rows, against {exact.holdout:,} of {n_holdout:,} held-out ones."
    )
    is_found = bool(exact.lower) and audit.split_is_sound
    if is_found and exact.are_rows_unique and not exact.holdout:
        answer = f"{exact.training:,}"
        detail += " No two real rows come near to repeating, so these count as copies."
    elif is_found:
        answer = f"At least {exact.lower:,} {audit.units if exact.lower > 1 else audit.units[:-1]}"
        detail += f" That is more than chance explains (p = {exact.p_value:.2g})."
    elif exact.training:
        answer = f"Up to {exact.training:,}"
        detail += " Any of those training rows could be a copy, or equal by chance."
    if leaks.is_subsample:
        detail += " Only a subsample of the training rows was examined, and up to "
        detail += f"{_rounded_up(exact.share_upper)} of them all could be copied exactly."
        answer += " in the subsample"
    return Statement(heading, answer, is_found, detail)


def _rare_values(audit: "Audit", leaks: Leaks) -> Statement:
    heading, unit = "Rare values reused:", audit.units.removesuffix("s")
    if not leaks.rare_columns:
        return Statement(
            heading, "Nothing to test", False, f"No value belongs to one {unit} alone."
        )
    rare = f"A value is rare if only one real {unit} has it."
    reused = leaks.reused_columns
    if reused and audit.split_is_sound:
        answer = f"In {listed([column.name for column in reused], _SHOWN_COLUMNS)}"
        counts = [f'in "{one.name}", {_reuse([one])}' for one in reused[:_SHOWN_COLUMNS]]
        detail = f"{rare} The synthetic table holds, {'; '.join(counts)}"
        detail += f" (p = {leaks.rare_p_value:.2g})."
        return Statement(heading, answer, True, detail)
    detail = f"{rare} The synthetic table holds {_reuse([*leaks.rare_columns])}"
    return Statement(heading, _no_finding(audit), False, f"{detail}.")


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


def _traces(audit: "Audit", counts: str, p_value: float, share: float) -> Statement:
    heading = "Recognisable traces:"
    if not (share and audit.split_is_sound):
        return Statement(
            heading, _no_finding(audit), False, f"{counts}The p-value is {p_value:.2g}."
        )
    detail = (
        f"{counts}That share left a trace ({text.level(audit.fidelity)} confidence, "
        f"p = {p_value:.2g}). A trace may be a whole row, an edited row or a single rare value."
    )
    answer = f"At least {_rounded_down(share)} of the training {audit.units}"
    return Statement(heading, answer, True, detail)


def _no_finding(audit: "Audit") -> str:
    return "No more than chance explains" if audit.split_is_sound else "Cannot tell"


def _rounded_down(share: float) -> str:
    """Write a lower bound as a percentage with three digits."""
    scale = 10 ** (2 - math.floor(math.log10(share)))
    return f"{100 * math.floor(round(scale * share, 6)) / scale:.3g}%"


def _rounded_up(share: float) -> str:
    """Write an upper bound as a percentage with two decimals."""
    return f"{math.ceil(round(10_000 * share, 6)) / 100:g}%"

"""How well a classifier tells the synthetic rows from the held-out ones."""

from dataclasses import replace

from rocarc.comparison.bounds import with_verdict
from rocarc.comparison.pipeline import Settings, compare_read
from rocarc.comparison.result import Comparison
from rocarc.comparison.safeguards import compare_soundly
from rocarc.diagnostics import Diagnostic, with_prefix
from rocarc.errors import InputError
from rocarc.reading.api import Reading

# Between two samples, these warnings suggest a slip in the input. Here they are the generator's.
_FAULTS_OF_A_COLUMN = ("separating-column", "unit")
_COLLAPSED = Diagnostic(
    "too-few",
    "The tables differ in rows that repeat, and too few are distinct to certify by how much.",
    "Check whether the generator has collapsed.",
)


def fidelity_of(reading: Reading, settings: Settings) -> tuple[Comparison, tuple[str, ...]]:
    """Compare held-out with synthetic rows, and name the columns that the generator ruined."""
    try:
        result = compare_soundly(replace(reading, samples=[*reading.samples]), settings)
    except InputError as refusal:
        result = _without_bounds(reading, settings, refusal.args[0])
    # Among real rows, repeats are an accident to allow for. Here they may be the very fault.
    if not result.differs and any(with_prefix(one).code == "repeated-rows" for one in result.notes):
        result = _without_bounds(reading, settings, _COLLAPSED)

    doubts = [*map(with_prefix, result.warnings)]
    faults = tuple(doubt.cause for doubt in doubts if doubt.code in _FAULTS_OF_A_COLUMN)
    others = [doubt for doubt in doubts if doubt.code not in _FAULTS_OF_A_COLUMN]
    # A column that is not compared here has still been searched for copies.
    notes, warnings = (
        tuple(with_prefix(remark, "Fidelity: ") for remark in remarks)
        for remarks in (result.notes, others)
    )
    return replace(result, notes=notes, warnings=warnings), faults


def _without_bounds(reading: Reading, settings: Settings, reason: str) -> Comparison:
    """Return the estimates alone. A refusal would withhold the statements on copying too."""
    result = with_verdict(compare_read(reading, settings), 1.0)
    warning = with_prefix(reason, "No bound is given. ")
    return replace(result, findings=(), warnings=(*result.warnings, warning))

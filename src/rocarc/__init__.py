"""How well could any classifier tell two samples apart? The arc length of the optimal ROC curve.

The names in ``__all__`` are the public interface. They load on first use, so that a workflow
step's environment needs only what that step imports.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rocarc.auditing.api import audit
    from rocarc.auditing.result import Audit
    from rocarc.comparison.api import compare
    from rocarc.comparison.given_scores import certify
    from rocarc.comparison.many import compare_many
    from rocarc.comparison.result import Comparison
    from rocarc.core.total_variation import tv_bounds
    from rocarc.diagnostics import Diagnostic
    from rocarc.errors import AssumptionWarning, InputError
    from rocarc.estimators.arctan import ArctanRatio, ArctanRatioCV, TwoStepAUC
    from rocarc.estimators.linear import LogRatio, PairwiseAUC
    from rocarc.monitoring.api import monitor
    from rocarc.monitoring.result import Periods
    from rocarc.reading.api import read_samples
    from rocarc.reporting.records import Finding

__version__ = "0.2.0"
__all__ = [
    "ArctanRatio",
    "ArctanRatioCV",
    "AssumptionWarning",
    "Audit",
    "Comparison",
    "Diagnostic",
    "Finding",
    "InputError",
    "LogRatio",
    "PairwiseAUC",
    "Periods",
    "TwoStepAUC",
    "audit",
    "certify",
    "compare",
    "compare_many",
    "monitor",
    "read_samples",
    "tv_bounds",
]

_MODULES = {
    "ArctanRatio": "estimators.arctan",
    "ArctanRatioCV": "estimators.arctan",
    "AssumptionWarning": "errors",
    "Audit": "auditing.result",
    "Comparison": "comparison.result",
    "Diagnostic": "diagnostics",
    "Finding": "reporting.records",
    "InputError": "errors",
    "LogRatio": "estimators.linear",
    "PairwiseAUC": "estimators.linear",
    "Periods": "monitoring.result",
    "TwoStepAUC": "estimators.arctan",
    "audit": "auditing.api",
    "certify": "comparison.given_scores",
    "compare": "comparison.api",
    "compare_many": "comparison.many",
    "monitor": "monitoring.api",
    "read_samples": "reading.api",
    "tv_bounds": "core.total_variation",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'rocarc' has no attribute {name!r}")
    return getattr(import_module(f"rocarc.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return sorted([*globals(), *__all__])

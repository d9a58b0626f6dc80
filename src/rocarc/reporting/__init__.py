"""Results in; text, figures and pages out."""

from rocarc.compatibility import stand_in_for

stand_in_for("rocarc.reporting.audit", "rocarc.reporting.periods")

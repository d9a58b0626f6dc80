"""What the questions' results share: their base, their records and the frame of their pages."""

from rocarc.compatibility import stand_in_for

stand_in_for("rocarc.reporting.audit", "rocarc.reporting.periods")

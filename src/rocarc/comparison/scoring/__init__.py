"""The score that tells two samples apart. It is learnt from training rows alone."""

from rocarc.compatibility import stand_in_for

stand_in_for("rocarc.comparison.scoring.leans")

"""Paths, frames and relations in; samples that one schema has typed out."""

from rocarc.compatibility import stand_in_for

stand_in_for("rocarc.reading.hints")

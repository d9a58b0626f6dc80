"""The claims, their judges, and the agreement of a run with its reference."""

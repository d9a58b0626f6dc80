"""Whether a period is unusual among the periods before it."""

"""What the questions share: significance levels, units and splits, and rows that are shared."""

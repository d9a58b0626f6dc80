"""Units and splits, the bounds, and the test on all rows: all that the guarantee rests on."""

"""Figure 6's methods on many data sets: splits, fits, statistics, a page and a LaTeX table."""

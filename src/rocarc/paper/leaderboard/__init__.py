"""Figure 6's methods on many data sets: splits, fits, statistics, a page and a LaTeX table."""

# The share of each class that a split holds out.
TEST_SHARE = 0.3

# Our tables again, with every training row as well, and with bounded columns:
#
#     ./run snakemake leaderboard --configfile config/tables.yaml config/tables-bounded.yaml
#
# A prototype had tried four encodings on these tables, and this is the one that was kindest to
# two-step. It was fixed before this run. The grids are those of the built-in methods.
name: tables-bounded
n_pos: [24, 96, whole]
metrics: []

methods:
  two_step_bounded:
    class: examples/bounded.py:BoundedTwoStep
    label: Two-step on bounded columns, tuned
    grid: { alpha: [10, 1, 0.1, 0.01] }
  logistic_bounded:
    class: examples/bounded.py:BoundedLogistic
    label: Logistic on bounded columns, tuned
    grid: { alpha: [10, 1, 0.1, 0.01] }

show: [two_step_tuned, logistic_tuned, two_step_bounded, logistic_bounded]
contrasts: [[two_step_bounded, logistic_bounded]]

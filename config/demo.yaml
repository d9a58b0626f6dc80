# The full run, on small images and few repetitions.
data: digits
name: demo
image_size: 64
n_pos: [8, 16, 32]
n_neg: 400
trials: 4
shards: 2
timing_sizes: [100, 316, 1000, 3162]
max_runs: 4

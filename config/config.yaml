# The full run. README.md in this folder explains every key.

data: cifar10
name: null
seed: 0
locked: false
container: null

# Features
backbone: auto
weights: null
features: null
image_size: null
device: auto
precision: mixed
head: paper
head_epochs: 5
backbone_recipe: standard
backbone_epochs: 60
training_threads: 2

# Figure 6
n_pos: [24, 48, 72, 96, 120]
n_neg: 1000
trials: 96
folds: 3
alphas: [10, 1, 0.1, 0.01]
shards: 4
methods: {}
metrics: []
contrasts: []
show: null
labels: {}

# The target `manuscript`
figures: { width: 5.5, style: null, formats: [pdf], colours: {} }

# The target `study`
seeds: [0, 1, 2, 3, 4]
backbones: null

# The target `leaderboard`
datasets: {}
splits: 10

# Figure 7
timing_sizes: [100, 316, 1000, 3162, 10000, 31623, 100000, 316228, 1000000]
timing_repeats: 3
timing_budget: 10

# Simulations
max_runs: null
runs: {}

# Where `data: cifar10` comes from, in order of preference
cache: null
download_timeout: 60
sources:
  - train:
      url: https://huggingface.co/datasets/uoft-cs/cifar10/resolve/0b2714987fa478483af9968de7c934580d0bb9a2/plain_text/train-00000-of-00001.parquet
      sha256: 8428b53a88a11ac374111006708df51469e315a22ac6d66470afd9c78d2ae883
    test:
      url: https://huggingface.co/datasets/uoft-cs/cifar10/resolve/0b2714987fa478483af9968de7c934580d0bb9a2/plain_text/test-00000-of-00001.parquet
      sha256: 841389e6f2d64f28bf17310e430aebac20ec3ba611a3c5e231dc93c645ce84de
  - archive:
      url: https://www.cs.toronto.edu/~kriz/cifar-10-binary.tar.gz
      sha256: c4a38c50a1bc5f3a1c5537f2155ab9d68f9f25eb1ed8d9ddda3db29a59bca1dd
  - archive:
      url: https://cave.cs.toronto.edu/kriz/cifar-10-binary.tar.gz
      sha256: c4a38c50a1bc5f3a1c5537f2155ab9d68f9f25eb1ed8d9ddda3db29a59bca1dd

# How the published weights were trained: on a schedule short enough for two cores.
name: paper-cpu
backbone: paper
image_size: 32
backbone_recipe: fast
backbone_epochs: 12
precision: full

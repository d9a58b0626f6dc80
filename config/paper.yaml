# Our rebuild of the paper's 103-layer network, trained on the training split and then frozen.
name: paper
backbone: paper
image_size: 32

"""Whether synthetic data is faithful, and whether its generator copied."""

"""Is synthetic data faithful, and did its generator copy?"""

"""Experiments on laws with known answers. Each module has ``simulate(runs)``."""

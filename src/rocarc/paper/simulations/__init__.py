"""Experiments on made-up rows: the paper's statements, timings, and the library's levels."""

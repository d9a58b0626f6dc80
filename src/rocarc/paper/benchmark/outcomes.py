"""How the fits went: what tuning chose, and what a page should warn of."""

import json

import pandas as pd

from rocarc.paper.benchmark.draws import FIT, Choice


def tuning_of(fits: pd.DataFrame) -> pd.DataFrame:
    """Return a row for each parameter that each fit chose."""
    chosen = [
        (*fit, *choice)
        for *fit, choices in fits[[*FIT, "choices"]].to_numpy()
        for choice in json.loads(choices)
    ]
    return pd.DataFrame(chosen, columns=[*FIT, *Choice._fields])


def edge_warnings(tuning: pd.DataFrame) -> list[str]:
    """Return a sentence wherever more than half of a method's fits chose the same end of a grid."""
    return [
        f"{method} chose the {edge}est {parameter} of its grid, {float(at['value'].iloc[0]):g}, "
        f"in {len(at) / len(fits):.0%} of its fits."
        for (method, parameter), fits in tuning.groupby(["method", "parameter"])
        for edge, at in fits.groupby("edge")
        if edge and 2 * len(at) > len(fits)
    ]


def convergence_warnings(fits: pd.DataFrame) -> list[str]:
    """Return a sentence for each method whose solver sometimes stopped early."""
    has_stopped = ~fits["converged"].astype(bool)
    return [
        f"{method} did not converge in {stopped.sum():,} of {len(stopped):,} fits."
        for method, stopped in has_stopped.groupby(fits["method"])
        if stopped.any()
    ]

"""The synthetic rows that are worth scoring against a real row. A miss costs power alone."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from sklearn.cluster import MiniBatchKMeans
from sklearn.neighbors import NearestNeighbors

from rocarc.core.arrays import Floats, Integers

# The search's time grows with its dimensions. A random projection to so many keeps neighbours.
_DIMENSIONS = 96
# Random signs in so many dimensions tell two categories apart 63 times in 64.
_SIGNS = 6
# Up to so many synthetic rows, all are searched, in about half a minute.
_SEARCHED_WHOLE = 50_000
# Beyond that they are clustered, and each joins its nearest few clusters, for those on a border.
_ROWS_A_CLUSTER, _CLUSTERS_A_ROW = 2500, 8
# A copy with half of its cells replaced still has one of its four rarest values 15 times in 16.
_RAREST = 4


def coordinates(
    scaled: Floats,
    below: Floats,
    are_numbers: Sequence[bool],
    weights: Floats,
    rng: np.random.Generator,
) -> Floats:
    """Return points that lie as the rows do, from the ranks of numbers and signs for labels."""
    parts = []
    for j, is_number in enumerate(are_numbers):
        if is_number:
            part = np.where(scaled[:, j] == -2, -1, 2 * below[:, j])[:, None]
        elif (count := int(scaled[:, j].max()) + 1) <= 2:
            part = scaled[:, j, None]
        else:
            signs = rng.choice([-1, 1], (count, _SIGNS)) / np.sqrt(_SIGNS)
            codes = (np.eye(count) if count <= _SIGNS else signs) / np.sqrt(2)
            part = codes.astype(np.float32)[scaled[:, j].astype(np.intp)]
        parts.append(part * np.sqrt(weights[j]))
    points = np.hstack(parts)
    if points.shape[1] <= _DIMENSIONS:
        return points
    return points @ np.linalg.qr(rng.standard_normal((points.shape[1], _DIMENSIONS), "f4"))[0]


def nearest_rows(real: Floats, synthetic: Floats, count: int, rng: np.random.Generator) -> Integers:
    """Return so many synthetic rows for each real one. A copy is always in the row's cluster."""
    if len(synthetic) <= _SEARCHED_WHOLE:
        return _nearest(real, synthetic, count)
    clusters = MiniBatchKMeans(len(synthetic) // _ROWS_A_CLUSTER, random_state=rng.integers(2**31))
    centres = clusters.fit(synthetic).cluster_centers_
    home, joined = _nearest(real, centres, 1)[:, 0], _nearest(synthetic, centres, _CLUSTERS_A_ROW)
    listed = np.empty((len(real), count), np.int32)
    for cluster in np.unique(home):
        members = np.flatnonzero(joined.ravel() == cluster) // _CLUSTERS_A_ROW
        members = members if len(members) >= count else np.arange(len(synthetic))
        is_at_home = home == cluster
        listed[is_at_home] = members[_nearest(real[is_at_home], synthetic[members], count)]
    return listed


class RareValues:
    """An edited copy may lie far away, and still hold a value that few other rows have."""

    def __init__(self, cells: Floats, n_real: int) -> None:
        shape = (n_real, cells.shape[1])
        self._counts, self._holders = np.empty(shape, np.uint32), np.empty((*shape, 2), np.int32)
        positions = np.arange(len(cells) - n_real)
        for j, values in enumerate(cells.T):
            codes, distinct = pd.factorize(values)
            real, synthetic = codes[:n_real], codes[n_real:]
            counts = np.bincount(synthetic, minlength=len(distinct))
            is_held = counts > 0
            first, last = np.where(is_held, len(synthetic), 0), np.zeros(len(distinct), np.intp)
            np.minimum.at(first, synthetic, positions)
            np.maximum.at(last, synthetic, positions)
            # A value that no synthetic row has must not count as the rarest.
            self._counts[:, j] = np.where(is_held, counts, len(cells))[real]
            self._holders[:, j] = np.column_stack([first, last])[real]

    def holders(self, rows: slice) -> Integers:
        """Return the first and last synthetic row that has each of a real row's rarest values."""
        rarest = np.argsort(self._counts[rows], kind="stable")[:, :_RAREST, None]
        return np.take_along_axis(self._holders[rows], rarest, 1).reshape(len(rarest), -1)


def _nearest(rows: Floats, among: Floats, count: int) -> Integers:
    search = NearestNeighbors(n_neighbors=count, algorithm="brute").fit(among)
    return search.kneighbors(rows, return_distance=False).astype(np.int32)

"""What ``compare`` and ``certify`` do about rows that remember the rows before them."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from rocarc.core.arrays import Floats, Integers
from rocarc.diagnostics import Diagnostic
from rocarc.inference.memory import HARMLESS_MEMORY, Strand


def joined(unit: Integers, other: Integers) -> Integers:
    """Return the smallest groups that divide neither these units nor the others."""
    n_units = unit.max() + 1
    size = n_units + other.max() + 1
    links = coo_array((np.ones(len(unit), bool), (unit, n_units + other)), (size, size))
    return connected_components(links, directed=False)[1][unit]


def remembering(strands: Sequence[Strand], signals: Sequence[Floats]) -> list[tuple[Strand, float]]:
    """Return each strand in which some signal has a memory that matters, with the longest."""
    memories = [(strand, max(map(strand.memory, signals))) for strand in strands]
    return [(strand, memory) for strand, memory in memories if memory > HARMLESS_MEMORY]


def in_blocks(
    unit: Integers, memories: Sequence[tuple[Strand, float]]
) -> tuple[Integers, Diagnostic] | None:
    """Gather each strand's units into blocks, and say so. Return None if too few would be left."""
    lengths = []
    for strand, memory in memories:
        if (blocks := strand.blocks(memory)) is None:
            return None
        block_of_row = np.arange(len(unit)) + len(blocks)
        block_of_row[strand.rows] = blocks
        unit = joined(unit, block_of_row)
        lengths.append(len(blocks) // (blocks.max() + 1))
    cause = f"Neighbouring rows are alike, so blocks of about {max(lengths):,} rows count as units."
    return unit, Diagnostic("blocks", cause)

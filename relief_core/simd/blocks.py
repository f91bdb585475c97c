"""Scaled features, laid out as the kernels read them."""

from typing import NamedTuple

import numpy as np

CAP, MEAN_DIFF = 0, 1
UNITS = 2**24  # up to a block's ceiling: as fine as float32 is just under that


class Block(NamedTuple):
    """Some adjacent columns, in strips of one lane's width, which the kernels read in order."""

    start: int
    width: int
    strips: np.ndarray  # strips × rows × WIDTH, the last one padded with zeros
    limits: np.ndarray  # two rows: CAP is 1 for a nominal column; MEAN_DIFF stands in at a gap
    has_nominal: bool
    has_gaps: bool
    ceiling: float  # a power of two that no number exceeds
    row_sums: np.ndarray  # in whole UNITS; empty unless all values are numbers on one scale
    planes: np.ndarray  # as `bit_planes.pack` gives them; empty unless all values have few levels

    def rows(self, rows: np.ndarray | slice) -> np.ndarray:
        """Rows × features."""
        return np.hstack(list(self.strips[:, rows, : self.width]))[:, : self.width]

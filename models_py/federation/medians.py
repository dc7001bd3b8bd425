"""The pooled medians, from two messages.

Rough counts on a fine grid show which one of its edges decides, and exact counts on each side of
that edge settle it. Exact counts at every edge would leave too few patients between them.
"""

from typing import TYPE_CHECKING

import numpy as np

from models_py.federation.messages import total
from models_py.learning.medians import MedianGrid, cell_of, upper_edges

if TYPE_CHECKING:
    from models_py.federation.server import Server


def pooled_medians(
    server: "Server", measured: np.ndarray, mean: np.ndarray, variance: np.ndarray
) -> np.ndarray:
    replies = server.ask("middles", measured=measured, mean=mean, variance=variance)
    grids = map(MedianGrid, measured, mean, variance)
    rough = [_Rough(grid, rows) for grid, rows in zip(grids, total(replies, "rows"), strict=True)]
    exact = total(server.ask("halves", edges=[counts.edge for counts in rough]), "rows")
    return np.array([counts.median(*sides) for counts, sides in zip(rough, exact, strict=True)])


class _Rough:
    """About how many rows each cell of a feature's final grid holds."""

    def __init__(self, grid: MedianGrid, rows: np.ndarray) -> None:
        self.points, full = grid.final_points(rows), grid.points()
        self.rows = np.bincount(cell_of(full, self.points), rows[: len(full)], len(self.points))
        self.running = self.rows.cumsum()
        self.deciding = int(np.abs(self.running - grid.measured / 2).argmin())
        self.edge = upper_edges(self.points)[self.deciding]

    def median(self, below: float, above: float) -> float:
        """Given the exact rows on each side of the edge."""
        is_reached = (self.running >= (below + above) / 2) & (self.rows > 0)
        if below >= above:
            is_reached[self.deciding] = True
        else:
            is_reached[: self.deciding + 1] = False
        return self.points[is_reached.argmax() if is_reached.any() else self.deciding + 1]

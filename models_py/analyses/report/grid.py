"""A table of numbers as coloured, labelled cells."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

DARK_FROM = 0.65  # of the colour scale: white text reads better there


def draw_grid(
    axes: Axes, cells: pd.DataFrame, style: str, limit: float, is_signed: bool = False
) -> None:
    """`limit` takes the darkest colour. A missing value is drawn as a dash."""
    values = cells.to_numpy(float)
    colours, low = ("RdBu_r", -limit) if is_signed else ("Blues", 0)
    axes.pcolormesh(values, cmap=colours, vmin=low, vmax=limit, edgecolors="white", linewidth=1)
    for (row, column), value in np.ndenumerate(values):
        text = "-" if np.isnan(value) else format(value, style)
        ink = "white" if abs(value) > DARK_FROM * limit else "black"
        axes.text(column + 0.5, row + 0.5, text, ha="center", va="center", size=8, color=ink)
    slant: dict = {"rotation": 30, "ha": "left"} if len(cells.columns) > 3 else {}
    axes.xaxis.tick_top()
    axes.set_xticks(np.arange(len(cells.columns)) + 0.5, cells.columns, **slant)
    axes.set_yticks(np.arange(len(cells)) + 0.5, cells.index)
    axes.invert_yaxis()
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)

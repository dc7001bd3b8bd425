"""Cut a drawn figure's SVG into its panels."""

from collections.abc import Sequence
from xml.etree import ElementTree

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox

from models_py.analyses.report.blocks import Panel

SVG = "http://www.w3.org/2000/svg"
POINTS_AN_INCH = 72
MARGIN_POINTS = 5  # a browser's letters may be wider than those that were measured

ElementTree.register_namespace("", SVG)
ElementTree.register_namespace("xlink", "http://www.w3.org/1999/xlink")


def group_by_panel(figure: Figure) -> list[list[Axes]]:
    """A panel may be divided into several axes. Each is given the id that `cut` looks for."""
    panels: dict[int, list[Axes]] = {}
    for number, axes in enumerate(figure.axes):
        axes.set_gid(f"axes-{number}")
        if place := axes.get_subplotspec():
            panels.setdefault(place.get_topmost_subplotspec().num1, []).append(axes)
    return [panels[place] for place in sorted(panels)]


def cut(svg: str, panels: Sequence[Sequence[Axes]], figure: Figure) -> list[Panel]:
    """All get the same margins, so that they still line up."""
    root, scale = ElementTree.fromstring(svg), POINTS_AN_INCH / figure.dpi
    definitions = list(root.iter(f"{{{SVG}}}defs"))
    groups = {group.get("id"): group for group in root.iter(f"{{{SVG}}}g")}
    frames = scale * np.array(
        [Bbox.union([axes.bbox for axes in panel]).extents for panel in panels]
    )
    reaches = scale * np.array([_reach(panel).extents for panel in panels]) - frames
    margins = np.r_[
        reaches[:, :2].min(axis=0) - MARGIN_POINTS, reaches[:, 2:].max(axis=0) + MARGIN_POINTS
    ]
    height, pieces = figure.get_figheight() * POINTS_AN_INCH, []
    for panel, (left, bottom, right, top) in zip(panels, frames + margins, strict=True):
        view = f"{left:.1f} {height - top:.1f} {right - left:.1f} {top - bottom:.1f}"
        piece = ElementTree.Element(f"{{{SVG}}}svg", viewBox=view)
        piece.extend([*definitions, *(groups[axes.get_gid()] for axes in panel)])
        text = ElementTree.tostring(piece, encoding="unicode")
        pieces.append(Panel(svg=text, inches=(right - left) / POINTS_AN_INCH))
    return pieces


def _reach(panel: Sequence[Axes]) -> Bbox:
    return Bbox.union([axes.get_tightbbox() or axes.bbox for axes in panel])

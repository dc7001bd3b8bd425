"""Each figure at a journal's width: as a vector PDF, and as PNG and TIFF for print."""

import io
import tempfile
from collections.abc import Iterable
from pathlib import Path

import matplotlib
import typst
from PIL import Image

from models_py.base.errors import WardhouseError
from models_py.export.manuscript.content import Figure

FOLDER = "figures"
DOTS_AN_INCH = 600
PAGE = b"""
#set document(date: none)
#set page(width: auto, height: auto, margin: 0pt, fill: white)
#image(bytes(sys.inputs.svg), format: "svg", width: float(sys.inputs.width) * 1mm)
"""


def path_of(figure: Figure, suffix: str) -> str:
    return f"{FOLDER}/{figure.stem}.{suffix}"


def figure_files(figures: Iterable[Figure]) -> dict[str, bytes]:
    """By path. The letters are matplotlib's own, for which the figures were laid out."""
    fonts = typst.Fonts(font_paths=[Path(matplotlib.get_data_path(), "fonts", "ttf")])
    files = {}
    # In an empty folder, a figure can draw in no other file.
    with tempfile.TemporaryDirectory() as empty:
        for figure in figures:
            inputs = {"svg": figure.svg, "width": str(figure.size_mm[0])}
            page = typst.Compiler(PAGE, root=empty, font_paths=fonts, sys_inputs=inputs)
            try:
                pdf, png = page.compile(format="pdf"), page.compile(format="png", ppi=DOTS_AN_INCH)
            except typst.TypstError as error:
                raise WardhouseError(f"{figure.stem} cannot be drawn: {error}") from None
            assert isinstance(pdf, bytes) and isinstance(png, bytes)  # as there is one page
            image = Image.open(io.BytesIO(png)).convert("RGB")
            files[path_of(figure, "pdf")] = pdf
            files[path_of(figure, "png")] = _saved(image, "PNG", compress_level=3)
            files[path_of(figure, "tif")] = _saved(image, "TIFF", compression="tiff_lzw")
    return files


def _saved(image: Image.Image, kind: str, **options: object) -> bytes:
    content = io.BytesIO()
    image.save(content, kind, dpi=(DOTS_AN_INCH, DOTS_AN_INCH), **options)
    return content.getvalue()

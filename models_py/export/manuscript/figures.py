"""Each figure at a journal's width: as a vector PDF, and as PNG and TIFF for print."""

import io
import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path

import matplotlib
import typst
from PIL import Image

from models_py.base.errors import WardhouseError
from models_py.export.manuscript.content import PAGE_MM, Figure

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
    files = {}
    # Typst reads nothing outside this folder, whatever file a figure names.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        source = Path(folder, "figure.typ")
        source.write_bytes(PAGE)
        # Not its whole folder, whose font of last resort would turn a whole label into boxes.
        for font in Path(matplotlib.get_data_path(), "fonts", "ttf").glob("DejaVuSans*.ttf"):
            shutil.copy(font, folder)
        fonts = typst.Fonts(font_paths=[folder])
        for figure in figures:
            inputs = {"svg": figure.svg, "width": str(figure.size_mm[0])}
            page = typst.Compiler(source, root=folder, font_paths=fonts, sys_inputs=inputs)
            # One that is taller than a page is printed smaller, and its dots would fill memory.
            dots = DOTS_AN_INCH if figure.size_mm[1] <= PAGE_MM[1] else DOTS_AN_INCH // 2
            try:
                pdf, png = page.compile(format="pdf"), page.compile(format="png", ppi=dots)
            except typst.TypstError as error:
                raise WardhouseError(f"{figure.stem} cannot be drawn: {error}") from None
            assert isinstance(pdf, bytes) and isinstance(png, bytes)  # as there is one page
            image = Image.open(io.BytesIO(png)).convert("RGB")
            files[path_of(figure, "pdf")] = pdf
            files[path_of(figure, "png")] = _saved(image, "PNG", dots, compress_level=3)
            files[path_of(figure, "tif")] = _saved(image, "TIFF", dots, compression="tiff_lzw")
    return files


def _saved(image: Image.Image, kind: str, dots: int, **options: object) -> bytes:
    content = io.BytesIO()
    image.save(content, kind, dpi=(dots, dots), **options)
    return content.getvalue()

"""Write a manuscript's files. None that is already there is ever replaced."""

from collections.abc import Mapping
from itertools import count
from pathlib import Path

from models_py.base.errors import WardhouseError, argument
from models_py.base.files import replacing_in, writing_to
from models_py.export.manuscript import Format
from models_py.export.manuscript.content import Figure
from models_py.export.manuscript.figures import figure_files
from models_py.export.manuscript.latex import latex_files
from models_py.export.manuscript.plain import plain_files
from models_py.export.manuscript.reading import read_manuscript
from models_py.export.manuscript.word import word_files


def write_manuscript(run: Path, kind: Format, is_private: bool, out: Path | None) -> Path:
    """Returns the folder: `out`, or else a new one in the run's."""
    manuscript = read_manuscript(run, is_private)
    figures = figure_files(manuscript.each(Figure))
    match kind:
        case Format.DOCX:
            files = word_files(manuscript, figures)
        case Format.LATEX:
            files = latex_files(manuscript)
        case Format.CSV:
            files = plain_files(manuscript)
    out = out or _unused(run, f"{manuscript.stem}-{kind}")
    new = _not_yet_in(out, files | figures)
    with replacing_in(out) as draft:
        for path, content in new.items():
            (draft / path).parent.mkdir(exist_ok=True)
            (draft / path).write_bytes(content)
    return out


def _unused(run: Path, name: str) -> Path:
    folders = (run / (name if number == 1 else f"{name}-{number}") for number in count(1))
    return next(folder for folder in folders if not folder.exists())


def _not_yet_in(out: Path, files: Mapping[str, bytes]) -> dict[str, bytes]:
    """Two formats may share a folder, since their figures are the same."""
    with writing_to(out):
        new = {path: content for path, content in files.items() if not (out / path).exists()}
        for path, content in files.items():
            if path not in new and (out / path).read_bytes() != content:
                raise WardhouseError(
                    f"{out / path} is already there, and may hold your own work. "
                    f"Move it, or choose another {argument('out')}."
                )
    return new

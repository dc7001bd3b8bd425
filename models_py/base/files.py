"""Writing results, so that a failure is one line and spoils no earlier file."""

import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from models_py.base.errors import WriteError


@contextmanager
def writing_to(place: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise WriteError(f"Cannot write to {place}: {error.strerror or error}.") from None


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A file to write, which takes the place of `path` once it is complete."""
    unfinished = path.with_name(f".{path.name}.unfinished")
    with writing_to(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield unfinished
            unfinished.replace(path)
        finally:
            unfinished.unlink(missing_ok=True)


@contextmanager
def replacing_in(folder: Path, earlier: Iterable[str] = ()) -> Iterator[Path]:
    """A folder to write in. Once all is written, its files take the place of their namesakes in
    `folder`, and of the `earlier` files there."""
    with writing_to(folder):
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".unfinished-", dir=folder) as name:
            draft, aside = Path(name, "new"), Path(name, "earlier")
            draft.mkdir()
            yield draft
            new = files_in(draft)
            old = [file for file in sorted({*earlier, *new}) if (folder / file).is_file()]
            # All go first, so that a kill cannot leave the files of two results side by side.
            moves = [(folder / file, aside / file) for file in old]
            _move_all_or_none([*moves, *((draft / file, folder / file) for file in new)])


def files_in(folder: Path) -> list[str]:
    paths = (path for path in folder.rglob("*") if path.is_file())
    return sorted(path.relative_to(folder).as_posix() for path in paths)


def _move_all_or_none(moves: Iterable[tuple[Path, Path]]) -> None:
    with ExitStack() as undo:
        for source, target in moves:
            if target.is_dir():
                raise IsADirectoryError(f"{target.name} is a folder")
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(source, target)
            undo.callback(shutil.move, target, source)
        undo.pop_all()


def write_text(path: Path, text: str) -> None:
    with replacing(path) as unfinished:
        unfinished.write_text(text, encoding="utf-8")

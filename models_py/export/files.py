"""Writing an export's folder, so that a failure or a second export harms nothing."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

from models_py.base.errors import WardhouseError, argument
from models_py.base.files import files_in, replacing_in, writing_to

MANIFEST = "export.json"


def folder_name(name: str) -> str:
    """A site's or task's name as one part of a path. Different names stay different."""
    # Points are escaped too, or a site named .. would lead out of the folder.
    return "".join(
        character if character.isalnum() else quote(character, safe="").replace(".", "%2E")
        for character in name
    )


def write_json(path: Path, content: dict[str, object]) -> None:
    path.write_text(json.dumps(content, indent=2) + "\n", encoding="utf-8")


@contextmanager
def draft_of(out: Path, overwrite: bool, description: dict[str, object]) -> Iterator[Path]:
    """A folder to write in, whose files move to `out` once all are complete."""
    with writing_to(out):
        if out.exists() and any(out.iterdir()) and not overwrite:
            raise WardhouseError(
                f"{out} is not empty. Choose another {argument('out')}, "
                f"or add {argument('overwrite', True)}."
            )
        earlier = _earlier_export(out)
        with replacing_in(out, earlier) as draft:
            yield draft
            write_json(draft / MANIFEST, {**description, "files": files_in(draft)})
        folders = {folder for file in earlier for folder in Path(file).parents[:-1]}
        for folder in sorted(folders, reverse=True):
            if not any((out / folder).iterdir()):
                (out / folder).rmdir()


def _earlier_export(out: Path) -> set[str]:
    """A shard left over would be read as part of the new export. Other files are the user's."""
    try:
        return set(json.loads((out / MANIFEST).read_bytes())["files"]).intersection(files_in(out))
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return set()

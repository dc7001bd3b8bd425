"""Write and read the two shared files. Both are JSON with a version and a checksum."""

import hashlib
import json
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import ValidationError

from models_py.base.errors import WardhouseError
from models_py.base.files import write_text
from models_py.bundles.content import Bundle, Validation

VERSION = 1
MOST_BYTES = 100 * 2**20
FORMATS: dict[str, type[Bundle | Validation]] = {
    "wardhouse model": Bundle,
    "wardhouse validation": Validation,
}
SHORT_CHECKSUM = 12


class Opened(NamedTuple):
    content: Bundle | Validation
    checksum: str


def save(content: Bundle | Validation, path: Path) -> str:
    """Returns the checksum."""
    plain = content.model_dump(mode="json")
    kind = next(name for name, record_type in FORMATS.items() if isinstance(content, record_type))
    checksum = checksum_of(plain)
    whole = {"format": kind, "version": VERSION, "sha256": checksum, "content": plain}
    text = json.dumps(whole, separators=(",", ":"), allow_nan=False)
    if len(text) >= MOST_BYTES:
        raise WardhouseError(
            f"This model needs over {MOST_BYTES >> 20} MB, the most that a bundle may hold. "
            "Choose a smaller one."
        )
    write_text(path, text + "\n")
    return checksum


def checksum_of(plain: Any) -> str:
    """Of the values rather than the bytes, so that indenting the file to read it does no harm."""
    text = json.dumps(plain, sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(text.encode()).hexdigest()


def is_shared_file(path: Path) -> bool:
    """Whether it is JSON, and not XGBoost's."""
    with path.open("rb") as file:
        head = file.read(4096)
    return head.lstrip().startswith(b"{") and b'"learner"' not in head and path.suffix != ".ubj"


def load(path: str | Path) -> tuple[Bundle, str]:
    """A bundle and its checksum."""
    content, checksum = read(Path(path))
    if not isinstance(content, Bundle):
        raise WardhouseError(f"{path} is the result of a validation, not a model.")
    return content, checksum


def read(path: Path) -> Opened:
    whole = _parsed(path)
    if not isinstance(whole, dict) or whole.get("format") not in list(FORMATS):
        raise WardhouseError(f"{path} is not a Wardhouse model or validation.")
    if type(version := whole.get("version")) is not int:
        raise WardhouseError(f"{path} is damaged: it has no format version.")
    if version != VERSION:
        raise WardhouseError(
            f"{path} has format version {version}, and this Wardhouse reads version {VERSION}. "
            "Upgrade Wardhouse, or ask for a file from your release."
        )
    if whole.get("sha256") != checksum_of(whole.get("content")):
        raise WardhouseError(
            f"{path} was edited or damaged: its checksum does not match. Ask for it again."
        )
    try:
        content = FORMATS[whole["format"]].model_validate(whole.get("content"))
    except ValidationError as error:
        first = error.errors()[0]
        place = ascii(".".join(map(str, first["loc"]))[:200] or "content")
        is_new = first["type"] in ("extra_forbidden", "union_tag_invalid")
        cause = "this release does not know it; upgrade Wardhouse" if is_new else first["msg"]
        raise WardhouseError(f"{path} cannot be used. At {place}: {cause}.") from None
    return Opened(content, whole["sha256"])


def _parsed(path: Path) -> Any:
    try:
        with path.open("rb") as file:
            data = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise WardhouseError(f"Cannot read {path}: {error.strerror}.") from None
    if len(data) > MOST_BYTES:
        raise WardhouseError(f"{path} is over {MOST_BYTES >> 20} MB, too large for a bundle.")
    try:
        return json.loads(data)
    except (ValueError, RecursionError):
        raise WardhouseError(
            f"{path} is damaged, or is not a Wardhouse model: it is not complete JSON."
        ) from None

"""Download some tables of a PhysioNet project, checked against its list of checksums."""

import hashlib
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import partial
from http.client import HTTPException, HTTPResponse
from math import ceil
from pathlib import Path
from urllib.error import URLError
from urllib.request import urlopen

from models_py.base.errors import WardhouseError, argument
from models_py.base.files import replacing, writing_to
from models_py.base.terminal import show_progress

CHECKSUMS = "SHA256SUMS.txt"
LICENCE = "LICENSE.txt"
BLOCK_BYTES = 1 << 18  # also the limit on the list of checksums
TIMEOUT_SECONDS = 60
# The server chooses these names. Any that could lead out of the folder does not match.
LISTED_FILE = re.compile(
    r"(?P<sha256>[0-9a-f]{64}) [ *]?(?P<name>(\w+/)?(?P<stem>\w+)\.(csv|csv\.gz|txt))", re.ASCII
)


def download_tables(
    url: str, folder: Path, tables: Collection[str], checksums_sha256: str | None
) -> None:
    """With the licence. Once all are there and whole, the server is not asked again."""
    saved = folder / CHECKSUMS
    with writing_to(folder):
        listing = saved.read_bytes() if saved.exists() else b""
        if not _is_usable(listing, tables, checksums_sha256):
            listing = _fetch_listing(f"{url}/{CHECKSUMS}", tables, checksums_sha256)
        for stem, (name, sha256) in _listed_files(listing).items():
            if (stem in tables or name == LICENCE) and not _has_checksum(folder / name, sha256):
                _fetch_file(f"{url}/{name}", folder / name, sha256)
        # Last, so that a faulty mirror's list is not held against the next server.
        saved.write_bytes(listing)


def _listed_files(listing: bytes) -> dict[str, tuple[str, str]]:
    """Each file's name and checksum, by the name of its table."""
    lines = map(LISTED_FILE.fullmatch, listing.decode(errors="replace").splitlines())
    return {line["stem"].lower(): (line["name"], line["sha256"]) for line in lines if line}


def _is_usable(listing: bytes, tables: Collection[str], sha256: str | None) -> bool:
    is_known = sha256 in (None, hashlib.sha256(listing).hexdigest())
    return is_known and set(tables) <= set(_listed_files(listing))


def _has_checksum(path: Path, sha256: str) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest() == sha256


def _fetch_listing(url: str, tables: Collection[str], sha256: str | None) -> bytes:
    with _request(url) as response:
        listing = response.read(BLOCK_BYTES)
    if not _is_usable(listing, tables, sha256):
        raise WardhouseError(f"{url} is not the list of checksums that PhysioNet published.")
    return listing


def _fetch_file(url: str, path: Path, sha256: str) -> None:
    with replacing(path) as unfinished:
        with unfinished.open("wb") as file:
            file.writelines(_blocks(url, path.name))
        if not _has_checksum(unfinished, sha256):
            raise WardhouseError(
                f"{url} arrived with a wrong checksum, and was not kept. Run the command again."
            )


def _blocks(url: str, name: str) -> Iterator[bytes]:
    with _request(url) as response:
        count = ceil(int(response.headers.get("Content-Length", 0)) / BLOCK_BYTES)
        yield from show_progress(iter(partial(response.read, BLOCK_BYTES), b""), count, name)


@contextmanager
def _request(url: str) -> Iterator[HTTPResponse]:
    try:
        with urlopen(url, timeout=TIMEOUT_SECONDS) as response:
            yield response
    except (OSError, HTTPException, ValueError) as error:
        cause = error.reason if isinstance(error, URLError) else error
        raise WardhouseError(
            f"Cannot download {url}: {cause}. Check the connection "
            f"and HTTPS_PROXY, or name another server with {argument('mirror')}."
        ) from None

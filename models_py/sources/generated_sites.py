"""A sites.yml that Wardhouse wrote, and may replace until the user edits it."""

import hashlib

from models_py.base.errors import WardhouseError
from models_py.base.workspace import Workspace


def refuse_own_sites(workspace: Workspace, remedy: str) -> None:
    if not workspace.sites_file.exists():
        return
    content = workspace.sites_file.read_bytes()
    if content != _signed(content.partition(b"\n")[2]):
        raise WardhouseError(
            f"{workspace.sites_file} was written or edited by you, so it is left alone. {remedy}"
        )


def write_generated_sites(workspace: Workspace, text: str) -> None:
    workspace.sites_file.write_bytes(_signed(text.encode()))


def _signed(body: bytes) -> bytes:
    checksum = hashlib.sha256(body).hexdigest()[:16]
    header = f"# Written by Wardhouse, which will not replace it once edited. {checksum}\n"
    return header.encode() + body

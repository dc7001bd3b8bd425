"""Each table as CSV, and the words around them as plain text."""

import pandas as pd

from models_py.analyses.report import blocks
from models_py.export.manuscript.content import (
    PRIVATE_MARK,
    Block,
    Figure,
    Heading,
    Manuscript,
    Table,
)
from models_py.export.manuscript.figures import path_of

UNDERLINES = "=-."


def plain_files(manuscript: Manuscript) -> dict[str, bytes]:
    tables = {_path(table): _csv(table) for table in manuscript.each(Table)}
    mark = [PRIVATE_MARK] if manuscript.is_private else []
    text = "\n\n".join([*mark, manuscript.title, *map(_text, manuscript.blocks)])
    return {f"{manuscript.stem}.txt": f"{text}\n".encode(), **tables}


def _csv(table: Table) -> bytes:
    cells = pd.DataFrame(list(table.rows), columns=list(table.header))
    return blocks.Table(table.caption, cells).csv().encode()


def _path(table: Table) -> str:
    return f"tables/{table.stem}.csv"


def _text(block: Block) -> str:
    match block:
        case Heading():
            return f"{block.text}\n{UNDERLINES[block.level - 1] * len(block.text)}"
        case Table() | Figure():
            path = _path(block) if isinstance(block, Table) else path_of(block, "pdf")
            return f"{block.label} {block.caption} [{path}]".lstrip()
    return block

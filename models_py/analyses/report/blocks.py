"""What a section of the report is made of. All of it is text or a picture, never markup."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import pandas as pd


@dataclass(frozen=True)
class Table:
    caption: str
    cells: pd.DataFrame  # as they are to be shown, small counts already withheld


@dataclass(frozen=True)
class Picture:
    name: str  # of its file
    caption: str
    svg: str


@dataclass(frozen=True)
class Section:
    heading: str
    # Paragraphs, tables, pictures and subsections. They leave the hospital in the report.
    blocks: Sequence["str | Table | Picture | Section"]
    # Exact numbers for Python callers and CSV files, by name. They stay in the hospital.
    data: dict[str, pd.DataFrame] = field(default_factory=dict)

    def pictures(self) -> Iterator[Picture]:
        for block in self.blocks:
            if isinstance(block, Picture):
                yield block
            elif isinstance(block, Section):
                yield from block.pictures()

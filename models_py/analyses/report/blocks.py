"""What a section of the report is made of. All of it is text or a picture, never markup."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import pandas as pd

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Table:
    caption: str
    cells: pd.DataFrame  # as they are to be shown, small counts already withheld


@dataclass(frozen=True)
class Picture:
    name: str  # of its file
    caption: str
    svg: str
    figure: "Figure" = field(compare=False, repr=False)


@dataclass(frozen=True)
class Section:
    """What an analysis returns.

    Parameters
    ----------
    heading
        In the report.
    blocks
        Paragraphs, tables, pictures and subsections. They leave the hospital in the report, so
        they must hold no patient's value and no small count.
    data
        Exact tables by name, for Python callers and CSV files. They stay in the hospital.

    Examples
    --------
    >>> api.Section("A note", ["Every site was scored."]).heading
    'A note'
    """

    heading: str
    blocks: Sequence["str | Table | Picture | Section"]
    data: dict[str, pd.DataFrame] = field(default_factory=dict)

    def pictures(self) -> Iterator[Picture]:
        for block in self.blocks:
            if isinstance(block, Picture):
                yield block
            elif isinstance(block, Section):
                yield from block.pictures()

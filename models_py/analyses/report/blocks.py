"""What a section of the report is made of. None of it holds a user's markup."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, NamedTuple

import pandas as pd

from models_py.base.spreadsheet import to_safe_csv

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Table:
    caption: str
    cells: pd.DataFrame  # as they are to be shown, small counts already withheld
    name: str = ""  # of its file; by default its section's
    # Shaped as `cells`: from 0 to 1 for a tint, to -1 for the opposite one, and NaN for none.
    shades: pd.DataFrame | None = None
    marked_rows: Sequence[int] = ()
    links: Sequence[str] = ()  # for each row, the `anchor` that its first cell leads to, or ""

    def csv(self) -> str:
        """With a byte-order mark, without which Excel garbles the dashes."""
        return "\N{BYTE ORDER MARK}" + to_safe_csv(self.cells)


class Panel(NamedTuple):
    """A part of a picture that can be read alone, so that a narrow page can stack them."""

    svg: str
    inches: float  # its width


class LegendLine(NamedTuple):
    colour: str
    dash: str  # as matplotlib names it
    width: float
    has_marker: bool


@dataclass(frozen=True)
class Picture:
    name: str  # of its file
    caption: str  # how to read it
    finding: str  # what it shows, for a reader who cannot see it
    svg: str
    panels: Sequence[Panel]
    legend: Mapping[str, LegendLine]
    figure: "Figure" = field(compare=False, repr=False)


class Notice(str):
    """A paragraph that a reader must not miss."""


@dataclass(frozen=True)
class Section:
    """What an analysis returns.

    Parameters
    ----------
    heading
        In the report.
    blocks
        Paragraphs, tables, pictures and subsections. They leave the hospital in the report, so
        they must hold no patient's value and no small count. A section without any is not shown.
    data
        Exact tables by name, for Python callers and CSV files. They stay in the hospital.
    is_folded
        Whether a subsection shows only its heading until it is opened. It is printed in full.
    anchor
        A subsection's id on the page, for links to it.

    Examples
    --------
    >>> api.Section("A note", ["Every site was scored."]).heading
    'A note'
    """

    heading: str
    blocks: Sequence["Block"]
    data: dict[str, pd.DataFrame] = field(default_factory=dict)
    is_folded: bool = False
    anchor: str = ""

    def pictures(self) -> Iterator[Picture]:
        """Those of its subsections too."""
        return (block for block in self._leaves() if isinstance(block, Picture))

    def tables(self) -> Iterator[Table]:
        """Those of its subsections too."""
        return (block for block in self._leaves() if isinstance(block, Table))

    def _leaves(self) -> Iterator["Block"]:
        for block in self.blocks:
            yield from block._leaves() if isinstance(block, Section) else [block]


Block = str | Table | Picture | Section


def with_table_names(section: Section, name: str) -> Section:
    """A table that has no name of its own takes this one."""

    def named(block: Block) -> Block:
        if isinstance(block, Section):
            return with_table_names(block, name)
        return replace(block, name=name) if isinstance(block, Table) and not block.name else block

    return replace(section, blocks=[named(block) for block in section.blocks])

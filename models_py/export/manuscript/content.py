"""What a manuscript is made of, whatever its format."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

PRIVATE_MARK = "PRIVATE: small counts are not withheld. Do not share this outside the hospital."
# Of A4 with margins of 15 mm, which holds a figure of a journal's full width.
MARGIN_MM, PAGE_MM = 15, (210, 297)
TEXT_MM = (PAGE_MM[0] - 2 * MARGIN_MM, PAGE_MM[1] - 2 * MARGIN_MM)


@dataclass(frozen=True)
class Heading:
    text: str
    level: int


@dataclass(frozen=True)
class Exhibit:
    number: str  # such as 2b or S1; the checklist has none
    stem: str  # of its files
    caption: str


@dataclass(frozen=True)
class Table(Exhibit):
    header: Sequence[str]
    rows: Sequence[Sequence[str]]

    @property
    def label(self) -> str:
        return f"Table {self.number}." if self.number else ""


@dataclass(frozen=True)
class Figure(Exhibit):
    finding: str
    svg: str
    size_mm: tuple[float, float]

    @property
    def label(self) -> str:
        return f"Figure {self.number}."

    @property
    def width_on_page_mm(self) -> float:
        """A tall one shrinks, to leave room for its caption."""
        width, height = self.size_mm
        return width * min(1, 0.85 * TEXT_MM[1] / height)


Block = Heading | str | Table | Figure
Kind = TypeVar("Kind", bound=Exhibit)


@dataclass(frozen=True)
class Manuscript:
    title: str
    stem: str
    is_private: bool
    blocks: Sequence[Block]

    def each(self, kind: type[Kind]) -> Iterator[Kind]:
        return (block for block in self.blocks if isinstance(block, kind))

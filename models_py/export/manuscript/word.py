"""One Word document, with tables that can be edited."""

import io
from collections.abc import Mapping
from datetime import UTC, datetime

import docx
from docx.document import Document
from docx.enum.section import WD_ORIENTATION
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml import OxmlElement, parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Mm, Pt, RGBColor
from docx.text.paragraph import Paragraph

from models_py.export.manuscript.columns import PADDING_MM, POINTS, columns_of
from models_py.export.manuscript.content import (
    MARGIN_MM,
    PAGE_MM,
    PRIVATE_MARK,
    Figure,
    Heading,
    Manuscript,
    Table,
)
from models_py.export.manuscript.figures import path_of

FONT = "Arial"
TABLE_STYLE = "Journal table"
LONGEST_TITLE = 255  # of a document's properties
# Rules above, below and under the heading, as journals print them. python-docx has no call for it.
RULES = (
    f"""<w:tblPr {nsdecls("w")}>
    <w:tblBorders><w:top w:val="single" w:sz="8"/><w:bottom w:val="single" w:sz="8"/></w:tblBorders>
    <w:tblCellMar>
    <w:left w:w="{Mm(PADDING_MM / 2).twips}" w:type="dxa"/>
    <w:right w:w="{Mm(PADDING_MM / 2).twips}" w:type="dxa"/>
    </w:tblCellMar></w:tblPr>""",
    f"""<w:tblStylePr {nsdecls("w")} w:type="firstRow">
    <w:tcPr><w:tcBorders><w:bottom w:val="single" w:sz="4"/></w:tcBorders></w:tcPr>
    </w:tblStylePr>""",
)


def word_files(manuscript: Manuscript, figures: Mapping[str, bytes]) -> dict[str, bytes]:
    document = _blank(manuscript)
    document.add_heading(manuscript.title, 0)
    for block in manuscript.blocks:
        match block:
            case Heading():
                document.add_heading(block.text, block.level)
            case Table():
                _add_table(document, block)
            case Figure():
                _add_figure(document, block, figures[path_of(block, "png")])
            case _:
                document.add_paragraph(block)
    content = io.BytesIO()
    document.save(content)
    return {f"{manuscript.stem}.docx": content.getvalue()}


def _blank(manuscript: Manuscript) -> Document:
    document = docx.Document()
    about = document.core_properties
    about.title, about.author, about.comments = manuscript.title[:LONGEST_TITLE], "", ""
    about.created = about.modified = datetime.now(UTC)
    _turn(document, is_landscape=False)
    if manuscript.is_private:
        mark = document.sections[0].header.paragraphs[0].add_run(PRIVATE_MARK)
        mark.bold, mark.font.size, mark.font.color.rgb = True, Pt(9), RGBColor(0xB0, 0, 0)

    styles = document.styles
    styles["Normal"].font.name = FONT
    for name in ("Title", "Heading 1", "Heading 2", "Heading 3", "Caption"):
        styles[name].font.color.rgb = RGBColor(0, 0, 0)
        for font in styles[name].element.xpath(".//w:rFonts"):  # the theme's, in place of ours
            font.getparent().remove(font)
    styles["Caption"].font.bold = False
    styles["Caption"].paragraph_format.space_before = Pt(6)
    table = styles.add_style(TABLE_STYLE, WD_STYLE_TYPE.TABLE)
    table.paragraph_format.space_before = table.paragraph_format.space_after = Pt(1.5)
    table.paragraph_format.line_spacing, table.font.size = 1, Pt(POINTS)
    table.element.extend(map(parse_xml, RULES))
    return document


def _turn(document: Document, is_landscape: bool) -> None:
    page = document.sections[-1]
    page.orientation = WD_ORIENTATION.LANDSCAPE if is_landscape else WD_ORIENTATION.PORTRAIT
    page.page_width, page.page_height = map(Mm, PAGE_MM[::-1] if is_landscape else PAGE_MM)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Mm(MARGIN_MM)
    page.header_distance = Mm(MARGIN_MM / 2)


def _add_caption(document: Document, exhibit: Table | Figure) -> Paragraph:
    caption = document.add_paragraph(style="Caption")
    if exhibit.label:
        caption.add_run(f"{exhibit.label} ").bold = True
    caption.add_run(exhibit.caption)
    return caption


def _add_table(document: Document, table: Table) -> None:
    columns = columns_of(table)
    if columns.is_landscape:
        document.add_section()
        _turn(document, is_landscape=True)
    _add_caption(document, table).paragraph_format.keep_with_next = True
    grid = document.add_table(0, len(table.header), TABLE_STYLE)
    grid.autofit = False
    for column, width in zip(grid.columns, columns.widths_mm, strict=True):
        column.width = Mm(width)
    for place, texts in enumerate([table.header, *table.rows]):
        for cell, text in zip(grid.add_row().cells, texts, strict=True):
            run = cell.paragraphs[0].add_run(text)
            run.font.size = Pt(columns.points)
            if place == 0:
                run.bold = cell.paragraphs[0].paragraph_format.keep_with_next = True
    rows = document.element.body.tbl_lst[-1].tr_lst
    for row in rows:
        row.get_or_add_trPr().append(OxmlElement("w:cantSplit"))
    rows[0].trPr.append(OxmlElement("w:tblHeader"))  # repeated on each page
    if columns.is_landscape:
        document.add_section()
        _turn(document, is_landscape=False)
    else:
        document.add_paragraph().paragraph_format.space_after = Pt(0)


def _add_figure(document: Document, figure: Figure, png: bytes) -> None:
    paragraph = document.add_paragraph()
    paragraph.paragraph_format.keep_with_next = True
    run = paragraph.add_run()
    run.add_picture(io.BytesIO(png), width=Mm(figure.width_on_page_mm))
    run.element.xpath(".//wp:inline")[0].attrib.update({"distL": "0", "distR": "0"})
    run.element.xpath(".//wp:docPr")[0].set("descr", figure.finding)
    _add_caption(document, figure)

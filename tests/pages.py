"""Reading a report as its reader does."""

import csv
import html
import io
import re
from urllib.parse import unquote

from models_py.base.spreadsheet import FORMULA_START


def words(page):
    """The text that the page shows."""
    body = re.sub(r"<style>.*?</style>|<wbr>|</?span.*?>", "", page, flags=re.DOTALL)
    return " ".join(html.unescape(re.sub("<.*?>", " ", body)).split())


def section(page, name):
    return page.split(f'<section id="{name}"')[1].split("</section>")[0]


def saved_tables(page, name):
    """The rows, header first, of each table that can be saved under this name."""
    links = re.findall(
        rf'download="(?:PRIVATE-)?{name}\.csv" href="data:[^,]*,%EF%BB%BF(.*?)"', page
    )
    tables = (csv.reader(io.StringIO(unquote(html.unescape(link)))) for link in links)
    return [
        [[re.sub(f"^'{FORMULA_START}", "", cell) for cell in row] for row in table]
        for table in tables
    ]


def saved_table(page, name):
    return saved_tables(page, name)[0]

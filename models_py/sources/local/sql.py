"""SQL over a table of text. Whatever a user wrote enters it as a literal."""

import glob
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa

from models_py.base.errors import WardhouseError
from models_py.base.quoting import literal
from models_py.sources.local.fields import Id, Time
from models_py.sources.local.mapping import Reading
from models_py.sources.local.text_table import TextTable
from models_py.sources.local.words import spelling_key

# In lower case. Spreadsheets write their errors in the user's language: #VALUE!, #WERT!, #NV.
_NONE = (
    r"\?+|\.+|…|_+|unknown|unk|not (known|available|recorded|documented)|missing|nan|null|<na>|\\n"
    r"|n\.a\.|k\. ?a\.|unbekannt|onbekend|inconnue?|desconocid[oa]"
    r"|#[¡¿]?[\pL/_ .]+0?[!?]|#(n/?[abdv]|n\.a\.|pole|getting_data)|#{3,}|err:\d{3}"
)
_NOT_AVAILABLE = "n/?a"
_DASHES = r"[\p{Pd}−]+"  # noqa: RUF001


def spellings(value: str) -> list[str]:
    """In lower case. A program that saves whole numbers as decimals writes 1 as 1.0."""
    value = value.strip().lower()
    endings = ["", ".0", ".00", ",0", ",00"] if value.lstrip("-").isdigit() else [""]
    return [value + ending for ending in endings]


def is_one_of(text: str, values: Iterable[str]) -> str:
    listed = ", ".join(literal(spelt) for value in values for spelt in spellings(value))
    return f"coalesce(lower({text}) in ({listed}), false)" if listed else "false"


def is_none(
    text: str, recode: Iterable[str] = (), is_id: bool = False, dash_is_no: str = "false"
) -> str:
    """Whether a value is a mark for "not known", to which `recode` gives no other meaning."""
    marks = _NONE if is_id else f"{_NONE}|{_NOT_AVAILABLE}"
    # Beside `recode: {x: true, "*": false}`, a dash is how a form says no.
    dash_is_no = "true" if "*" in recode else dash_is_no
    return f"""coalesce((
        regexp_full_match(lower({text}), {literal(marks)})
        or regexp_full_match({text}, {literal(_DASHES)}) and not {dash_is_no}
    ) and not {is_one_of(text, recode)}, false)"""


def recoded(text: str, recode: dict[str, Any]) -> str:
    cases = [f"when {is_one_of(text, [raw])} then {literal(new)}" for raw, new in recode.items()]
    return f"case {' '.join(cases)} else {literal(recode.get('*'))} end"


def clean_id(text: str) -> str:
    return rf"regexp_replace({text}, '^(\d+)[.,]00?$', '\1')"


def id_key(source_id: str) -> str:
    """A plain whole number is itself. A hash stays under 2^53, where floats are still exact."""
    return rf"""if(
        regexp_full_match({source_id}, '0|[1-9]\d{{0,17}}'),
        try_cast({source_id} as bigint),
        ('0x' || md5({source_id})[:13])::bigint + (1::bigint << 52)
    )"""


@dataclass
class TextSource:
    """A table of text as the view `name`, with `row_id` and what the ids need."""

    db: duckdb.DuckDBPyConnection
    text: TextTable
    reading: Reading
    name: str

    def __post_init__(self) -> None:
        paths = [str(file) for file in self.text.raw_files]
        # A file is named by its path below the folder that all share.
        shared = len(os.path.commonpath({file.parent for file in self.text.raw_files} or {Path()}))
        names = [re.sub(r"\.\w+(\.gz)?$", "", path[shared + 1 :], flags=re.I) for path in paths]
        files = pa.table({"file": range(len(names)), "file_name": pa.array(names, pa.string())})
        self.db.register(f"{self.name}_files", files)
        path = literal(glob.escape(str(self.text.path)))
        self.db.execute(f"""
            create view {self.name} as
            select * exclude (file_row_number), file_row_number as row_id
            from read_parquet({path}, file_row_number = true, hive_partitioning = false)
        """)

    def time(self, time: Time) -> str:
        text = self.text.column(time.column) if time.column else literal(time.value)
        if not time.clock:
            return text
        date = f"regexp_replace({text}, '[ T]00:00[:.0]*$', '')"
        # Excel and SQL Server put a time of day on the first day of their calendars.
        clock = (
            rf"regexp_replace({self.text.column(time.clock)}, '^\S*(1899|1900|1970)\S*?[ T]', '')"
        )
        # The models take 23:59:59 for a date alone.
        return f"{date} || ' ' || coalesce({clock}, '23:59:59')"

    def add_ids(self, given: Id, is_name: bool = False) -> None:
        """The view `<name>_keyed`, with each row's `source_id` and its number, `key`."""
        name, files = self.name, f"{self.name}_files"
        if given.column:
            link, text = self.text.column(given.column), clean_id("link")
            unknown = is_none("link", is_id=True)
            mangled = rf"regexp_full_match({link}, '\d[.,]\d+[eE]\+\d+')"
            self.refuse(
                f"select file, {literal(given.column)}, {link} from {name} where {mangled}",
                "an id that a spreadsheet has rounded. Export the column as text",
            )
            links = f"from (select distinct {link} as link from {name}) where not {unknown}"
        elif given.origin == "file_name":
            link, text = "file", "parse_filename(file_name)"
            links = f"select file as link, file_name from {files}"
        else:
            link = "row_id"
            text = "file_name || ':' || row_number() over (partition by file_name order by link)"
            links = f"select row_id as link, file_name from {name} join {files} using (file)"
        key = id_key(spelling_key("source_id") if is_name else "source_id")
        self.db.execute(f"""
            create table {name}_ids as
            select link, {text} as source_id, {key} as key from ({links});
            create view {name}_keyed as
            select * exclude (link) from {name} left join {name}_ids on {link} = link
        """)

    def refuse(self, query: str, problem: str) -> None:
        """Stop at the first file, column and value that `query` finds."""
        if first := self.db.execute(f"from ({query}) order by all limit 1").fetchone():
            file, column, value = first
            place = f"{self.text.raw_files[file]}: column {column}"
            raise WardhouseError(f"{place} holds '{value[:80]}', {problem}.")

"""The settings that say where a table's files are and how they are written."""

from models_py.sources.drafting.document import Entry
from models_py.sources.drafting.extract import SampledSource
from models_py.sources.local.files import is_text


def file_entries(source: SampledSource) -> list[Entry]:
    count = len(source.files)
    entries = [Entry("file", source.pattern, f"{count:,} files" if count > 1 else "")]
    if source.reading.sheet:
        entries.append(Entry("sheet", source.reading.sheet))
    if source.reading.encoding != "utf-8":
        entries.append(Entry("encoding", source.reading.encoding, "the file is not UTF-8"))
    # Numbers that are stored as numbers have no decimal mark.
    has_marks = is_text(source.files[0]) or source.decimal_marks == [","]
    settings = {
        "decimal": source.decimal_marks if has_marks else [],
        "date_order": source.date_orders,
    }
    for key, options in settings.items():
        if options:
            doubt = f"the values do not settle whether it is '{options[0]}' or '{options[-1]}'"
            entries.append(Entry(key, options[0], doubt=doubt if len(options) > 1 else ""))
    return entries

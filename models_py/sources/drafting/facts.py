"""What a table says about each stay: its times, the patient's age and sex, the outcome."""

from typing import Any

import pandas as pd

from models_py.sources.drafting.cells import NUMBER, TIMESTAMP, median, mostly
from models_py.sources.drafting.document import Entry
from models_py.sources.drafting.extract import SampledSource
from models_py.sources.drafting.roles import column_for, named_as, time_unit
from models_py.sources.drafting.tables import long_layout
from models_py.sources.drafting.vocabulary import word_lists, words

TIMES = ("start", "end", "hospital_admission", "hospital_discharge", "death", "birth_date")
MEANINGS = {"sex": "sex", "died_in_unit": "died", "died_in_hospital": "died"}
PATIENT_FACTS = ("age", *MEANINGS, "hospital_id")
VAGUE_NAMES = {
    "death": "a date alone does not place a death within the stay",
    "died_in_unit": "this could be death in the unit, or `died_in_hospital`",
}
MAX_CATEGORIES = 12


def stay_facts(source: SampledSource, roles: tuple[str, ...]) -> list[Entry]:
    """Entries whose values are in the long form, `{column: ...}`."""
    entries = []
    layout = long_layout(source)
    for role in roles:
        candidates: list[tuple[dict[str, Any], pd.Series, bool]] = [
            ({"column": name}, source.rows[name], is_sure)
            for name, is_sure in named_as(role, source.columns)
        ]
        if "value" in layout:
            codes, values = source.rows[layout["code"]], source.rows[layout["value"]]
            candidates += [
                ({"column": values.name, "where": {codes.name: code}}, values[codes == code], sure)
                for code, sure in named_as(role, codes.dropna().unique())
            ]
        facts = [
            _fact(role, where, cells.dropna(), is_sure) for where, cells, is_sure in candidates
        ]
        entries += [fact for fact in facts if fact][:1]
    return entries


def length_of_stay(source: SampledSource) -> Entry | None:
    """The end of a stay, from a column of its length."""
    for column in source.columns:
        unit, rest = time_unit(column)
        if named_as("length", [rest]) and mostly(source.rows[column], NUMBER):
            doubt = "" if unit else "give its unit, and check that it is not the stay in hospital"
            typical = median(source.rows[column], source.decimal_marks)
            note = "" if typical is None else f"median {typical:g}"
            return Entry("end", {"column": column, "unit": unit or "UNIT"}, note, doubt)
    return None


def is_per_stay(source: SampledSource) -> bool:
    """Whether the table describes stays or patients, rather than what happened to them."""
    if long_layout(source) or column_for(source, "result_time"):
        return False
    return bool(stay_facts(source, (*TIMES, *PATIENT_FACTS)) or length_of_stay(source))


def _fact(role: str, where: dict[str, Any], cells: pd.Series, is_sure: bool) -> Entry | None:
    if cells.empty or (role in TIMES and not mostly(cells, TIMESTAMP)):
        return None
    doubt = "" if is_sure else VAGUE_NAMES[role]
    if role == "age" and not mostly(cells, NUMBER):
        doubt = "not all its values are numbers"
    if role not in MEANINGS:
        return Entry(role, where, doubt=doubt)
    values = sorted({value.lower(): value for value in cells.unique()}.values())
    if len(values) > MAX_CATEGORIES:
        return None
    lists = word_lists("columns")["meanings"]
    meaning_of = {
        name: meaning
        for meaning, names in (lists[MEANINGS[role]] | {"": lists["unknown"]}).items()
        for name in map(words, names.split("|"))
    } | dict.fromkeys(map(words, ("NA", "N/A")), "")
    # The minus of -1 is no word, and -1 is not a yes.
    meanings = {
        value: None if value.startswith("-") else meaning_of.get(words(value)) for value in values
    }
    if None in meanings.values():
        doubt = "; ".join(filter(None, [doubt, "say what each value marked ? means"]))
    recode = {value: meaning or "?" for value, meaning in meanings.items() if meaning != ""}
    missing = [value for value, meaning in meanings.items() if meaning == ""]
    return Entry(
        role, where | {"recode": recode} | ({"missing": missing} if missing else {}), doubt=doubt
    )

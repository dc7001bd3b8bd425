"""Hand-written raw rows that hold a database's known traps, one stay for each trap."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from models_py.sources.landing.formats import load_format
from tests.support import rows, write_raw

ADMITTED = datetime(2150, 3, 10, 8, 0, 30)


def at(minute):
    return ADMITTED + timedelta(minutes=minute)


@dataclass
class Trap:
    """`raw` maps tables to rows; `stay` overrides columns of the tables that define the stay."""

    name: str
    raw: dict = field(default_factory=dict)
    stay: dict = field(default_factory=dict)
    query: str = "select concept, minute, round(value, 3) from core.measurements"
    expected: list = field(default_factory=list)

    def __str__(self):
        return self.name


DOSES = "select concept, start_minute, end_minute, round(value, 3) from core.treatments"
EPISODES = "select start_minute, end_minute, kind from derived.ventilation_episodes"
KNOWN = "select concept, minute, known_minute, value from core.measurements"


def write_traps(folder, format_name, traps, stay_rows):
    """`stay_rows(n)` gives the rows of an ordinary stay, by table."""
    layout = load_format(format_name).tables
    tables = defaultdict(list)
    for number, trap in enumerate(traps, start=1):
        ids = ("subject_id", "hadm_id", "stay_id", "icustay_id", "patientunitstayid")
        ids += ("hospitalization_id", "person_id", "visit_occurrence_id")
        ids += ("patientid", "admissionid")
        for table, row in stay_rows(number).items():
            changed = {
                key: value for key, value in trap.stay.items() if key in layout[table].columns
            }
            tables[table].append({**row, **changed})
        for table, given in trap.raw.items():
            keys = {key: number for key in ids if key in layout[table].columns}
            tables[table] += [{**keys, **row} for row in given]
    write_raw(folder, format_name, **tables)


def found(store, site, traps, trap):
    number = "stay_id // 1000" if site == "clif" else "stay_id"
    stay = f"site = '{site}' and {number} = {traps.index(trap) + 1}"
    joiner = "and" if " where " in trap.query else "where"
    return rows(store, f"{trap.query} {joiner} {stay} order by all")

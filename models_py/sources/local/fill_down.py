"""Empty cells that stand for the value above them."""

import pandas as pd
import pyarrow as pa

from models_py.base.errors import WardhouseError, unknown_name
from models_py.sources.local.mapping import EventTable, Keyed, Stays

FILE = ""  # no column of a mapping has this name
# By column, those whose change ends its run. Each comes after those that it depends on.
Runs = dict[str, list[str]]
_OF_PATIENT = ("admission_id", "sex", "birth_date", "ethnicity", "language")


def runs_of(part: Keyed | Stays, facts: dict[str, list[str]], read: list[str]) -> Runs:
    """How far each column's values reach. `facts` has the part's columns by setting of `stays`."""
    if not part.fill_down:
        return {}
    key = part.stay_id if isinstance(part, Stays) else part.key[1]
    assert key
    patient = facts.get("patient_id", [])
    if key.origin == "row_number" and not patient:
        raise WardhouseError(f"each row of {part.file} has its own id, so it takes no `fill_down`.")
    owners = [*patient, *facts.get("admission_id", [])] if part.stay_id else []
    ids = list(dict.fromkeys(map(_name, [*owners, *key.columns()])))
    runs = {name: ids[:at] for at, name in enumerate(ids)}
    if patient and part.stay_id:
        lasting = [_name(name) for setting in _OF_PATIENT for name in facts.get(setting, [])]
        runs |= {name: [*map(_name, patient)] for name in lasting if name not in runs}
    if isinstance(part, EventTable) and part.code:
        runs.setdefault(_name(part.code), ids)
        for name in filter(None, (part.value, part.unit)):
            runs.setdefault(_name(name), [*ids, _name(part.code)])
    for name in map(_name, part.fill_down):
        if name not in map(_name, read):
            raise unknown_name("mapped column in fill_down", name, {*map(_name, read)})
        runs.setdefault(name, ids)
    return runs


def _name(column: str) -> str:
    return column.strip().lower()


class FillDown:
    """Fills the batches of one table, in order."""

    def __init__(self, columns: list[str], runs: Runs) -> None:
        self.columns, self.runs = [*map(_name, columns)], runs
        self.last_row = pd.DataFrame()

    def __call__(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        above = len(self.last_row)
        rows = batch.select([FILE, *self.runs]).to_pandas()
        rows = pd.concat([self.last_row, rows], ignore_index=True) if above else rows
        for name, bounds in self.runs.items():
            owners = rows[[FILE, *bounds]].fillna(dict.fromkeys(bounds, ""))
            run = (owners != owners.shift()).any(axis=1).cumsum()
            rows[name] = rows[name].groupby(run).ffill()
        self.last_row = rows.tail(1)
        for name in self.columns:
            filled = pa.array(rows[name].iloc[above:], pa.string())
            cells = filled.combine_chunks() if isinstance(filled, pa.ChunkedArray) else filled
            batch = batch.set_column(batch.schema.get_field_index(name), name, cells)
        return batch

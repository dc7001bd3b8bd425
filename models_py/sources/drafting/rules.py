"""A drafted rule for each code of a long table, or each column of a wide one."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from math import ceil

import numpy as np
import pandas as pd

from models_py.sources.drafting.cells import median
from models_py.sources.drafting.document import Entry, simplest
from models_py.sources.drafting.extract import SampledSource
from models_py.sources.drafting.names import LONGEST_NAME
from models_py.sources.drafting.proposal import Proposal, propose
from models_py.sources.drafting.roles import column_for
from models_py.sources.drafting.vocabulary import concepts
from models_py.sources.units import spelling

VALUES_KEPT = 2_000
MAX_CODES = 5_000
MAX_UNMAPPED_SHOWN = 200
MAX_LABELS = 10
# The median of fewer rows says little about their unit.
FEW_ROWS = 30


@dataclass
class SampledItem:
    """What the sample holds for one code or column."""

    name: str
    labels: dict[str, None] = field(default_factory=dict)  # a set that keeps its order
    rows_by_unit: Counter[str] = field(default_factory=Counter)
    values_by_unit: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))

    def add(self, unit: str, values: np.ndarray) -> None:
        self.rows_by_unit[unit] += len(values)
        kept = self.values_by_unit[unit]
        if len(kept) < VALUES_KEPT:
            step = max(ceil(len(values) / VALUES_KEPT), 1)
            kept += filter(None, values[::step])


def column_items(source: SampledSource, columns: list[str]) -> list[SampledItem]:
    items = [SampledItem(column, {column: None}) for column in columns]
    for item in items:
        item.add("", source.rows[item.name].dropna().to_numpy())
    return items


def code_items(
    source: SampledSource, layout: dict[str, str], dictionary: dict[str, str]
) -> list[SampledItem]:
    """A code is described by all its labels and specimens, so that one of urine vetoes it."""
    code, value, unit = layout["code"], layout.get("value"), layout.get("unit")
    label = column_for(source, "label") or code
    details = [column_for(source, role) for role in ("loinc", "qualifier")]
    describing = [column for column in (label, *details) if column]
    keys = list(dict.fromkeys(filter(None, [code, unit, *describing])))
    items: dict[str, SampledItem] = {}
    for rows in source.stream(list(dict.fromkeys([*keys, value or code]))):
        rows = rows[rows[code].str.len() <= LONGEST_NAME]
        # Plain arrays: a Series for each code of each batch costs more than reading the file.
        described = rows[keys].fillna("")
        texts, values = described.to_numpy(), rows[value or code].fillna("").to_numpy()
        for places in sorted(described.groupby(keys).indices.values(), key=lambda at: at[0]):
            said = dict(zip(keys, texts[places[0]], strict=True))
            name = said[code]
            if name.lower() not in items and len(items) >= MAX_CODES:
                continue
            item = items.setdefault(name.lower(), SampledItem(name))
            item.add(said[unit] if unit else "", values[places])
            if label == code:
                said[label] = dictionary.get(name, name)
            if len(item.labels) < MAX_LABELS:
                item.labels |= dict.fromkeys(filter(None, (said[column] for column in describing)))
    return list(items.values())


def rule_entries(source: SampledSource, items: list[SampledItem], kind: str | None) -> list[Entry]:
    """The sure rules, the unsure ones, then what has no concept; each by falling count."""
    items = sorted(items, key=lambda item: -item.rows_by_unit.total())
    entries = [_rule(source, item, kind) for item in items]
    if "heart_rate" not in map(concept_of, entries):
        for entry in entries:
            if concept_of(entry) == "spo2" and "spo2" not in (entry.key + entry.note).lower():
                entry.doubt = entry.doubt or "away from vital signs, it may be a blood gas's so2"
    mapped = [entry for entry in entries if not entry.is_unmapped]
    unmapped = [entry for entry in entries if entry.is_unmapped]
    return sorted(mapped, key=lambda entry: not entry.is_on) + unmapped[:MAX_UNMAPPED_SHOWN]


def concept_of(rule: Entry) -> str:
    return rule.value["concept"] if isinstance(rule.value, dict) else rule.value


def _rule(source: SampledSource, item: SampledItem, kind: str | None) -> Entry:
    # Units in brackets come last, where they are looked for.
    label = " ".join(sorted(item.labels, key=lambda text: text.endswith((")", "]")))) or item.name
    medians = {
        unit: median(pd.Series(item.values_by_unit[unit], dtype="str"), source.decimal_marks)
        for rank, (unit, rows) in enumerate(item.rows_by_unit.most_common())
        if rank == 0 or rows >= FEW_ROWS
    }
    by_unit = {unit: propose(label, medians[unit], unit or None, kind) for unit in medians}
    usual = next(iter(medians))
    facts = [label if label != item.name else "", f"{item.rows_by_unit.total():,} rows"]
    facts.append("" if medians[usual] is None else f"median {medians[usual]:g} {usual}".strip())
    note = ", ".join(filter(None, facts))
    key = f"~^{re.escape(item.name)}$" if item.name.startswith("~") else item.name
    main = by_unit[usual]
    # "Pain type" and "pulse quality" hold words, and would bury the guesses worth a look.
    is_noise = (
        main and main.name_doubt and medians[usual] is None and concepts()[main.concept].typical
    )
    if main is None or is_noise:
        return Entry(key, "ignore", f"UNMAPPED: {note}", is_unmapped=True)

    proposals = {unit: proposal for unit, proposal in by_unit.items() if proposal}
    doubts = [proposal.doubt for proposal in proposals.values()]
    units = {spelling(unit) for unit in item.rows_by_unit if unit}
    forced = any(proposal.unit.overrules for proposal in proposals.values())
    if len({proposal.concept for proposal in proposals.values()}) > 1 or (
        forced and len(units) > 1
    ):
        doubts.append("its rows have different units")
    if _is_presence(main) and (kind != "treatment" or medians[usual] == 0):
        doubts.append("every row would count as a yes")
    rule = _settings(main, proposals.get(""))
    return Entry(key, simplest(rule), note, "; ".join(dict.fromkeys(filter(None, doubts))))


def _is_presence(proposal: Proposal) -> bool:
    concept = concepts()[proposal.concept]
    return concept.kind == "treatment" and concept.scale == "flag"


def _settings(main: Proposal, of_rows_without_unit: Proposal | None) -> dict[str, str]:
    rule = {"concept": main.concept}
    if _is_presence(main):
        return rule | {"value_set": "present"}
    if main.unit.overrules and main.unit.unit:
        return rule | {"unit": main.unit.unit, "force_unit": "true"}
    if of_rows_without_unit and of_rows_without_unit.unit.unit:
        return rule | {"unit": of_rows_without_unit.unit.unit}
    return rule

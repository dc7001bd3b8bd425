"""Which table lists the stays, and how the other tables name them."""

from dataclasses import dataclass, replace

from models_py.sources.drafting.document import Entry, simplest
from models_py.sources.drafting.extract import SampledSource
from models_py.sources.drafting.facts import (
    PATIENT_FACTS,
    TIMES,
    is_per_stay,
    length_of_stay,
    stay_facts,
)
from models_py.sources.drafting.reading import file_entries
from models_py.sources.drafting.roles import ID_ROLES, column_for, event_time
from models_py.sources.drafting.tables import long_layout

FILE_NAME = {"from": "file_name"}
# The share of a table's ids that must be among those of the stays.
LEAST_OVERLAP = 0.5


@dataclass
class StayListing:
    source: SampledSource
    id_column: str | None  # none where each file is a stay
    is_own_table: bool  # otherwise `source` holds events

    def key_of(self, other: SampledSource) -> Entry:
        """How the rows of a table name a stay or, failing that, a patient."""
        if other is self.source:
            return Entry("stay_id", self.id_column or FILE_NAME)
        if hospital := hospital_id(other):
            return Entry("hospital_id", hospital)
        patient = column_for(self.source, "patient_id")
        for setting, ours in (("stay_id", self.id_column), ("patient_id", patient)):
            if setting == "patient_id" and not ours:
                break
            roles = [
                role for role in ID_ROLES if ours is None or column_for(self.source, role) == ours
            ]
            # The stays' `id` is the events' `stay_id`; the events' own `id` numbers their rows.
            roles = [*ID_ROLES] if roles == ["any_id"] else roles
            for theirs in filter(None, (column_for(other, role) for role in roles)):
                if self._overlaps(ours, _ids(other, theirs)):
                    return Entry(setting, theirs)
        if len(other.files) > 1 and self._overlaps(self.id_column, _ids(other, None)):
            return Entry("stay_id", FILE_NAME)
        return Entry("stay_id", "COLUMN", doubt=f"no column has the ids of {self.source.title}")

    def _overlaps(self, column: str | None, theirs: set[str]) -> bool:
        if column and not self.source.is_whole:
            return True  # two samples need not meet, so the names have to do
        ours = _ids(self.source, column)
        return len(ours & theirs) >= LEAST_OVERLAP * min(len(ours), len(theirs))


def _ids(source: SampledSource, column: str | None) -> set[str]:
    if column:
        return {*source.rows[column].dropna().unique()}
    return {path.name.partition(".")[0] for path in source.files}


def _id_columns(source: SampledSource) -> list[str]:
    return list(filter(None, (column_for(source, role) for role in ID_ROLES)))


def unique_id(source: SampledSource) -> str | None:
    """The id that each row has to itself, if the table describes stays or patients."""
    unique = [name for name in _id_columns(source) if source.rows[name].dropna().is_unique]
    # Events have a number each as well.
    if unique == [column_for(source, "any_id")] and not stay_facts(source, ("start", "age")):
        return None
    return unique[0] if unique and is_per_stay(source) else None


def hospital_id(source: SampledSource) -> str | None:
    """The id that each row has to itself, if the table lists hospitals."""
    column = column_for(source, "hospital_id")
    if column is None or _id_columns(source) or len(source.files) > 1:
        return None
    return column if source.rows[column].is_unique else None


def find_stays(sources: list[SampledSource]) -> StayListing | None:
    def score(source: SampledSource) -> tuple[bool, int]:
        times = stay_facts(source, ("start", "end"))
        length = length_of_stay(source)
        is_timed = bool(times) or bool(length and length.is_on)
        return is_timed, len(times) + len(stay_facts(source, PATIENT_FACTS))

    best = max(filter(unique_id, sources), key=score, default=None)
    if best and score(best)[0]:
        return StayListing(best, unique_id(best), is_own_table=True)
    events = [source for source in sources if not unique_id(source)]
    events = [source for source in events if _id_columns(source) or len(source.files) > 1]
    if not events:
        return None
    largest = max(events, key=lambda source: (not event_time(source)[1], len(source.rows)))
    return StayListing(largest, next(iter(_id_columns(largest)), None), is_own_table=False)


def stays_entry(
    stays: StayListing, others: list[SampledSource], names: dict[SampledSource, str]
) -> Entry:
    """`others` are further tables with a row per stay, patient or hospital."""
    source = stays.source
    if stays.is_own_table:
        place = [*file_entries(source), stays.key_of(source)]
        facts = stay_facts(source, (*TIMES, *PATIENT_FACTS))
        if all(fact.key != "end" for fact in facts):
            unknown = Entry("end", {"column": "COLUMN"}, doubt="no column was recognised")
            facts.append(length_of_stay(source) or unknown)
    else:
        place = [Entry("table", names[source], "no file lists the stays")]
        facts = [*_span_of_events(source), *stay_facts(source, PATIENT_FACTS)]
    is_timed = any(fact.key == "start" and fact.is_on for fact in facts)
    # Without a start, the stays of an admission cannot be put in order.
    for role in ("patient_id", "admission_id") if is_timed else ("patient_id",):
        if column := column_for(source, role):
            place.append(Entry(role, column))

    joined = []
    for other in sorted(others, key=lambda table: bool(hospital_id(table))):
        key = stays.key_of(other)
        settled = {entry.key for entry in place + facts if entry.is_on}
        if key.key == "hospital_id" and key.key not in settled:
            key.doubt = "the stays name no hospital"
        block = [*file_entries(other), replace(key, doubt="")]
        joined.append(Entry(names[other], doubt=key.doubt, children=block))
        for fact in _joined_facts(other, key.key, is_timed):
            if fact.key in settled:
                continue
            # A patient's death is not the outcome of each of their stays.
            is_vague = key.key == "patient_id" and fact.key not in ("sex", "birth_date")
            doubt = key.doubt or ("it is per patient, not per stay" if is_vague else fact.doubt)
            facts.append(replace(fact, value={"table": names[other]} | fact.value, doubt=doubt))
    if any(fact.key == "age" and fact.is_on for fact in facts) or not is_timed:
        facts = [fact for fact in facts if fact.key != "birth_date"]
    place += [Entry("joined", children=joined)] if joined else []
    written = [replace(fact, value=simplest(fact.value)) for fact in facts]
    return Entry("stays", children=place + written)


def _joined_facts(source: SampledSource, key: str, is_timed: bool) -> list[Entry]:
    if key == "hospital_id":
        return stay_facts(source, ("region",))
    other_times = tuple(time for time in TIMES if time not in ("start", "end"))
    facts = stay_facts(source, PATIENT_FACTS + (other_times if is_timed else ()))
    if key == "stay_id":
        facts += filter(None, [*stay_facts(source, ("patient_id",)), length_of_stay(source)])
    return facts


def _span_of_events(source: SampledSource) -> list[Entry]:
    time, doubt = event_time(source)
    time = time or {"column": "COLUMN", "unit": "UNIT"}
    last = Entry("observed_until", time | {"take": "max"}, "the time of the last row", doubt)
    if "unit" in time:
        return [last]
    if not long_layout(source) and len(stated := stay_facts(source, ("start", "end"))) == 2:
        return stated
    return [
        Entry("start", time | {"take": "min"}, doubt="the first row may precede the stay"),
        last,
    ]

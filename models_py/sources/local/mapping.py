"""The mapping file of a `local` site. docs/local.md describes each setting."""

import codecs
from typing import Annotated, Literal, Self
from zoneinfo import available_timezones

from pydantic import AfterValidator, Field, field_validator, model_validator

from models_py.base.errors import unknown_name
from models_py.base.settings_file import Block, OneOrMore
from models_py.sources.landing.databases import database_name
from models_py.sources.local.fields import Fact, Id, Time
from models_py.sources.local.rules import AddedConcept, CodeRule, Name

STAYS = "stays"  # the stays' name in the ledger
Facts = OneOrMore[Fact]  # the first that has a value counts


class Reading(Block):
    """How files are written. Given for the whole mapping, and again where a table differs."""

    encoding: str = "utf-8"
    decimal: Literal[".", ","] | None = None
    date_order: Literal["dmy", "mdy"] | None = None
    time_zone: str | None = None
    missing: OneOrMore[str] = []
    sheet: str | None = None

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, given: str) -> str:
        try:
            "".encode(given)  # unlike a lookup, this refuses codecs such as base64
        except LookupError:
            raise ValueError(f"Unknown encoding '{given}'. Try utf-8, cp1252 or utf-16") from None
        return codecs.lookup(given).name

    @field_validator("time_zone")
    @classmethod
    def _known_zone(cls, given: str | None) -> str | None:
        if given and given not in (zones := available_timezones()):
            # Without the choices: there are some 600.
            raise ValueError(str(unknown_name("time zone", given, zones)).split(" Choices")[0])
        return given


class Keyed(Reading):
    """Files whose rows name a stay, or only a patient."""

    file: str
    fill_down: OneOrMore[str] = []
    stay_id: Id | None = None
    patient_id: Id | None = None

    @property
    def key(self) -> tuple[str, Id]:
        """The setting that ties a row to stays, and where its ids are."""
        return next((name, given) for name, given in self if isinstance(given, Id))

    @model_validator(mode="after")
    def _has_one_key(self) -> Self:
        fields = type(self).model_fields
        keys = [name for name in fields if fields[name].annotation == Id | None]
        if sum(getattr(self, name) is not None for name in keys) != 1:
            raise ValueError(f"Give either `{'` or `'.join(keys)}`")
        return self


class Joined(Keyed):
    """More facts about each stay, patient or hospital."""

    hospital_id: Id | None = None


class Code(CodeRule):
    missing: OneOrMore[str] = []
    recode: dict[str, float] = {}
    multiply: float = 1


class EventTable(Keyed):
    time: Time
    result_time: Time | None = None
    end: Time | None = None
    entry_id: str | None = None  # tells two equal doses from one row repeated
    # Long: a value a row.
    code: str | None = None
    value: str | None = None
    unit: str | None = None
    codes: dict[str, Code] = {}
    # Wide: a value a column.
    columns: dict[str, Code] = {}

    @property
    def times(self) -> list[Time]:
        return [time for time in (self.time, self.result_time, self.end) if time]

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        is_long = self.code or self.value or self.unit or self.codes
        if (is_long and self.columns) or not (self.code or self.columns):
            raise ValueError(
                "Give `code` and `codes` for a long table, or `columns` for a wide one"
            )
        if len({time.unit is None for time in self.times}) > 1:
            raise ValueError("A table's times must be all timestamps or all offsets")
        if self.patient_id and self.time.unit:
            raise ValueError("Offsets count from the start of a stay, so they need `stay_id`")
        return self


class Stays(Reading):
    file: str | None = None
    fill_down: OneOrMore[str] = []
    stay_id: Id | None = None
    table: str | None = None  # in place of both: the stays that this one of `tables` names
    joined: dict[Name, Joined] = {}

    patient_id: Facts = []
    admission_id: Facts = []
    hospital_id: Facts = []
    region: Facts = []
    setting: Facts = [Fact(value="icu")]
    unit_type: Facts = []
    is_step_down: Facts = []
    age: Facts = []
    birth_date: Facts = []
    sex: Facts = []
    ethnicity: Facts = []
    language: Facts = []
    admission_type: Facts = []
    admission_year: Facts = []
    admission_month: Facts = []
    arrival_mode: Facts = []
    start: Facts = []
    end: Facts = []
    observed_until: Facts = []
    hospital_admission: Facts = []
    hospital_discharge: Facts = []
    death: Facts = []
    died_in_unit: Facts = []
    died_in_hospital: Facts = []
    discharged_to: Facts = []
    attributes: dict[Name, Facts] = {}
    outcomes: dict[Name, Facts] = {}

    def facts(self) -> dict[str, list[Fact]]:
        """By setting, with the site's own as `attributes.x` and `outcomes.x`."""
        shared = {name: given for name, given in self if isinstance(given, list)}
        del shared["missing"], shared["fill_down"]
        added = {"attributes": self.attributes, "outcomes": self.outcomes}
        return shared | {
            f"{kind}.{name}": facts for kind in added for name, facts in added[kind].items()
        }

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        from_file = self.file and self.stay_id and not self.table
        from_table = self.table and not (self.file or self.stay_id)
        if not (from_file or from_table):
            raise ValueError("Give `file` and `stay_id`, or `table`")
        if self.table and self.fill_down:
            raise ValueError(f"`fill_down` belongs to the table '{self.table}'")
        if not (self.end or self.observed_until):
            raise ValueError("Give `end`, or `observed_until` if the extract does not have it")
        if any(fact.unit for fact in self.start + self.birth_date):
            raise ValueError("`start` and `birth_date` are timestamps, which have no `unit`")
        later = self.end + self.observed_until + self.hospital_discharge + self.death
        times = later + self.hospital_admission + self.birth_date
        if not self.start and any(time.unit is None for time in times):
            raise ValueError("Without `start`, each time is an offset and needs a `unit`")
        if self.admission_id and not (self.start or self.hospital_admission):
            raise ValueError("`admission_id` needs `start` or `hospital_admission` to order stays")
        ending = later + self.died_in_unit + self.died_in_hospital + self.discharged_to
        ending += [fact for facts in self.outcomes.values() for fact in facts]
        known_later = [
            (fact.table, fact.column.lower(), fact.where) for fact in ending if fact.column
        ]
        for name, facts in self.attributes.items():
            read = [(fact.table, (fact.column or "").lower(), fact.where) for fact in facts]
            if any(column in known_later for column in read):
                raise ValueError(
                    f"The attribute {name} reads a column that also says how the stay ended. "
                    "Attributes become features, so they must be known at admission"
                )
        for facts in self.facts().values():
            for fact in facts:
                if fact.table and fact.table not in self.joined:
                    raise ValueError(unknown_name("joined table", fact.table, self.joined))
        return self


class Mapping(Reading):
    database: Annotated[str, AfterValidator(database_name)] | None = None
    population: str | None = None
    stays: Stays
    tables: dict[Name, EventTable] = Field(min_length=1)
    concepts: dict[Name, AddedConcept] = {}

    def reading_of(self, part: Reading) -> Reading:
        given = {
            name: getattr(part if name in part.model_fields_set else self, name)
            for name in Reading.model_fields
        }
        return Reading.model_construct(**given)

    @model_validator(mode="after")
    def _parts_fit(self) -> Self:
        names = [STAYS, *self.stays.joined, *self.tables]
        if twice := [name for name in names if names.count(name) > 1]:
            raise ValueError(f"Two tables are named '{twice[0]}'")
        if self.stays.table:
            with_stays = [name for name, table in self.tables.items() if table.stay_id]
            if self.stays.table not in with_stays:
                raise ValueError(unknown_name("table with a stay_id", self.stays.table, with_stays))
        for name, keyed in (self.stays.joined | self.tables).items():
            key, _ = keyed.key
            if key != "stay_id" and not getattr(self.stays, key):
                owners = key.replace("_id", "s")
                raise ValueError(f"Table '{name}' names {owners}, so `stays` needs `{key}`")
        for name, table in self.tables.items():
            if table.time.unit is None and not self.stays.start:
                raise ValueError(
                    f"Table '{name}' has timestamps, so `stays` needs `start`. "
                    "If its times are offsets, give their `unit`"
                )
        return self

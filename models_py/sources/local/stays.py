"""A local site's stays, from their own file or a table's rows, and the files joined to them."""

import duckdb

from models_py.base.errors import WardhouseError
from models_py.base.quoting import literal
from models_py.sources.local.births import settle_births
from models_py.sources.local.facts import DATES, FLAGS, MOMENTS, is_timestamp, pick, read_fact
from models_py.sources.local.fields import Fact, Id
from models_py.sources.local.mapping import STAYS, Keyed, Mapping, Reading
from models_py.sources.local.sql import TextSource, id_key
from models_py.sources.local.times import read_timestamps
from models_py.sources.local.typed_table import TypedTable
from models_py.sources.local.words import spelling_key

_TIME = """struct(
    second bigint, day date, lacks_century boolean,
    is_date boolean, clock bigint, may_be_utc boolean
)"""
_TYPES = {
    **dict.fromkeys(FLAGS, "boolean"),
    **dict.fromkeys(MOMENTS + DATES, _TIME),
    **dict.fromkeys(("age", "admission_year", "admission_month"), "double"),
}
_JOIN_KEYS = {"patient_id": "patient_key", "hospital_id": "hospital_key"}
_READ_FIRST = (*_JOIN_KEYS, "start")


def stay_sources(mapping: Mapping) -> dict[str, tuple[Reading, Id]]:
    """The settings and id of each table that the stays are read from. Their own comes first."""
    stays = mapping.stays
    parts: dict[str, Keyed] = {stays.table: mapping.tables[stays.table]} if stays.table else {}
    of_stays = {STAYS: (mapping.reading_of(stays), stays.stay_id)} if stays.stay_id else {}
    return of_stays | {
        name: (mapping.reading_of(part), part.key[1])
        for name, part in (parts | stays.joined).items()
    }


def table_of(mapping: Mapping, fact: Fact) -> str:
    return fact.table or mapping.stays.table or STAYS


class StayRows(TypedTable):
    suffix = "stays"

    def settings(self) -> object:
        return [
            self.mapping.stays.model_dump(),
            repr(stay_sources(self.mapping)),
            self._has_offsets,
        ]

    def query(self, db: duckdb.DuckDBPyConnection, clocks: set[str]) -> str:
        sources = {}
        for at, (name, (reading, key)) in enumerate(stay_sources(self.mapping).items()):
            sources[name] = TextSource(db, self.texts[name], reading, f"source_{at}")
            sources[name].add_ids(key, is_name=self._key_of(name) == "hospital_key")
        db.execute("""
            create table stays as
            select distinct key as stay_id, source_id as source_stay_id
            from source_0_keyed
            where key is not null
        """)
        self._add_facts(db, sources, clocks)
        settle_births(db)
        if self._has_offsets:  # they count from the start as it is written
            db.execute("update stays set start = struct_update(start, clock := null::bigint)")
        _refuse_shared(db, "stay_id", "source_stay_id", "Two stay ids hash alike. Rename one")
        _refuse_shared(db, "patient_key", "patient_id", "Two patient ids hash alike. Rename one")
        hospital = spelling_key("hospital_id")
        _refuse_shared(db, "hospital_key", hospital, "Two hospital ids hash alike. Rename one")
        _refuse_shared(db, "admission_id", "patient_id", "Two patients have one admission_id")
        return self._rows(sources)

    def _add_facts(
        self, db: duckdb.DuckDBPyConnection, sources: dict[str, TextSource], clocks: set[str]
    ) -> None:
        settings = self.mapping.stays.facts()
        facts = [(setting, fact) for setting in settings for fact in settings[setting]]
        stamped: dict[str, list[str]] = {}
        for at, (setting, fact) in enumerate(facts):
            table = table_of(self.mapping, fact)
            pick(sources[table], setting, fact, f"picked_{at}")
            if is_timestamp(setting, fact):
                stamped.setdefault(table, []).append(f"from picked_{at}")
        # Together, so that one column can settle the order of day and month for the others.
        for table, picked in stamped.items():
            values = f"select min(file) as file, place, raw from ({' union all '.join(picked)})"
            into = f"{sources[table].name}_times"
            clocks |= read_timestamps(sources[table], f"{values} group by all", into)
        for setting in settings:
            db.execute(f'alter table stays add "{setting}" {_TYPES.get(setting, "varchar")}')
        for key in _JOIN_KEYS.values():
            db.execute(f"alter table stays add {key} bigint")
        unreported = set()
        # Other facts are joined by the patient or hospital, and offsets count from the start.
        for at in sorted(range(len(facts)), key=lambda at: facts[at][0] not in _READ_FIRST):
            setting, fact = facts[at]
            table = table_of(self.mapping, fact)
            # An empty or skipped list of deaths does not show that everyone else lived.
            if not db.execute(f"from {sources[table].name}_keyed limit 1").fetchall():
                unreported.add(setting)
            elif setting in unreported and not (fact.table or fact.columns()):
                continue
            read_fact(sources[table], setting, fact, f"picked_{at}", f"fact_{at}")
            value = "value"
            if setting in MOMENTS and fact.unit:
                value = f"{{second: value + {self._start_second()}}}::{_TIME}"
            db.execute(f"""
                update stays set "{setting}" = {value}
                from fact_{at}
                where key = {self._key_of(table)} and "{setting}" is null
            """)
            if setting in _JOIN_KEYS:
                key = id_key(spelling_key(setting) if setting == "hospital_id" else setting)
                db.execute(f"update stays set {_JOIN_KEYS[setting]} = {key}")

    @property
    def _has_offsets(self) -> bool:
        facts = self.mapping.stays.facts()
        times = [table.time for table in self.mapping.tables.values()]
        times += [fact for name in MOMENTS for fact in facts[name]]
        return any(time.unit for time in times)

    def _start_second(self) -> str:
        return "start.second" if self.mapping.stays.start else "0::bigint"

    def _key_of(self, table: str) -> str:
        joined = self.mapping.stays.joined.get(table)
        return _JOIN_KEYS.get(joined.key[0], "stay_id") if joined else "stay_id"

    def _rows(self, sources: dict[str, TextSource]) -> str:
        """A stay that a file lists again gets a second row, which the ledger calls a duplicate."""
        stays = self.mapping.stays
        rows = {name: f"{source.name}_keyed" for name, source in sources.items()}
        if stays.table:
            del rows[stays.table]
            rows[STAYS] = "(select stay_id as key, stay_id as row_id from stays)"
        listed = " union all ".join(
            f"""
            select stay_id, {literal(name)} as name, row_id
            from stays inner join {relation} on key = stays.{self._key_of(name)}
            """
            for name, relation in rows.items()
        )
        source_rows = _map({name: f"min(row_id) filter (name = {literal(name)})" for name in rows})
        maps = {
            kind: _map({name: f'"{kind}.{name}"' for name in names}) if names else "null"
            for kind, names in (("attributes", stays.attributes), ("outcomes", stays.outcomes))
        }
        return f"""
            select
                columns(lambda name: '.' not in name and name not in {[*DATES, *MOMENTS, "born"]}),
                {", ".join(f'"{name}" as {name}_time' for name in ("start", *MOMENTS))},
                {self._start_second()} as start_second,
                start.day as start_date,
                born as birth_date,
                {maps["attributes"]}::map(varchar, varchar) as attributes,
                {maps["outcomes"]}::map(varchar, varchar) as outcomes
            from stays
            inner join (
                select stay_id, {source_rows} as source_rows
                from (
                    select *, row_number() over (partition by stay_id, name order by row_id) as copy
                    from ({listed})
                )
                group by stay_id, copy
            ) using (stay_id)
        """


def _map(values: dict[str, str]) -> str:
    return "map {" + ", ".join(f"{literal(key)}: {value}" for key, value in values.items()) + "}"


def _refuse_shared(db: duckdb.DuckDBPyConnection, key: str, owner: str, problem: str) -> None:
    if owners := db.execute(f"""
        select min({owner}), max({owner}) from stays
        where {key} is not null
        group by {key} having count(distinct {owner}) > 1
    """).fetchone():
        raise WardhouseError(f"{problem}: '{owners[0]}' and '{owners[1]}'.")

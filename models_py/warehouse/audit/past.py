"""What the warehouse held when each sampled prediction was made."""

import duckdb

from models_py.base.quoting import quoted

COHORT_KEYS = ["site", "stay_id", "patient_id", "prediction_minute"]
# Facts about a site or a hospital, which a sample of its stays would not reproduce.
HELD_FIXED = (
    "meta.files",
    "meta.sites",
    "core.concepts",
    "core.sites",
    "quality.coverage",
    "quality.score_gaps",
    "derived.aki_definition",
    "derived.definitions",
    "derived.sepsis_definitions",
    "derived.sepsis_label_definition",
)

_LEFT_UNIT = "los_minutes < seen_until"
_LEFT_HOSPITAL = f"{_LEFT_UNIT} and hospital_discharge_minute < seen_until"
# In the table `clock`, `t` is the prediction in a stay's own minutes. What was still going on
# then seems to end at `seen_until`.
KNOWN_LATER = {
    "los_minutes": "if(observed_minutes >= seen_until, seen_until, los_minutes)",
    "observed_minutes": "if(observed_minutes >= seen_until, seen_until, observed_minutes)",
    "hospital_discharge_minute": f"if({_LEFT_HOSPITAL}, hospital_discharge_minute, null)",
    "death_minute": "if(death_minute < seen_until, death_minute, null)",
    "died_in_unit": f"if({_LEFT_UNIT}, died_in_unit, null)",
    "died_in_hospital": f"if({_LEFT_HOSPITAL}, died_in_hospital, null)",
    # A death after discharge reaches the hospital at no known time.
    "any_death_minute": "if(death_minute < seen_until, any_death_minute, null)",
    "follow_up_days": "null",
    "discharged_to": f"if({_LEFT_UNIT}, discharged_to, null)",
    "outcomes": "null",
}
CUT_TABLES = {
    "core.stays": """
        select stays.* replace ({known_later})
        from core.stays join clock using (site, stay_id)""",
    "core.measurements": """
        select measurements.* replace (
            if(revised_minute < t, revised_minute, null) as revised_minute
        )
        from core.measurements join clock using (site, stay_id)
        where known_minute < t""",
    "core.treatments": """
        select treatments.* replace (
            least(end_minute, seen_until) as end_minute,
            if(end_minute >= t and scale = 'amount', null, value) as value
        )
        from core.treatments join clock using (site, stay_id)
        join (select concept, scale from core.concepts) using (concept)
        where known_minute < t""",
    "core.diagnoses": """
        select diagnoses.* from core.diagnoses join clock using (site, stay_id)
        where known_minute < t""",
    "staging.staged_stays": """
        select site, stay_id, start_second, outcome
        from staging.staged_stays join clock using (site, stay_id)
        where outcome = 'kept'""",
}


def cut_table(built: duckdb.DuckDBPyConnection, name: str) -> str:
    """One of CUT_TABLES. An earlier release's stays have fewer columns."""
    later = [column for column in built.sql("from core.stays").columns if column in KNOWN_LATER]
    known_later = ", ".join(f"{KNOWN_LATER[column]} as {column}" for column in later)
    return CUT_TABLES[name].format(known_later=known_later)


def set_clock(built: duckdb.DuckDBPyConnection, grace_minutes: int) -> None:
    """The stays in `moments`, and those of their patients that are known to have begun by then."""
    built.execute(
        f"""create or replace temp table clock as
        with stays as (
            select site, stay_id, stays.patient_id, stays.admission_id, minutes_after_first_stay,
                start_second // 60 as starts
            from core.stays as stays
            join (from staging.staged_stays where outcome = 'kept') as staged using (site, stay_id)
            where site = getvariable('site')
        )
        select
            other.site,
            other.stay_id,
            prediction_minute - case
                when other.stay_id = sampled.stay_id then 0
                when other.admission_id = sampled.admission_id
                    then other.minutes_after_first_stay - sampled.minutes_after_first_stay
                -- Without a clock all stays start together, and none is known to be the earlier.
                else nullif(other.starts - sampled.starts, 0)
            end as t,
            t + {grace_minutes} as seen_until
        from moments
        join stays as sampled using (site, stay_id)
        join stays as other on sampled.patient_id = other.patient_id
        where t > 0 or other.stay_id = sampled.stay_id"""
    )


def cut_cohort(built: duckdb.DuckDBPyConnection, cohort: str, with_earlier: bool) -> str:
    """Its keys alone. Earlier predictions multiply the work, and few features need them."""
    keys = [name for name in built.sql(f"from {cohort}").columns if name in COHORT_KEYS]
    return f"""
        select {", ".join(map(quoted, keys))} from {cohort} join clock using (site, stay_id)
        where (site, stay_id, prediction_minute) in (from moments)
            or {with_earlier} and prediction_minute < t"""

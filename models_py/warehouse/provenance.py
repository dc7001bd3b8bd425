"""Where a concept's values came from at each site, and what was lost on the way."""

import difflib

import pyarrow as pa

from models_py.base.errors import WardhouseError
from models_py.warehouse.store import Connection, Store

READS = [
    "core.concepts", "core.measurements", "core.treatments", "quality.coverage",
    "staging.staged_codes", "staging.staged_events",
]  # fmt: skip


def trace_concept(store: Store, concept: str) -> tuple[str, dict[str, pa.Table]]:
    """The concept's definition, and tables by title."""
    with store.reading(READS) as connection:
        definition = _definition(connection, concept)
        sites = connection.sql(_SITES, params={"concept": concept}).to_arrow_table()
        tables = {"Sites": sites}
        for site in sites["site"].to_pylist():
            parameters = {"concept": concept, "site": site}
            codes = connection.sql(_CODES, params=parameters).to_arrow_table()
            if len(codes):
                tables[f"{site}: codes"] = codes
                rejects = connection.sql(_REJECTS, params=parameters).to_arrow_table()
                tables[f"{site}: rejected rows"] = rejects
    return definition, tables


def _definition(connection: Connection, name: str) -> str:
    concepts = connection.sql("from core.concepts").to_arrow_table().to_pylist()
    for concept in concepts:
        if concept["concept"] == name:
            return (
                f"{name}: {concept['description']}. Unit: {concept['unit']}. "
                f"Possible from {concept['min_value']:g} to {concept['max_value']:g}."
            )
    # The whole list would fill the screen, and "hr" is not spelled like heart_rate.
    typed = name.lower()
    concept_by_alias = {
        concept[column].lower(): concept["concept"]
        for column in ("description", "ricu_name", "concept")
        for concept in concepts
        if concept[column]
    }
    likely = difflib.get_close_matches(typed, concept_by_alias) or [
        alias for alias in concept_by_alias if typed in alias
    ]
    hint = f" Did you mean '{concept_by_alias[likely[0]]}'?" if likely else ""
    raise WardhouseError(f"Unknown concept '{name}'.{hint} All are listed in core.concepts.")


_KEPT = """
    kept as not materialized (
        select site, source_table, source_code as code, value
        from core.measurements where concept = $concept
        union all
        select site, source_table, source_code, value from core.treatments where concept = $concept
    )
"""

_SITES = f"""
    with {_KEPT},
    coverage as (
        select site,
            case
                when bool_or(status = 'measured') then 'measured'
                when bool_or(is_reported) then 'never_measured'
                else 'not_reported'
            end as status,
            sum(stays)::bigint as stays,
            sum(stays_with_value)::bigint as stays_with_value
        from quality.coverage
        where concept = $concept
        group by site
    )
    select coverage.*, coalesce(records, 0) as records, lowest, median, highest
    from coverage
    left join (
        select site, count(*) as records, min(value) as lowest, median(value) as median,
            max(value) as highest
        from kept
        group by site
    ) using (site)
    order by site
"""

# quality.codes will not do: it calls a row kept if any of its concepts took it.
_OUTCOMES = """
    codes as (from staging.staged_codes where site = $site and concept = $concept),
    events as not materialized (
        select code_id, by_patient, shared_row_id, events.outcome, is_repaired, lacks_dose
        from staging.staged_events as events
        inner join codes using (site, code_id)
        where site = $site
    ),
    staged as (
        select code_id, outcome::varchar as outcome, count(*) as rows,
            count_if(is_repaired) as repaired, count_if(lacks_dose) as without_dose
        from (
            select code_id, outcome, is_repaired, lacks_dose from events where not by_patient
            union all
            -- A patient's row can be near several stays.
            select code_id, min(outcome), bool_or(is_repaired), bool_or(lacks_dose)
            from events where by_patient group by code_id, shared_row_id
        )
        group by all
    ),
    outcomes as (
        from staged
        union all by name
        -- Those near none are not staged.
        select code_id, 'outside_stay' as outcome, row_count - coalesce(sum(rows), 0) as rows
        from codes left join staged using (code_id)
        group by code_id, row_count
    )
"""

_CODES = f"""
    with {_KEPT}, {_OUTCOMES},
    medians as (
        select source_table, code, median(value) as median from kept where site = $site group by all
    )
    select source_table, code, nullif(label, code) as label, source_unit as unit,
        case
            when value_set is not null then 'from text'
            when multiply_by is null then 'unknown unit'
            else concat(
                if(add_first = 0, 'x', format('(x {{:+.10g}})', add_first)),
                if(multiply_by = 1, '', format(' * {{:.10g}}', multiply_by)),
                if(divide_by = 1, '', format(' / {{:.10g}}', divide_by)),
                case kg_power when -1 then ' / weight' when 1 then ' * weight' end
            )
        end as conversion,
        sum(row_count)::bigint as rows,
        coalesce(sum(used.rows), 0)::bigint as kept,
        coalesce(sum(repaired), 0)::bigint as repaired,
        coalesce(sum(without_dose), 0)::bigint as without_dose,
        median as code_median
    from codes
    left join (from outcomes where outcome = 'kept') as used using (code_id)
    left join medians using (source_table, code)
    group by all
    order by rows desc, source_table, code, unit
"""

_REJECTS = f"""
    with {_OUTCOMES}
    select outcomes.outcome as reason, source_table, code, sum(rows)::bigint as rows
    from outcomes
    inner join codes using (code_id)
    where outcomes.outcome != 'kept' and outcomes.rows > 0
    group by all
    order by rows desc, reason, source_table, code
"""

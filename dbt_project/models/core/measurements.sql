{# The sorted events must stream past the codes, or they would lose their order. #}
{{ config(
    pre_hook="{{ wardhouse.fix_join_sides() }}", post_hook="{{ wardhouse.free_join_sides() }}"
) }}
-- A table that has lost its rows stops the build before this one is replaced.
-- depends_on: {{ ref("staged_tables") }}

-- In stay order, DuckDB finds one stay or one batch of stays without reading the rest. The names
-- are added after the sort: with them it would hold, and spill, more than twice as much.
with events as (
    select *
    from {{ wardhouse.current_rows(ref("staged_events")) }}
    where outcome = 'kept' and end_minute is null
    order by stay_id
),

codes as (
    select * from {{ wardhouse.current_rows(ref("staged_codes"), has_stays=false) }}
    where concept is not null
)

select
    getvariable('site')::varchar as site,
    events.stay_id,
    codes.concept,
    events.minute,
    events.known_minute,
    events.value,
    codes.code as source_code,
    codes.source_table,
    events.comparator,
    events.revised_minute,
    events.is_repaired
from events
left join codes on events.code_id = codes.code_id

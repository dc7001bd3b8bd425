{% set concepts = wardhouse.concepts_in() %}
{% set hourly_aggregate = {"level": "median", "amount": "sum"} %}
{% set columns = [] %}
{% for row in concepts %}
    {% set aggregate = hourly_aggregate.get(row.scale, "max") %}
    {% do columns.append(wardhouse.window_column(row.concept, row.concept, aggregate, 1)) %}
{% endfor %}

-- An order says what was planned, not what dose ran.
with given as (
    select
        treatments.site,
        treatments.stay_id,
        treatments.concept,
        treatments.start_minute,
        treatments.value,
        concepts.scale,
        greatest(treatments.end_minute, treatments.start_minute + 1) as end_minute
    from {{ wardhouse.current_rows(ref("treatments")) }} as treatments
    inner join {{ ref("core_concepts") }} as concepts on treatments.concept = concepts.concept
    where not treatments.is_order or concepts.scale = 'flag'
),

running as (
    {{ wardhouse.summed_rates(
        "(select * from given where scale = 'rate')", "site, stay_id, concept"
    ) }}
),

intervals as (
    select * from given
    where scale != 'rate'
    union all by name
    select * from running
),

given_by_hour as (
    select
        *,
        unnest(range(greatest(start_minute, 0) // 60, (end_minute - 1) // 60 + 1))::integer as hour,
        least(end_minute, hour * 60 + 60) - greatest(start_minute, hour * 60) as minutes
    from intervals
    where end_minute > 0
),

charted as (
    select
        site,
        stay_id,
        concept,
        minute,
        revised_minute,
        value
    from {{ wardhouse.current_rows(ref("measurements")) }}
    union all
    select
        site,
        stay_id,
        concept,
        hour * 60 as minute,
        null as revised_minute,
        if(scale = 'amount', value * minutes / (end_minute - start_minute), value) as value
    from given_by_hour
    where value is not null
),

-- Code status goes on after the stay, even within its last hour.
in_stay as (
    select charted.*
    from charted
    inner join {{ wardhouse.current_rows(ref("stays")) }} as stays
        on charted.stay_id = stays.stay_id and charted.minute <= stays.observed_minutes
),

ends_of_hours as (
    select
        *,
        hour * 60 + 60 as prediction_minute
    from {{ wardhouse.current_rows(ref("stay_hours")) }}
)

select * exclude (prediction_minute)
from (
    {{ wardhouse.with_windows(
        "ends_of_hours", columns, wardhouse.as_records("in_stay", hindsight=true)
    ) }}
) as swept

with given as (
    select
        events.*,
        coalesce(codes.kg_power, 0) as kg_power
    from {{ wardhouse.current_rows(ref("staged_events")) }} as events
    inner join {{ wardhouse.current_rows(ref("staged_codes"), has_stays=false) }} as codes
        on events.code_id = codes.code_id
    where events.outcome = 'kept' and events.end_minute is not null
),

weights as (
    select
        stay_id,
        known_minute,
        median(value) as weight
    from {{ wardhouse.current_rows(ref("measurements")) }}
    where concept = 'weight'
    group by all
),

weighed as (
    select
        given.*,
        weights.weight as known_weight,
        -- The weight on a pump's row can be mistyped like any other.
        given.kg_power != 0 and coalesce(
            given.dosing_weight is null
            or {{ wardhouse.weights_disagree("given.dosing_weight", "weights.weight") }},
            false
        ) as needs_weight,
        {{ wardhouse.with_weight(
            "given.value", "(weights.weight / coalesce(given.dosing_weight, 1))", "given.kg_power"
        ) }} as by_known_weight
    from given
    -- A weight taken later in the stay would carry the future into the dose.
    asof left join weights
        on given.stay_id = weights.stay_id and given.known_minute >= weights.known_minute
)

select
    weighed.site,
    weighed.stay_id,
    weighed.concept,
    weighed.minute as start_minute,
    weighed.end_minute,
    weighed.known_minute,
    case
        when not weighed.needs_weight then weighed.value
        when weighed.by_known_weight between concepts.min_value and concepts.max_value
            then weighed.by_known_weight
    end as value,
    weighed.source_code,
    weighed.source_table,
    files.role = 'orders' as is_order,
    if(weighed.needs_weight, weighed.known_weight, weighed.dosing_weight) as dosing_weight
from weighed
inner join {{ ref("core_concepts") }} as concepts on weighed.concept = concepts.concept
inner join {{ source("meta", "files") }} as files
    on weighed.site = files.site and weighed.source_table = files.source_table
order by weighed.stay_id

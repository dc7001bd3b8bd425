{% set step = wardhouse.option("suspicion_step_minutes") %}
{# No pair is further apart. Joining by spans keeps a long stay from being quadratic. #}
{% set span_minutes = "(72 * 60 + " ~ step ~ ")" %}
{% set drugs = ["antibiotic"]
    + (["antifungal"] if wardhouse.option("anti_infectives") == "antifungal_too" else []) %}
{% set specimens = ["culture"]
    + (["other_specimen"] if wardhouse.option("specimens") == "any" else []) %}

with antibiotics as (
    select distinct
        site,
        stay_id,
        start_minute,
        end_minute,
        known_minute
    from {{ wardhouse.current_rows(ref("treatments")) }}
    inner join {{ wardhouse.current_rows(ref("record_starts")) }} as starts using (site, stay_id)
    where concept in {{ wardhouse.literals(drugs) }}
        and start_minute >= starts.antibiotic_minute
    {% if wardhouse.option("antibiotic_records") == "orders_in_unit" %}
        -- A site without orders has only the doses given.
        qualify start_minute >= 0 and is_order = bool_or(is_order) over (partition by site)
    {% endif %}
),

cultures as (
    select
        *,
        floor(minute / {{ span_minutes }})::integer as span
    from {{ wardhouse.values_of(specimens) }}
    inner join {{ wardhouse.current_rows(ref("record_starts")) }} as starts using (site, stay_id)
    where minute >= starts.specimen_minute
),

-- Seymour et al., JAMA 2016: a culture within 24 h after an antibiotic, or 72 h before it.
pairs as (
    select
        site,
        stay_id,
        least(antibiotics.start_minute, cultures.minute) as minute,
        greatest(antibiotics.start_minute, cultures.minute) as acted_minute,
        greatest(antibiotics.known_minute, cultures.known_minute) as known_minute
    from (
        select
            *,
            floor(start_minute / {{ span_minutes }})::integer + unnest([-1, 0, 1]) as span
        from antibiotics
    ) as antibiotics
    inner join cultures using (site, stay_id, span)
    where (floor(cultures.minute / {{ step }}) - floor(antibiotics.start_minute / {{ step }}))
        * {{ step }} between -72 * 60 and 24 * 60
    {% if wardhouse.option("paired_cultures") == "earliest" %}
        qualify cultures.minute
            = min(cultures.minute) over (partition by site, stay_id, antibiotics.start_minute)
    {% endif %}
),

courses as ({{ wardhouse.episodes("antibiotics", gap_minutes=24 * 60) }}),

-- Without cultures, only its length tells treatment from prophylaxis.
judged as (
    select
        courses.*,
        min(antibiotics.known_minute) as known_minute,
        courses.end_minute >= least(courses.start_minute + 72 * 60, stays.los_minutes - 24 * 60)
        and (courses.end_minute >= courses.start_minute + 24 * 60 or stays.died_in_unit)
            as is_sustained
    from antibiotics
    asof inner join courses using (site, stay_id, start_minute)
    inner join {{ wardhouse.current_rows(ref("stays")) }} as stays using (site, stay_id)
    group by all
)

select
    site,
    stay_id,
    minute,
    min(acted_minute) as acted_minute,
    min(known_minute) as known_minute,
    'sepsis3' as definition,
    min(acted_minute) as confirmed_minute,
    null::integer as dismissed_minute
from pairs
group by site, stay_id, minute
union all by name
select
    site,
    stay_id,
    start_minute as minute,
    start_minute as acted_minute,
    known_minute,
    'antibiotics_only' as definition,
    if(is_sustained, least(start_minute + 72 * 60, end_minute), null) as confirmed_minute,
    if(is_sustained, null, end_minute + 24 * 60) as dismissed_minute
from judged

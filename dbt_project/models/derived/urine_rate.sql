{# Each window's hours, and the mL/kg/h under which KDIGO stages it. #}
{% set windows = {6: 0.5, 12: 0.5, 24: 0.3} %}
{% set lightest_adult_kg = 30 %}
{# A shift of 12 h whose total is charted late, or two of 8 h. #}
{% set longest_gap_hours = 16 %}
{% set usual_kg = wardhouse.option("missing_weight_kg") %}
{% set window_ends = wardhouse.option("urine_window") %}
{# The summaries of earlier records. Each rate adds those that it reads. #}
{% set wanted = {"first_minute": ("min", "minute", 48 * 60, 0)} %}

with charted as (
    select
        site,
        stay_id,
        minute,
        known_minute,
        sum(value) as value
    from {{ wardhouse.values_of("urine") }}
    group by all
),

first_seen as (
    select
        *,
        true as is_charted
    from charted
    {% if wardhouse.option("daily_urine") == "charted_sum" %}
        union all
        -- The hours between two records count as dry, once the second is known.
        select
            site,
            stay_id,
            unnest(range(floor(last_minute / 60)::integer + 1, floor(minute / 60)::integer))
            ::integer * 60 as minute,
            known_minute,
            null as value,
            false as is_charted
        from (
            select
                *,
                max(minute) over (
                    partition by site, stay_id order by known_minute, minute
                    rows between unbounded preceding and 1 preceding
                ) as last_minute
            from charted
        ) as spaced
    {% endif %}
),

late as (
    select * from charted
    window
        afterwards as (
            partition by site, stay_id
            order by minute range between 1 following and unbounded following
        )
    qualify known_minute > min(known_minute) over afterwards
),

-- A rate that lacked a late entry would show oliguria, so each is worked out again with it.
seen_again as (
    select
        seen.site,
        seen.stay_id,
        seen.minute,
        late.known_minute,
        null as value,
        seen.is_charted
    from (
        select
            *,
            floor(minute / (48 * 60))::integer + unnest([0, 1]) as span
        from late
    ) as late
    inner join first_seen as seen
        on late.site = seen.site
            and late.stay_id = seen.stay_id
            and late.span = floor(seen.minute / (48 * 60))::integer
            and seen.minute - late.minute between 1 and 48 * 60
            and late.known_minute > seen.known_minute
),

records as (
    select
        site,
        stay_id,
        minute,
        known_minute,
        sum(value) as value,
        bool_or(is_charted) as is_charted,
        (minute % 60 + 60) % 60 as minute_of_hour,
        lead(known_minute) over (partition by site, stay_id, minute order by known_minute)
            as superseded_minute
    from (
        select * from first_seen
        union all
        select * from seen_again
    ) as seen
    group by site, stay_id, minute, known_minute
),

covered as (
    select
        site,
        stay_id,
        minute,
        {% for hours in windows %}
            case
                when is_charted
                    then {{ wardhouse.urine_per_hour(wanted, hours, window_ends) }}
            end as per_hour_{{ hours }},
        {% endfor %}
        {{ wardhouse.urine_per_day(wanted, wardhouse.option("daily_urine")) }} as per_day,
        first_minute,
        known_minute,
        superseded_minute
    from ({{ wardhouse.with_earlier("records", wanted, 48) }}) as summarised
),

-- After a gap of more than a shift, some urine may have gone uncharted. A late entry can close it.
after_silence as (
    select
        *,
        min(known_minute) over (
            partition by site, stay_id order by minute
            range between {{ longest_gap_hours * 60 }} preceding and 1 preceding
        ) as revised_minute
    from charted
    where {{ wardhouse.option("urine_gaps") == "16_h" }}
    qualify coalesce(revised_minute > known_minute, true)
),

gaps as (
    select
        covered.*,
        min(covered.minute - earlier.minute)
        filter (where earlier.minute > covered.first_minute) as minutes_since_gap
    from covered
    {{ wardhouse.join_earlier("covered", "after_silence", 24) }}
    group by all
),

unbroken as (
    select
        * replace (
            {% for hours in windows %}
                if(minutes_since_gap < {{ hours * 60 }}, null, per_hour_{{ hours }})
                    as per_hour_{{ hours }},
            {% endfor %}
            if(minutes_since_gap < 24 * 60, null, per_day) as per_day
        )
    from gaps
),

weights as (
    select
        site,
        stay_id,
        known_minute,
        median(value) as weight,
        min(revised_minute) as revised_minute
    from {{ wardhouse.values_of("weight") }}
    group by all
),

{% set reweighed = "as_known where revised_minute is distinct from superseded_minute" %}
{% for versions, rows, known in [
    ("as_known", "unbroken", "known_minute"),
    ("corrected", "(select * from " ~ reweighed ~ ")", "revised_minute"),
] %}
    {{ versions }} as (
        select
            rates.site,
            rates.stay_id,
            rates.minute,
            {% for hours in windows %}
                rates.per_hour_{{ hours }},
            {% endfor %}
            rates.per_day,
            rates.{{ known }} as known_minute,  -- noqa: AL09
            rates.superseded_minute,
            least(
                rates.superseded_minute,
                if(weights.revised_minute > rates.{{ known }}, weights.revised_minute, null)
            ) as revised_minute,
            coalesce(weights.weight, {{ usual_kg if usual_kg is number else "null" }}) as weight
        from {{ rows }} as rates
        asof left join weights
            on rates.site = weights.site
                and rates.stay_id = weights.stay_id
                and rates.{{ known }} >= weights.known_minute
    ),
{% endfor %}

-- Once a weight is found to be wrong, so are the rates that were worked out from it.
versions as (
    select * from as_known
    union all
    select * from corrected
)

select
    site,
    stay_id,
    minute,
    known_minute,
    revised_minute,
    weight,
    {% for hours, oliguria in windows.items() %}
        round(case
            when weight is not null then per_hour_{{ hours }} / weight
            when {{ usual_kg != "lightest" }} then null
            -- Anuria needs no weight, nor does what is oliguria even in the lightest adult.
            when per_hour_{{ hours }} = 0 then 0
            when stays.age >= 18 and per_hour_{{ hours }} < {{ oliguria * lightest_adult_kg }}
                then per_hour_{{ hours }} / {{ lightest_adult_kg }}
        end, 6) as urine_rate_{{ hours }}h,
    {% endfor %}
    round(per_day, 6) as urine_per_day
from versions
left join {{ wardhouse.current_rows(ref("stays")) }} as stays using (site, stay_id)
